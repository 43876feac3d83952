/* One line of a suite before it is multiplied out: fixed keys, and an axis for each list or shape file. */
#ifndef RIDGELINE_CASE_PATTERN_H
#define RIDGELINE_CASE_PATTERN_H

#include "case/draft.h"
#include "case/suite.h"
#include "case/words.h"

typedef enum { FIELD_KEY, FIELD_NAME, FIELD_TAG, FIELD_COUNT } field_kind;

/* A key or a label. */
typedef struct {
    field_kind kind;
    key_set keys;
    const char *name;
} pattern_field;

typedef struct {
    double number; /* NaN for an empty cell, which leaves the default */
    const char *text;
    key_set tie;       /* the size whose value it takes instead */
    bool implies_beta; /* a bias that the row asks for, so beta is 1 unless it is given */
} pattern_value;

/* A table with a column per field. A list has one column, and a row for each value of its ranges. */
typedef struct {
    pattern_field *fields;
    size_t field_count, row_count;
    pattern_value *values;
    size_t value_count;
    const char *path; /* of a shape file, with the line of each row; else NULL */
    size_t *lines, header_line;
} pattern_axis;

typedef struct {
    suite *owner; /* of all strings */
    case_draft draft;
    suite_entry entry; /* the labels, `kernels` and `fit` */
    unsigned labels_given;
    bool is_overridden, has_bare_pad;
    pattern_axis *axes;
    size_t axis_count;
    const char *path; /* NULL for the command line */
    size_t line;
} case_pattern;

/* Gives an allocated string to the suite. */
const char *suite_keep(suite *cases, char *text);

/* The same, and makes it a note. */
void suite_note(suite *cases, char *text);

bool is_field_name(const operation *op, const char *name);
bool pattern_claim(case_pattern *pattern, const char *name, pattern_field *field, failure *why);
bool pattern_parse_value(case_pattern *pattern, const pattern_field *field, const char *text,
                         pattern_value *value, failure *why);

/* Claims a key or a label and gives it a list of values, ranges and ties. */
bool pattern_add_list(case_pattern *pattern, const phrase *list, failure *why);

/* Takes back the claim on a key or label, so that a later list can replace its values. */
void pattern_release(case_pattern *pattern, const char *name);

bool pattern_has_sizes(const case_pattern *pattern, failure *why);

double pattern_case_count(const case_pattern *pattern);

/* Counts the cases that are invalid, and keeps the cause of the first. */
typedef struct {
    double count;
    failure first;
} invalid_cases;

/* Appends the valid cases to the owner; the first axis varies slowest. Stops at an invalid one unless
 * `go_on`. */
void pattern_expand(const case_pattern *pattern, bool go_on, invalid_cases *invalid);
void pattern_free(case_pattern *pattern);

#endif
