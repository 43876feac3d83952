#include "edge/clause.h"

#include <stdlib.h>
#include <string.h>

#include "case/accepts.h"
#include "case/draft.h"
#include "case/value.h"
#include "util/memory.h"
#include "util/text.h"

static const char blanks[] = " \t\r\n";

static int64_t common_multiple(int64_t one, int64_t other) {
    int64_t divisor = one;
    for (int64_t rest = other; rest;) {
        int64_t next = divisor % rest;
        divisor = rest;
        rest = next;
    }
    return one > KEY_LARGEST_SIZE ? one : one / divisor * other;
}

/* Of two lists the later stands, since clause_admits has the last word. */
static void limit_key(key_freedom *key, const key_row *row, const char *limit) {
    failure ignored;
    size_constraint more;
    key->mentioned = true;
    if (limit[0] == '=') {
        char *copy = text_copy(limit + 1), *rest = copy;
        key->value_count = 0;
        for (const char *item; key->value_count < MOST_LISTED_VALUES && (item = strsep(&rest, ","));)
            key->value_count += value_parse(row, row->name, item, &key->values[key->value_count], &ignored);
        free(copy);
    } else if (limit[0] && size_constraint_parse(row, limit, &more, &ignored)) {
        key->size = (size_constraint){common_multiple(key->size.multiple, more.multiple),
                                      more.least > key->size.least ? more.least : key->size.least,
                                      more.most < key->size.most ? more.most : key->size.most};
    }
}

/* Its text is known to be valid. */
static void read_keys(accepts_clause *self) {
    const operation *op = operations[self->op];
    for (const key_row *row = op->keys; row->name; row++) {
        self->keys[row - op->keys].size = (size_constraint){1, row->words ? 0 : row->least, row->most};
        self->keys[row - op->keys].mentioned = row->is_data && row->kind == KEY_CHOICE;
    }
    char *copy = text_copy(self->text), *rest = NULL;
    strtok_r(copy, blanks, &rest);
    for (const char *word; (word = strtok_r(NULL, blanks, &rest));) {
        const char *limit = word + strcspn(word, "=%<>");
        char name[64];
        TEXT_SET(name, "%.*s", (int)(limit - word), word);
        for (key_set keys = keys_named(op, name); keys; keys &= keys - 1)
            limit_key(&self->keys[keys_first(op, keys) - op->keys], keys_first(op, keys), limit);
    }
    free(copy);
}

/* Steps over the first word if that names an operation. */
static bool take_operation(const char **text, rl_op *op) {
    const char *start = *text + strspn(*text, blanks);
    char name[64];
    TEXT_SET(name, "%.*s", (int)strcspn(start, blanks), start);
    case_draft draft;
    failure ignored;
    if (!draft_start(&draft, name, &ignored))
        return false;
    *op = draft.problem.op;
    *text = start + strlen(name);
    return true;
}

bool clause_list_read(const char *accepts, const char *limits, clause_list *list, failure *why) {
    *list = (clause_list){0};
    if (strchr(limits, ';'))
        return refuse(why, EXIT_USAGE, "limits are words such as 'gemm m%%16 k>=64', with no ';'");
    rl_op wanted = RL_OP_GEMM, op = RL_OP_GEMM;
    bool one_operation = take_operation(&limits, &wanted);
    failure_set(why, EXIT_USAGE, "it does not accept %s", operations[wanted]->name);
    char *copy = text_copy(accepts), *rest = copy;
    for (const char *own; (own = strsep(&rest, ";"));) {
        const char *keys = own;
        if (!take_operation(&keys, &op) || (one_operation && op != wanted))
            continue;
        char *text = text_format("%s %s", own, limits);
        if (case_accepts_is_valid(text, why)) {
            accepts_clause *added = ARRAY_PUSH(list->items, list->count);
            *added = (accepts_clause){.op = op, .own_text = text_copy(own), .text = text_copy(text)};
            read_keys(added);
        }
        free(text);
    }
    free(copy);
    return list->count > 0;
}

void clause_list_free(clause_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i].own_text);
        free(list->items[i].text);
    }
    free(list->items);
}

/* A limit that names a key must not widen what the kernel accepts. */
bool clause_admits(const accepts_clause *self, const rl_problem *problem) {
    failure ignored;
    return case_accepted_by(problem, self->text, &ignored) == CASE_ACCEPTED &&
           case_accepted_by(problem, self->own_text, &ignored) == CASE_ACCEPTED;
}

int64_t clause_size_near(const accepts_clause *self, const key_row *row, int64_t wanted) {
    size_constraint size = clause_key(self, row)->size;
    if (wanted < size.least)
        wanted = size.least;
    int64_t above = (wanted + size.multiple - 1) / size.multiple * size.multiple;
    return above <= size.most ? above : size.most / size.multiple * size.multiple;
}
