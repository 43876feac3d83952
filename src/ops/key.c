/* Access to a problem's fields by key, and the words that several operations share. */
#include "ops/key.h"

#include <string.h>

_Static_assert(sizeof(rl_type) == sizeof(int), "choice keys are read and written as int");

const key_word stored_type_words[] = {{"f16", RL_F16}, {"bf16", RL_BF16}, {"f32", RL_F32}, {0}};
const key_word accumulator_words[] = {{"f32", RL_F32}, {"f16", RL_F16}, {0}};
const key_word multiplier_words[] = {
    {"f16", RL_F16}, {"bf16", RL_BF16}, {"f32", RL_F32}, {"tf32", RL_TF32}, {0}};
const key_word bias_words[] = {{"matrix", RL_BIAS_MATRIX}, {"vector", RL_BIAS_VECTOR}, {0}};
const key_word activation_words[] = {
    {"none", RL_ACT_NONE}, {"relu", RL_ACT_RELU}, {"gelu", RL_ACT_GELU}, {"silu", RL_ACT_SILU}, {0}};
const key_word split_count_words[] = {{"auto", 0}, {0}};
const key_word split_mode_words[] = {{"auto", RL_SPLIT_AUTO},
                                     {"serial", RL_SPLIT_SERIAL},
                                     {"parallel", RL_SPLIT_PARALLEL},
                                     {"stream", RL_SPLIT_STREAM},
                                     {0}};

double follow_type(const rl_problem *problem) {
    return problem->type;
}

double key_get(const key_row *row, const rl_problem *problem) {
    const void *field = (const char *)problem + row->offset;
    if (row->kind == KEY_INTEGER || row->kind == KEY_LIST)
        return (double)*(const int64_t *)field;
    if (row->kind == KEY_REAL)
        return *(const float *)field;
    int choice = 0;
    memcpy(&choice, field, sizeof choice);
    return choice;
}

void key_put(const key_row *row, rl_problem *problem, double value) {
    void *field = (char *)problem + row->offset;
    if (row->kind == KEY_INTEGER || row->kind == KEY_LIST) {
        *(int64_t *)field = (int64_t)value;
    } else if (row->kind == KEY_REAL) {
        *(float *)field = (float)value;
    } else {
        int choice = (int)value;
        memcpy(field, &choice, sizeof choice);
    }
}

double key_default(const key_row *row, const rl_problem *problem) {
    return row->follow ? row->follow(problem) : row->fallback;
}

const char *key_word_for(const key_word *words, double value) {
    for (; words && words->word; words++)
        if (words->value == value)
            return words->word;
    return NULL;
}
