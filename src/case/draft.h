/* A case being put together, key by key. Names match in any letter case. */
#ifndef RIDGELINE_CASE_DRAFT_H
#define RIDGELINE_CASE_DRAFT_H

#include "ops/operation.h"

/* Rows of an operation's table, a bit each. A shorthand such as `pad` names two. */
typedef uint64_t key_set;

typedef struct {
    rl_problem problem;
    key_set given, tied;
    uint8_t tied_to[KEY_MOST_ROWS]; /* for each tied row, the row whose value it takes */
    const key_row *invalid;         /* a key that draft_put_named could not set */
} case_draft;

void draft_start_op(case_draft *draft, rl_op op);
bool draft_start(case_draft *draft, const char *operation_name, failure *why);

/* Empty if the operation has no such key. */
key_set keys_named(const operation *op, const char *name);
const key_row *keys_first(const operation *op, key_set keys);

bool draft_find(const case_draft *draft, const char *name, key_set *keys, failure *why);

/* As draft_find, and marks the keys as given. Fails if one already was. */
bool draft_claim(case_draft *draft, const char *name, key_set *keys, failure *why);
void draft_put(case_draft *draft, key_set keys, double value);

/* Sets `target` to the size that `text` names, as the m of n=m; or to nothing if `text` is no key's name, but
 * a value. Fails if either side is no size. `name` is that of `keys` as it was written. */
bool draft_find_tie(const case_draft *draft, key_set keys, const char *name, const char *text,
                    key_set *target, failure *why);
void draft_tie(case_draft *draft, key_set keys, key_set target);

/* For cases that code makes: sets a key whether or not it was given. draft_finish checks the value. */
void draft_put_named(case_draft *draft, const char *name, double value);

/* Claims, parses, and puts or ties. */
bool draft_set(case_draft *draft, const char *name, const char *text, failure *why);

bool draft_has_sizes(const case_draft *draft, failure *why);

/* Follows the ties, fills in the defaults and checks the whole. On failure `problem` is unchanged. */
bool draft_finish(const case_draft *written, rl_problem *problem, failure *why);

#endif
