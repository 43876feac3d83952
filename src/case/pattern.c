#include "case/pattern.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "case/range.h"
#include "case/value.h"
#include "util/memory.h"
#include "util/text.h"

static const char *const label_names[] = {
    [FIELD_NAME] = "name", [FIELD_TAG] = "tag", [FIELD_COUNT] = "count"};
static const key_row count_row = {
    .name = "count", .kind = KEY_INTEGER, .least = 1, .most = SUITE_LARGEST_COUNT};

const char *suite_keep(suite *cases, char *text) {
    *ARRAY_PUSH(cases->strings, cases->string_count) = text;
    return text;
}

void suite_note(suite *cases, char *text) {
    *ARRAY_PUSH(cases->notes, cases->note_count) = suite_keep(cases, text);
}

static field_kind kind_named(const char *name) {
    for (field_kind kind = FIELD_NAME; kind <= FIELD_COUNT; kind++)
        if (strcasecmp(label_names[kind], name) == 0)
            return kind;
    return FIELD_KEY;
}

bool is_field_name(const operation *op, const char *name) {
    return kind_named(name) != FIELD_KEY || keys_named(op, name);
}

static const key_row *row_of(const case_pattern *pattern, const pattern_field *field) {
    return field->keys ? keys_first(operation_of(&pattern->draft.problem), field->keys) : &count_row;
}

bool pattern_claim(case_pattern *pattern, const char *name, pattern_field *field, failure *why) {
    *field = (pattern_field){.kind = kind_named(name)};
    if (field->kind == FIELD_KEY) {
        if (!draft_claim(&pattern->draft, name, &field->keys, why))
            return false;
        const key_row *row = row_of(pattern, field);
        field->name = strcasecmp(row->name, name) == 0 ? row->name : row->shorthand;
        pattern->has_bare_pad |= strcmp(field->name, "pad") == 0;
        return true;
    }
    field->name = label_names[field->kind];
    if (pattern->labels_given & (1u << field->kind))
        return refuse(why, EXIT_USAGE, "%s is given twice", field->name);
    pattern->labels_given |= 1u << field->kind;
    return true;
}

bool pattern_parse_value(case_pattern *pattern, const pattern_field *field, const char *text,
                         pattern_value *value, failure *why) {
    *value = (pattern_value){0};
    if (field->kind == FIELD_KEY || field->kind == FIELD_COUNT)
        return value_parse(row_of(pattern, field), field->name, text, &value->number, why);
    if (!text[0])
        return refuse(why, EXIT_USAGE, "%s has an empty value", field->name);
    if (strlen(text) > SUITE_LONGEST_LABEL)
        return refuse(why, EXIT_USAGE, "%s is longer than the limit of %d bytes", field->name,
                      SUITE_LONGEST_LABEL);
    value->text = suite_keep(pattern->owner, text_copy(text));
    return true;
}

static void apply(const pattern_field *field, const pattern_value *value, case_draft *draft,
                  suite_entry *entry) {
    if (isnan(value->number)) {
        draft->given &= ~field->keys;
        return;
    }
    draft->given |= field->keys;
    if (value->tie)
        draft_tie(draft, field->keys, value->tie);
    else if (field->kind == FIELD_KEY)
        draft_put(draft, field->keys, value->number);
    else if (field->kind == FIELD_COUNT)
        entry->count = (int64_t)value->number;
    else
        *(field->kind == FIELD_NAME ? &entry->name : &entry->tag) = value->text;
}

/* `other_cases` is what the line makes without this axis. */
static bool add_range(const case_pattern *pattern, pattern_axis *axis, double other_cases, const char *text,
                      failure *why) {
    value_range range;
    if (!range_parse(row_of(pattern, axis->fields), axis->fields->name, text, &range, why))
        return false;
    double cases = other_cases * (double)(axis->value_count + (size_t)range.count);
    if (cases > SUITE_MOST_CASES)
        return refuse(why, EXIT_USAGE,
                      "too many cases: with %s=%.60s this makes %.0f, and the limit is a million (1,000,000)",
                      axis->fields->name, text, cases);
    double value = (double)range.first;
    for (int64_t i = 0; i < range.count; i++) {
        ARRAY_PUSH(axis->values, axis->value_count)->number = value;
        value = value * (double)range.factor + (double)range.step;
    }
    return true;
}

