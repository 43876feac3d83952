#include "case/draft.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#include "case/spelling.h"
#include "case/value.h"
#include "util/text.h"

static key_set key_bit(const operation *op, const key_row *row) {
    return (key_set)1 << (row - op->keys);
}

void draft_start_op(case_draft *draft, rl_op op) {
    memset(draft, 0, sizeof *draft);
    draft->problem.op = op;
}

bool draft_start(case_draft *draft, const char *operation_name, failure *why) {
    for (int op = 0; op < OPERATION_COUNT; op++) {
        if (strcasecmp(operations[op]->name, operation_name) == 0) {
            draft_start_op(draft, (rl_op)op);
            return true;
        }
    }
    spelling guess = {.typed = operation_name};
    for (int op = 0; op < OPERATION_COUNT; op++)
        spelling_offer(&guess, operations[op]->name);
    failure_set(why, EXIT_USAGE, "unknown operation '%.60s'", operation_name);
    spelling_advise(&guess, "A case starts with one of", why);
    return false;
}

/* Keys are in lower case. The first letter spares most comparisons, of which a large trace makes millions. */
static bool is_spelled(const char *key, const char *name) {
    return key[0] == (name[0] | ' ') && strcasecmp(key, name) == 0;
}

key_set keys_named(const operation *op, const char *name) {
    key_set keys = 0;
    for (const key_row *row = op->keys; row->name; row++)
        if (is_spelled(row->name, name) || (row->shorthand && is_spelled(row->shorthand, name)))
            keys |= key_bit(op, row);
    return keys;
}

const key_row *keys_first(const operation *op, key_set keys) {
    return &op->keys[__builtin_ctzll(keys)];
}

bool draft_find(const case_draft *draft, const char *name, key_set *keys, failure *why) {
    const operation *op = operation_of(&draft->problem);
    *keys = keys_named(op, name);
    if (*keys)
        return true;
    spelling guess = {.typed = name};
    for (const key_row *row = op->keys; row->name; row++) {
        if (row->shorthand && keys_first(op, keys_named(op, row->shorthand)) == row)
            spelling_offer(&guess, row->shorthand);
        spelling_offer(&guess, row->name);
    }
    spelling_offer(&guess, "name");
    spelling_offer(&guess, "tag");
    spelling_offer(&guess, "count");
    failure_set(why, EXIT_USAGE, "%s has no key '%.60s'", op->name, name);
    spelling_advise(&guess, "Its keys and labels", why);
    return false;
}

bool draft_claim(case_draft *draft, const char *name, key_set *keys, failure *why) {
    if (!draft_find(draft, name, keys, why))
        return false;
    if (*keys & draft->given) {
        const key_row *row = keys_first(operation_of(&draft->problem), *keys & draft->given);
        failure_set(why, EXIT_USAGE, "%s is given twice", row->name);
        if (row->shorthand)
            TEXT_APPEND(why->text, " (%s sets h and w)", row->shorthand);
        return false;
    }
    draft->given |= *keys;
    return true;
}

void draft_put(case_draft *draft, key_set keys, double value) {
    draft->tied &= ~keys;
    for (; keys; keys &= keys - 1)
        key_put(keys_first(operation_of(&draft->problem), keys), &draft->problem, value);
}

/* A whole number that can be nothing else, unlike split_k with its `auto`. */
static bool is_size(const key_row *row) {
    return row->kind == KEY_INTEGER && !row->words;
}

bool draft_find_tie(const case_draft *draft, key_set keys, const char *name, const char *text,
                    key_set *target, failure *why) {
    const operation *op = operation_of(&draft->problem);
    *target = keys_first(op, keys)->kind == KEY_CHOICE ? 0 : keys_named(op, text);
    if (!*target)
        return true;
    const key_row *own = keys_first(op, keys), *other = keys_first(op, *target);
    if (!is_size(own) || !is_size(other))
        return refuse(why, EXIT_USAGE, "%s=%s: only sizes can be tied, and %s is none", name, text,
                      is_size(own) ? text : name);
    return *target == key_bit(op, other) ||
           refuse(why, EXIT_USAGE, "%s=%s: %s has a value for each axis; name one, such as %s", name, text,
                  text, other->name);
}

void draft_tie(case_draft *draft, key_set keys, key_set target) {
    draft->tied |= keys;
    for (; keys; keys &= keys - 1)
        draft->tied_to[__builtin_ctzll(keys)] = (uint8_t)__builtin_ctzll(target);
}

static bool is_in_range(const key_row *row, double value) {
    if (row->kind == KEY_REAL)
        return fabs(value) <= FLT_MAX;
    return row->kind == KEY_LIST || key_word_for(row->words, value) ||
           (row->kind == KEY_INTEGER && value >= (double)row->least && value <= (double)row->most);
}

