/* Case keys. One table per operation drives parsing, the canonical form and help alike. */
#ifndef RIDGELINE_OPS_KEY_H
#define RIDGELINE_OPS_KEY_H

#include <ridgeline/kernel.h>

enum { KEY_MOST_ROWS = 64, KEY_LARGEST_SIZE = INT32_MAX, KEY_LARGEST_WINDOW = 65535 };

/* The field is an int64_t, a float, an enum or the id of a list of sizes. A double holds each exactly. */
typedef enum { KEY_INTEGER, KEY_REAL, KEY_CHOICE, KEY_LIST } key_kind;

typedef struct {
    const char *word;
    int value;
} key_word;

typedef struct {
    const char *name;
    size_t offset; /* of the field in rl_problem */
    key_kind kind;
    bool required;         /* a size: it has no default */
    int64_t least, most;   /* of an integer */
    const key_word *words; /* ends with a zeroed row; an integer may have some too */
    bool is_type;          /* its words are number formats, which have other names too */
    /* A bit for each value of a choice that the key had when it was released. In a kernel's `accepts`, the
     * bare key covers these alone, since a plug-in built then would mistake any other. Never add to it. */
    uint32_t released;
    double fallback; /* the default, unless `follow` gives it */
    /* A default that depends on keys earlier in the table. */
    double (*follow)(const rl_problem *problem);
    /* A required key may be left out where the key `implied_by` is given, unless `implied` is negative. */
    const char *implied_by;
    double (*implied)(const rl_problem *problem);
    bool is_data;          /* it only chooses inputs, so every kernel accepts it */
    const char *shorthand; /* another name, which sets every row that has it */
    const char *help;
} key_row;

double key_get(const key_row *row, const rl_problem *problem);
void key_put(const key_row *row, rl_problem *problem, double value);
double key_default(const key_row *row, const rl_problem *problem);

/* The first word for a value is the canonical one. NULL if it has none. */
const char *key_word_for(const key_word *words, double value);

/* ---- For the tables ---- */

extern const key_word stored_type_words[], accumulator_words[], multiplier_words[], bias_words[],
    activation_words[], split_count_words[], split_mode_words[];

double follow_type(const rl_problem *problem);

#define KEY_FIELD(key, field) .name = (key), .offset = offsetof(rl_problem, field)
#define INTEGER_KEY(key, field, lowest, highest)                                                             \
    KEY_FIELD(key, field), .kind = KEY_INTEGER, .least = (lowest), .most = (highest)
#define SIZE_KEY(key, field, lowest) INTEGER_KEY(key, field, lowest, KEY_LARGEST_SIZE), .required = true
#define REAL_KEY(key, field) KEY_FIELD(key, field), .kind = KEY_REAL
#define CHOICE_KEY(key, field, choices) KEY_FIELD(key, field), .kind = KEY_CHOICE, .words = (choices)
#define TYPE_KEY(key, field, choices) CHOICE_KEY(key, field, choices), .is_type = true
#define STORED_TYPE_KEY(key, field) TYPE_KEY(key, field, stored_type_words), RELEASED_UP_TO(RL_F32)
#define RELEASED_UP_TO(last) .released = ((2u << (last)) - 1)

/* `field` is a member's path, which cannot stand in parentheses. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
/* clang-format off */
#define PRECISION_KEYS \
    {STORED_TYPE_KEY("type", type), .fallback = RL_F16, .help = "the operands in memory"}, \
    {TYPE_KEY("acc", acc, accumulator_words), .released = 1u << RL_F32 | 1u << RL_F16, .fallback = RL_F32, \
     .help = "the accumulator"}, \
    {STORED_TYPE_KEY("out", out), .follow = follow_type, \
     .help = "the result and its C; as type by default"}, \
    {TYPE_KEY("mul", mul, multiplier_words), RELEASED_UP_TO(RL_TF32), .follow = follow_type, \
     .help = "tf32 or f16 lets f32 operands be rounded so; as type by default"}

#define BATCH_KEY(field) \
    {INTEGER_KEY("batch", field, 1, KEY_LARGEST_SIZE), .fallback = 1, .help = "independent problems"}

#define EPILOGUE_KEYS(suffix, field) \
    {REAL_KEY("alpha" suffix, field.alpha), .fallback = 1, .help = "scales the product"}, \
    {REAL_KEY("beta" suffix, field.beta), .help = "scales C" suffix ", which is not read at 0"}, \
    {CHOICE_KEY("bias" suffix, field.bias, bias_words), RELEASED_UP_TO(RL_BIAS_VECTOR), \
     .help = "C" suffix " is full, or one value per column or channel"}, \
    {CHOICE_KEY("act" suffix, field.act, activation_words), RELEASED_UP_TO(RL_ACT_GELU), \
     .help = "applied last; gelu is the tanh form"}

#define SPLIT_KEYS(field) \
    {INTEGER_KEY("split_k", field.count, 1, KEY_LARGEST_WINDOW), .words = split_count_words, \
     .help = "slices of the sum; a kernel runs exactly that many or declines"}, \
    {CHOICE_KEY("split_mode", field.mode, split_mode_words), RELEASED_UP_TO(RL_SPLIT_STREAM), \
     .help = "how the slices are added up"}
/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