static bool add_item(case_pattern *pattern, pattern_axis *axis, double other_cases, const char *text,
                     failure *why) {
    const pattern_field *field = axis->fields;
    if (field->keys && row_of(pattern, field)->kind == KEY_INTEGER && strchr(text, ':'))
        return add_range(pattern, axis, other_cases, text, why);
    pattern_value *value = ARRAY_PUSH(axis->values, axis->value_count);
    if (field->keys && !draft_find_tie(&pattern->draft, field->keys, field->name, text, &value->tie, why))
        return false;
    return value->tie || pattern_parse_value(pattern, field, text, value, why);
}

static void axis_free(pattern_axis *axis) {
    free(axis->fields);
    free(axis->values);
    free(axis->lines);
}

static bool add_items(case_pattern *pattern, pattern_axis *axis, const phrase *list, failure *why) {
    double other_cases = pattern_case_count(pattern);
    bool is_numeric = axis->fields->kind == FIELD_KEY || axis->fields->kind == FIELD_COUNT;
    for (size_t i = 0; i < list->item_count; i++) {
        const char *item = list->items[i];
        if (i && is_numeric && item[0] == '0' && isdigit((unsigned char)item[1]))
            return refuse(why, EXIT_USAGE,
                          "%s=%.20s,%.20s is unclear: a comma makes a list, so write one number without it",
                          axis->fields->name, list->items[i - 1], item);
        if (!add_item(pattern, axis, other_cases, item, why))
            return false;
    }
    axis->row_count = axis->value_count;
    return true;
}

/* Takes the text. Once for each key is enough. */
static void hint(const case_pattern *pattern, key_set keys, char *text) {
    if (!(pattern->owner->hinted_keys & keys))
        suite_note(pattern->owner, pattern->path
                                       ? text_format("%s:%zu: %s", pattern->path, pattern->line, text)
                                       : text_copy(text));
    pattern->owner->hinted_keys |= keys;
    free(text);
}

/* Logs and frameworks write a pair for the two axes, and sizes with commas between them. */
static void hint_at_one_case(const case_pattern *pattern, const pattern_axis *axis, const phrase *list) {
    const char *name = axis->fields->name;
    key_set keys = axis->fields->keys;
    if ((keys & (keys - 1)) && list->item_count == 2 && axis->row_count == 2)
        hint(pattern, keys,
             text_format("%s=%s,%s is a list of two cases; for one case, write %s_h=%s %s_w=%s", name,
                         list->items[0], list->items[1], name, list->items[0], name, list->items[1]));
    else if (keys && row_of(pattern, axis->fields)->kind == KEY_LIST && list->item_count > 1 &&
             !strchr(list->items[0], '+'))
        hint(pattern, keys,
             text_format("commas make a list of cases; for one case, join its %s with +", name));
}

/* In frameworks, one padding serves all three axes. */
static void hint_at_depth(const case_pattern *pattern) {
    const operation *op = operation_of(&pattern->draft.problem);
    key_set given = pattern->draft.given, depth = keys_named(op, "pad_d");
    if (pattern->has_bare_pad && (given & keys_named(op, "t")) && !(given & depth))
        hint(pattern, depth,
             text_copy("pad sets pad_h and pad_w only; give pad_d for the depth, even if it is 0"));
}

bool pattern_add_list(case_pattern *pattern, const phrase *list, failure *why) {
    pattern_axis axis = {0};
    bool added = pattern_claim(pattern, list->word, ARRAY_PUSH(axis.fields, axis.field_count), why) &&
                 add_items(pattern, &axis, list, why);
    if (added)
        hint_at_one_case(pattern, &axis, list);
    /* A single value needs no axis, unless it must come after one that it replaces. */
    if (added && (axis.row_count > 1 || pattern->is_overridden)) {
        *ARRAY_PUSH(pattern->axes, pattern->axis_count) = axis;
        return true;
    }
    if (added)
        apply(axis.fields, axis.values, &pattern->draft, &pattern->entry);
    axis_free(&axis);
    return added;
}

