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
    const key_row *nearest_objection; /* the first of the clause that has the fewest */
    int objection_count;
    /* A second reading asks every clause about that key. */
    const key_row *blamed;
    bool blamed_value_admitted;
    char supported[256];
} judgement;

typedef struct {
    case_draft draft;
    const rl_problem *problem; /* NULL unless it is of the clause's operation */
    judgement *verdict;
    key_set mentioned;
    const key_row *first_objection;
    int objection_count;
    bool objects_to_blamed;
} clause;

static void add_supported(judgement *verdict, const char *list) {
    char *copy = text_copy(list), *rest = copy;
    for (const char *item; (item = strsep(&rest, ","));) {
        char known[sizeof verdict->supported + 2], wanted[sizeof known];
        TEXT_SET(known, ",%s,", verdict->supported);
        TEXT_SET(wanted, ",%s,", item);
        if (!strstr(known, wanted))
            TEXT_APPEND(verdict->supported, "%s%s", *verdict->supported ? "," : "", item);
    }
    free(copy);
}

static void object(clause *reading, const key_row *row, const char *supported) {
    if (!reading->objection_count++)
        reading->first_objection = row;
    if (row != reading->verdict->blamed || reading->objects_to_blamed)
        return;
    reading->objects_to_blamed = true;
    if (supported)
        add_supported(reading->verdict, supported);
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
        verdict->nearest_objection = reading->first_objection;
        verdict->objection_count = reading->objection_count;
    }
    verdict->operation_named = true;
    verdict->blamed_value_admitted |= !reading->objects_to_blamed;
    verdict->accepted |= reading->objection_count == 0;
}

static bool read_clause(char *text, judgement *verdict, failure *why) {
    char *rest = NULL;
    const char *operation_name = strtok_r(text, blanks, &rest);
    if (!operation_name)
        return true;
    clause reading = {.verdict = verdict};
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

static void explain_decline(const rl_problem *problem, const char *accepts, const key_row *row,
                            failure *why) {
    judgement verdict = {.problem = problem, .blamed = row};
    read_accepts(accepts, &verdict, why);
    char value[VALUE_TEXT_SIZE];
    value_format(row, key_get(row, problem), value);
    failure_set(why, EXIT_USAGE, "does not support %s=%s", row->name, value);
    if (verdict.blamed_value_admitted)
        TEXT_APPEND(why->text, " together with the case's other keys");
    else if (*verdict.supported)
        TEXT_APPEND(why->text, " (only %s)", verdict.supported);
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
    explain_decline(problem, accepts, verdict.nearest_objection, why);
    return CASE_KEY_DECLINED;
}
