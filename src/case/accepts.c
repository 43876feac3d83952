#include "case/accepts.h"

#include <stdlib.h>
#include <string.h>

#include "case/draft.h"
#include "case/size_constraint.h"
#include "case/value.h"
#include "util/text.h"

static const char blanks[] = " \t\r\n";

typedef struct {
    const rl_problem *problem; /* NULL to check the syntax alone */
    bool operation_named, accepted;
    failure objection; /* of the clause that has the fewest */
    int objection_count;
} judgement;

typedef struct {
    case_draft draft;
    const rl_problem *problem; /* NULL unless it is of the clause's operation */
    key_set mentioned;
    failure objection; /* the first */
    int objection_count;
} clause;

static void object(clause *reading, const key_row *row, const char *supported) {
    if (reading->objection_count++)
        return;
    char value[VALUE_TEXT_SIZE];
    value_format(row, key_get(row, reading->problem), value);
    failure_set(&reading->objection, EXIT_USAGE, "does not support %s=%s", row->name, value);
    if (supported)
        TEXT_APPEND(reading->objection.text, " (only %s)", supported);
}

static bool read_limit(clause *reading, const key_row *row, const char *list, failure *why) {
    char *copy = text_copy(list), *rest = copy;
    bool valid = true, listed = false;
    for (const char *item; valid && (item = strsep(&rest, ","));) {
        double value = 0;
        valid = value_parse(row, row->name, item, &value, why);
        listed |= reading->problem && value == key_get(row, reading->problem);
    }
    free(copy);
    if (valid && reading->problem && !listed)
        object(reading, row, list);
    return valid;
}

/* A bare key covers what it covered when it was released. */
static void read_bare_key(clause *reading, const key_row *row) {
    if (!reading->problem || row->kind != KEY_CHOICE)
        return;
    double value = key_get(row, reading->problem);
    if (value != key_default(row, reading->problem) && !(row->released >> (int)value & 1))
        object(reading, row, NULL);
}

static bool read_constraint(clause *reading, const key_row *row, const char *text, failure *why) {
    size_constraint constraint;
    if (!size_constraint_parse(row, text, &constraint, why))
        return false;
    char supported[96];
    TEXT_SET(supported, "%s%s", row->name, text);
    if (reading->problem && !size_constraint_holds(constraint, (int64_t)key_get(row, reading->problem)))
        object(reading, row, supported);
    return true;
}

static bool read_word(clause *reading, const char *word, failure *why) {
    const char *rest = word + strcspn(word, "=%<>");
    char name[64];
    TEXT_SET(name, "%.*s", (int)(rest - word), word);
    key_set keys = 0;
    if (!draft_find(&reading->draft, name, &keys, why))
        return false;
    reading->mentioned |= keys;
    for (; keys; keys &= keys - 1) {
        const key_row *row = keys_first(operation_of(&reading->draft.problem), keys);
        if (!*rest)
            read_bare_key(reading, row);
        else if (!(*rest == '=' ? read_limit(reading, row, rest + 1, why)
                                : read_constraint(reading, row, rest, why)))
            return false;
    }
    return true;
}

static void judge_clause(clause *reading, judgement *verdict) {
    const operation *op = operation_of(reading->problem);
    for (const key_row *row = op->keys; row->name; row++)
        if (!row->required && !row->is_data && !(reading->mentioned & keys_named(op, row->name)) &&
            key_get(row, reading->problem) != key_default(row, reading->problem))
            object(reading, row, NULL);
    if (!verdict->operation_named || reading->objection_count < verdict->objection_count) {
        verdict->objection = reading->objection;
        verdict->objection_count = reading->objection_count;
    }
    verdict->operation_named = true;
    verdict->accepted |= reading->objection_count == 0;
}

static bool read_clause(char *text, judgement *verdict, failure *why) {
    char *rest = NULL;
    const char *operation_name = strtok_r(text, blanks, &rest);
    if (!operation_name)
        return true;
    clause reading = {0};
    if (!draft_start(&reading.draft, operation_name, why))
        return false;
    if (verdict->problem && verdict->problem->op == reading.draft.problem.op)
        reading.problem = verdict->problem;
    for (char *word; (word = strtok_r(NULL, blanks, &rest));)
        if (!read_word(&reading, word, why))
            return false;
    if (reading.problem)
        judge_clause(&reading, verdict);
    return true;
}

static bool read_accepts(const char *accepts, judgement *verdict, failure *why) {
    if (!accepts || !accepts[strspn(accepts, "; \t\r\n")])
        return refuse(why, EXIT_USAGE, "no operation is named; an example is \"gemm alpha beta\"");
    char *copy = text_copy(accepts), *rest = copy;
    bool valid = true;
    for (char *text; valid && (text = strsep(&rest, ";"));)
        valid = read_clause(text, verdict, why);
    free(copy);
    return valid;
}

bool case_accepts_is_valid(const char *accepts, failure *why) {
    judgement verdict = {0};
    return read_accepts(accepts, &verdict, why);
}

case_acceptance case_accepted_by(const rl_problem *problem, const char *accepts, failure *why) {
    judgement verdict = {.problem = problem};
    if (!read_accepts(accepts, &verdict, why))
        return CASE_KEY_DECLINED;
    if (verdict.accepted)
        return CASE_ACCEPTED;
    if (!verdict.operation_named) {
        failure_set(why, EXIT_USAGE, "does not implement %s", operation_of(problem)->name);
        return CASE_OPERATION_DECLINED;
    }
    *why = verdict.objection;
    return CASE_KEY_DECLINED;
}
