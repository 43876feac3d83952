/* A GEMM cut into groups along m, each with its own B, or along k, each with its own D. */
#include <inttypes.h>

#include "ops/groups.h"
#include "ops/matrices.h"
#include "ops/size_list.h"
#include "util/text.h"

static const key_word ragged_words[] = {{"m", RL_RAGGED_M}, {"k", RL_RAGGED_K}, {0}};
static const key_word spread_words[] = {
    {"even", RL_SPREAD_EVEN}, {"random", RL_SPREAD_RANDOM}, {"skewed", RL_SPREAD_SKEWED}, {0}};
static const key_word sizes_words[] = {{"none", 0}, {0}};

static double listed_groups(const rl_problem *problem) {
    return problem->grouped.size_list ? (double)size_list_of(problem->grouped.size_list)->count : -1;
}

static double listed_total(const rl_grouped *grouped, rl_ragged axis) {
    return grouped->size_list && grouped->ragged == axis ? (double)size_list_of(grouped->size_list)->total
                                                         : -1;
}

static double listed_m(const rl_problem *problem) {
    return listed_total(&problem->grouped, RL_RAGGED_M);
}

static double listed_k(const rl_problem *problem) {
    return listed_total(&problem->grouped, RL_RAGGED_K);
}

static const key_row keys[] = {
    {INTEGER_KEY("groups", grouped.groups, 1, KEY_LARGEST_WINDOW), .required = true, .implied_by = "sizes",
     .implied = listed_groups, .help = "which may be empty"},
    {SIZE_KEY("m", gemm.m, 1), .implied_by = "sizes", .implied = listed_m,
     .help = "rows of D; of all groups if ragged"},
    {SIZE_KEY("n", gemm.n, 1), .help = "columns of D"},
    {SIZE_KEY("k", gemm.k, 0), .implied_by = "sizes", .implied = listed_k,
     .help = "the length of the sum; of all groups if ragged"},
    MATRIX_LAYOUT_KEY,
    {CHOICE_KEY("ragged", grouped.ragged, ragged_words), RELEASED_UP_TO(RL_RAGGED_K),
     .help = "groups differ in m, each with its own B, or in k, each with its own D"},
    {CHOICE_KEY("spread", grouped.spread, spread_words), RELEASED_UP_TO(RL_SPREAD_SKEWED), .is_data = true,
     .help = "how the ragged size is shared out"},
    {KEY_FIELD("sizes", grouped.size_list), .kind = KEY_LIST, .words = sizes_words, .is_data = true,
     .help = "of each group, as in 48+0+72; it gives groups and the ragged size"},
    MATRIX_KEYS,
    {0},
};

static bool check_sizes(const rl_grouped *grouped, failure *why) {
    const size_list *listed = size_list_of(grouped->size_list);
    if (grouped->spread != RL_SPREAD_EVEN)
        return refuse(why, EXIT_USAGE, "give either sizes or spread, not both");
    if (listed->count != grouped->groups)
        return refuse(why, EXIT_USAGE, "groups=%" PRId64 ", but sizes lists %" PRId64, grouped->groups,
                      listed->count);
    if (listed->total != ragged_total(grouped))
        return refuse(why, EXIT_USAGE, "%s=%" PRId64 ", but the sizes add up to %" PRId64,
                      key_word_for(ragged_words, grouped->ragged), ragged_total(grouped), listed->total);
    return true;
}

static bool complete(rl_problem *problem, failure *why) {
    const rl_grouped *grouped = &problem->grouped;
    problem->gemm.batch = 1;
    if (grouped->ragged == RL_RAGGED_K &&
        (grouped->gemm.gate != RL_ACT_NONE || grouped->gemm.b_type == RL_I4))
        return refuse(why, EXIT_USAGE,
                      "ragged=k takes no gate and no b_type=i4, since its B holds no weights");
    return (!grouped->size_list || check_sizes(grouped, why)) && matrix_complete(problem, why);
}

/* The offsets come last. */
static tensor_table tensors(const rl_problem *problem) {
    const rl_grouped *grouped = &problem->grouped;
    bool by_rows = grouped->ragged == RL_RAGGED_M;
    tensor_table table =
        matrix_tensors(problem, 1, by_rows ? grouped->groups : 1, by_rows ? 1 : grouped->groups);
    tensor_shape offsets =
        dense_tensor("offsets", RL_I32, 1, 1, (int64_t[]){grouped->groups + 1}, (int[]){0});
    offsets.role = RL_TENSOR_OFFSETS;
    offsets.offset = grouped->gemm.offset;
    tensor_table_add(&table, offsets, CALL_MEMBER(offsets));
    return table;
}

/* Nothing needs the B of an empty group. */
static double least_bytes(const rl_problem *problem) {
    const rl_grouped *grouped = &problem->grouped;
    tensor_table table = tensors(problem);
    return matrix_bytes(problem, &table,
                        grouped->ragged == RL_RAGGED_M
                            ? (double)summarise_groups(grouped).occupied / (double)grouped->groups
                            : 1);
}

static formula reference(const rl_problem *problem) {
    const rl_grouped *grouped = &problem->grouped;
    tensor_table table = tensors(problem);
    product only = matrix_reference(problem, &table);
    only.ragged =
        (ragged_axis){grouped->groups, grouped->ragged == RL_RAGGED_M ? AXIS_ROW : AXIS_SUM, table.count - 1};
    return (formula){1, {only}};
}

static void draw_listed_sizes(case_drawing *draw, int64_t groups, int64_t most) {
    char text[SIZE_LIST_TEXT_SIZE] = "";
    for (int64_t group = 0; group < groups; group++) {
        int64_t size = draw_one_in(draw, 4) ? 0 : draw_size(draw, 2 * most / groups);
        TEXT_APPEND(text, "%s%" PRId64, group ? "+" : "", size);
    }
    int64_t id = 0;
    failure ignored;
    if (size_list_read(text, &id, &ignored))
        draw_put(draw, "sizes", (double)id);
}

static void draw_keys(case_drawing *draw) {
    bool by_rows = !draw_one_in(draw, 3);
    int64_t groups = draw_between(draw, 1, draw_one_in(draw, 5) ? 40 : 9);
    draw_low_precision(draw);
    draw_put(draw, "ragged", by_rows ? RL_RAGGED_M : RL_RAGGED_K);
    draw_put_size(draw, "n", draw->most->side / 2);
    draw_put_size(draw, by_rows ? "k" : "m", by_rows ? draw->most->depth / 2 : draw->most->side / 2);
    if (draw_one_in(draw, 4)) {
        draw_listed_sizes(draw, groups, draw->most->depth);
        draw_put(draw, by_rows ? "m" : "k",
                 listed_total(&draw->problem->grouped, draw->problem->grouped.ragged));
    } else {
        draw_put_size(draw, by_rows ? "m" : "k", draw->most->depth);
        draw_put_between(draw, "spread", RL_SPREAD_EVEN, RL_SPREAD_SKEWED);
    }
    draw_put(draw, "groups", (double)groups);
    draw_matrix_keys(draw);
}

const operation grouped_operation = {
    .name = "grouped",
    .keys = keys,
    .complete = complete,
    .tensors = tensors,
    .extent = matrix_extent,
    .flops = matrix_flops,
    .least_bytes = least_bytes,
    .reference = reference,
    .epilogue = matrix_epilogue,
    .mistake = matrix_mistake,
    .draw = draw_keys,
};