void pattern_release(case_pattern *pattern, const char *name) {
    field_kind kind = kind_named(name);
    pattern->is_overridden = true;
    pattern->labels_given &= ~(1u << kind);
    pattern->draft.given &= ~keys_named(operation_of(&pattern->draft.problem), name);
    for (size_t i = 0; i < pattern->axis_count; i++) {
        pattern_axis *list = &pattern->axes[i];
        if (!list->path && list->fields->kind == kind && !(list->fields->keys & pattern->draft.given)) {
            list->row_count = 1;
            list->field_count = 0;
        }
    }
}

bool pattern_has_sizes(const case_pattern *pattern, failure *why) {
    if (draft_has_sizes(&pattern->draft, why))
        return true;
    if (pattern->axis_count && pattern->axes[0].path)
        failure_prefix(why, "%s:%zu", pattern->axes[0].path, pattern->axes[0].header_line);
    return false;
}

double pattern_case_count(const case_pattern *pattern) {
    double count = 1;
    for (size_t i = 0; i < pattern->axis_count; i++)
        count *= (double)pattern->axes[i].row_count;
    return count;
}

/* Says which of the line's cases failed. */
static void locate(const case_pattern *pattern, const size_t *rows, failure *why) {
    for (size_t i = pattern->axis_count; i-- > 0;) {
        const pattern_axis *axis = &pattern->axes[i];
        char value[VALUE_TEXT_SIZE];
        if (axis->path) {
            failure_prefix(why, "%s:%zu", axis->path, axis->lines[rows[i]]);
        } else if (axis->row_count > 1 && axis->fields->keys && !axis->values[rows[i]].tie) {
            value_format(row_of(pattern, axis->fields), axis->values[rows[i]].number, value);
            TEXT_APPEND(why->text, " (at %s=%s)", axis->fields->name, value);
        }
    }
    if (pattern->path)
        failure_prefix(why, "%s:%zu", pattern->path, pattern->line);
}

static void add_case(const case_pattern *pattern, const size_t *rows, invalid_cases *invalid) {
    case_draft draft;
    memcpy(&draft, &pattern->draft, sizeof draft);
    suite_entry entry = pattern->entry;
    bool implies_beta = false;
    for (size_t i = 0; i < pattern->axis_count; i++) {
        const pattern_axis *axis = &pattern->axes[i];
        for (size_t column = 0; column < axis->field_count; column++) {
            const pattern_value *value = &axis->values[rows[i] * axis->field_count + column];
            apply(&axis->fields[column], value, &draft, &entry);
            implies_beta |= value->implies_beta;
        }
    }
    if (implies_beta && !(draft.given & keys_named(operation_of(&draft.problem), "beta")))
        draft_put_named(&draft, "beta", 1);
    failure why;
    if (draft_finish(&draft, &entry.problem, &why)) {
        memcpy(ARRAY_PUSH(pattern->owner->entries, pattern->owner->entry_count), &entry, sizeof entry);
    } else if (invalid->count++ == 0) {
        locate(pattern, rows, &why);
        invalid->first = why;
    }
}

/* Counts up like an odometer. False once it has gone round. */
static bool next_rows(const case_pattern *pattern, size_t *rows) {
    for (size_t i = pattern->axis_count; i-- > 0; rows[i] = 0)
        if (++rows[i] < pattern->axes[i].row_count)
            return true;
    return false;
}

void pattern_expand(const case_pattern *pattern, bool go_on, invalid_cases *invalid) {
    size_t *rows = allocate_zeroed(pattern->axis_count + 1, sizeof *rows);
    hint_at_depth(pattern);
    do
        add_case(pattern, rows, invalid);
    while ((go_on || invalid->count == 0) && next_rows(pattern, rows));
    free(rows);
}

void pattern_free(case_pattern *pattern) {
    for (size_t i = 0; i < pattern->axis_count; i++)
        axis_free(&pattern->axes[i]);
    free(pattern->axes);
}