void draft_put_named(case_draft *draft, const char *name, double value) {
    const operation *op = operation_of(&draft->problem);
    key_set keys = keys_named(op, name);
    draft->given |= keys;
    if (is_in_range(keys_first(op, keys), value))
        draft_put(draft, keys, (float)value == 0 ? 0 : value);
    else if (!draft->invalid)
        draft->invalid = keys_first(op, keys);
}

bool draft_set(case_draft *draft, const char *name, const char *text, failure *why) {
    key_set keys = 0, target = 0;
    double value = 0;
    if (!draft_claim(draft, name, &keys, why) || !draft_find_tie(draft, keys, name, text, &target, why))
        return false;
    if (target)
        draft_tie(draft, keys, target);
    else if (value_parse(keys_first(operation_of(&draft->problem), keys), name, text, &value, why))
        draft_put(draft, keys, value);
    else
        return false;
    return true;
}

static bool has_sizes(const case_draft *draft, bool counts_implied, failure *why) {
    const operation *op = operation_of(&draft->problem);
    char missing[128] = "";
    for (const key_row *row = op->keys; row->name; row++) {
        key_set givers =
            key_bit(op, row) | (counts_implied && row->implied_by ? keys_named(op, row->implied_by) : 0);
        if (row->required && !(draft->given & givers))
            TEXT_APPEND(missing, "%s%s", missing[0] ? ", " : "", row->name);
    }
    return !missing[0] || refuse(why, EXIT_USAGE, "%s is missing a value for %s", op->name, missing);
}

bool draft_has_sizes(const case_draft *draft, failure *why) {
    return has_sizes(draft, true, why);
}

static bool put_implied(case_draft *draft, failure *why) {
    const operation *op = operation_of(&draft->problem);
    for (const key_row *row = op->keys; row->name; row++) {
        if (!row->implied || (draft->given & key_bit(op, row)) ||
            !(draft->given & keys_named(op, row->implied_by)))
            continue;
        double value = row->implied(&draft->problem);
        if (value >= 0 && !is_in_range(row, value))
            return refuse(why, EXIT_USAGE,
                          "%s gives %s=%.0f, which takes only %" PRId64 " to %" PRId64
                          "; sizes are joined by +, as in 48+0+72",
                          row->implied_by, row->name, value, row->least, row->most);
        if (value >= 0)
            draft_put_named(draft, row->name, value);
    }
    return true;
}

static bool follow_tie(const case_draft *draft, const key_row *tied, rl_problem *problem, failure *why) {
    const operation *op = operation_of(problem);
    const key_row *at = tied;
    key_set seen = 0;
    while (draft->tied & ~seen & key_bit(op, at)) {
        seen |= key_bit(op, at);
        at = &op->keys[draft->tied_to[at - op->keys]];
    }
    if (seen & key_bit(op, at))
        return refuse(why, EXIT_USAGE,
                      "the ties go round in a cycle: %s=%s leads back to %s; give one of them a number",
                      at->name, op->keys[draft->tied_to[at - op->keys]].name, at->name);
    if (!(draft->given & key_bit(op, at)))
        return refuse(why, EXIT_USAGE, "%s is tied to %s, which is not given", tied->name, at->name);
    double value = key_get(at, problem);
    if (!is_in_range(tied, value))
        return refuse(why, EXIT_USAGE, "%s is tied to %s=%.0f, but takes only %" PRId64 " to %" PRId64,
                      tied->name, at->name, value, tied->least, tied->most);
    key_put(tied, problem, value);
    return true;
}

bool draft_finish(const case_draft *written, rl_problem *problem, failure *why) {
    case_draft copy, *draft = &copy;
    memcpy(draft, written, sizeof copy);
    if (draft->invalid)
        return refuse(why, EXIT_USAGE, "%s is out of range", draft->invalid->name);
    if (!put_implied(draft, why) || !has_sizes(draft, false, why))
        return false;
    const operation *op = operation_of(&draft->problem);
    rl_problem whole;
    memcpy(&whole, &draft->problem, sizeof whole);
    for (key_set tied = draft->tied; tied; tied &= tied - 1)
        if (!follow_tie(draft, keys_first(op, tied), &whole, why))
            return false;
    for (const key_row *row = op->keys; row->name; row++)
        if (!(draft->given & key_bit(op, row)))
            key_put(row, &whole, key_default(row, &whole));
    if (!operation_complete(&whole, why))
        return false;
    memcpy(problem, &whole, sizeof whole);
    return true;
}
