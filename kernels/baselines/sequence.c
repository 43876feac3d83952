#include "sequence.h"

/* Tensor cores want 16-byte rows. Rows that start on a 128-byte line are faster still. */
enum { VECTOR_BYTES = 16, LINE_BYTES = 128 };

static bool is_fp8(rl_type type) {
    return type == RL_E4M3 || type == RL_E5M2;
}

bool route_serves(route way, const product *whole) {
    const bool is_narrow = product_has_8_bits(whole), has_blocks = whole->scale == RL_SCALE_BLOCK;
    if (way.expands && (!is_narrow || whole->d.type == RL_I32))
        return false;
    if (way.scales_late && (!is_fp8(whole->type) || way.expands))
        return false;
    if (has_blocks && (way.expands || way.scales_late || !is_fp8(whole->type)))
        return false;
    /* A group's part of k starts anywhere in a row, which the 8-bit kernels cannot take. */
    if (is_narrow && !way.expands && product_is_ragged(whole, RL_RAGGED_K))
        return false;
    return (!way.converts || (whole->type == RL_F32 && rl_type_bytes(whole->mul) == 2)) &&
           (!way.widens || whole->acc == RL_F16 || whole->acc == RL_FAST) &&
           (!way.folds || product_can_fold(whole)) && (!way.packs_weights || whole->b.type == RL_I4);
}

static int64_t elements_in(int bytes, rl_type type) {
    return bytes / (int64_t)rl_type_bytes(type);
}

static int64_t ld_step_for(int64_t columns, rl_type type) {
    const int64_t line = elements_in(LINE_BYTES, type);
    return columns > line ? line : rl_type_bytes(type) == 1 ? VECTOR_BYTES : 8;
}

/* Brings the core to the types that the call gets. The 8-bit kernels want k adjacent in both operands. */
static void choose_types(product *core, route way) {
    const bool sums_in_half = product_sums_in_half(core) && !way.widens;
    core->type = way.converts ? core->mul : way.expands ? RL_F16 : core->type;
    if (product_has_8_bits(core)) {
        core->acc = way.widens ? RL_F32 : core->acc;
        core->a_transposed = false;
        core->b_transposed = true;
    } else {
        core->acc = sums_in_half ? RL_F16 : RL_F32;
        core->a.type = core->b.type = core->type;
    }
    /* cuBLAS's grouped call does not round to 16 bits itself. */
    if (way.classic && core->groups > 0 && core->type == RL_F32 && core->mul != RL_F32)
        core->mul = RL_TF32;
    if (way.scales_late || !is_fp8(core->type))
        core->scale = RL_SCALE_NONE;
    core->gate = RL_ACT_NONE;
}

static abilities abilities_of(const sequence *steps, route way) {
    const product *whole = &steps->whole, *core = &steps->core;
    const rl_type out = whole->d.type;
    const rl_epilogue *epilogue = &whole->epilogue;
    const bool fuses = !way.classic && !way.unfused && !whole->d.scattered && core->type != RL_I8;
    abilities can = {
        .writes_out_type = out == core->type,
        .scales = true,
        .reads_c = !way.classic,
        .adds_vector = fuses && epilogue->beta == 1 && !whole->c.repeats_column,
        .activates = fuses && epilogue->act != RL_ACT_SILU,
        .sums_integers = core->type == RL_I8,
    };
    if (core->type == RL_I8) {
        can.writes_out_type = can.scales = out == RL_I32;
    } else if (core->scale != whole->scale || way.scales_late) {
        can.writes_out_type = can.scales = false;
    } else if (is_fp8(core->type)) {
        /* Beside fp8 its C and its vector have 16 bits, and only a finished value can be rounded to 8. */
        const bool is_finished =
            epilogue->beta == 0 && epilogue->act == RL_ACT_NONE && whole->gate == RL_ACT_NONE;
        can.writes_out_type = out != RL_E4M3 || (is_finished && core->scale <= RL_SCALE_TENSOR);
        can.adds_vector &= rl_type_bytes(out) == 2;
        can.scales = !steps->maps_rows || epilogue->beta == 0;
    }
    return can;
}

/* Aligned rows are not enough: cuBLASLt keeps its fast kernels for aligned sizes. */
static void pad_sizes(product *core) {
    const int64_t step = elements_in(VECTOR_BYTES, core->type);
    core->n = round_up(core->n, step > 8 && core->d.type != RL_E4M3 ? 8 : step);
    if (core->a_transposed)
        core->m = round_up(core->m, step);
    if (!core->a_transposed || core->b_transposed)
        core->k = round_up(core->k, step);
}

typedef struct {
    int64_t rows, columns, ld_step;
    bool transposes, aligns, gathers, packs;
} demands;

/* Moves the matrix, whose type is already the call's, unless it can stay where `given` is. */
static staging stage(matrix *operand, const matrix *given, demands wants, arena *memory) {
    if (!wants.transposes && operand->type == given->type && wants.rows == given->rows &&
        wants.columns == given->columns && !(wants.gathers && given->scattered) &&
        (!wants.aligns || matrix_is_aligned(given, VECTOR_BYTES)))
        return AS_IT_IS;
    matrix shape = *operand;
    shape.rows = wants.rows;
    shape.columns = wants.columns;
    shape.scattered &= !wants.gathers;
    *operand = (wants.packs ? arena_packed_matrix : arena_matrix)(memory, &shape, wants.ld_step);
    return given->type == RL_I4 ? DEQUANTISED : wants.transposes ? TRANSPOSED : COPIED;
}

/* In a batch of pointers every matrix needs them. */
static void repeat(matrix *operand, staging *how, arena *memory) {
    if (operand->scattered)
        return;
    operand->scattered = true;
    operand->items = arena_take_plan(memory, (size_t)operand->batch * sizeof(void *));
    *how = *how == AS_IT_IS ? REPEATED : *how;
}

static void stage_operands(sequence *steps, bool aligns, arena *memory) {
    const product *whole = &steps->whole;
    product *core = &steps->core;
    const int64_t m = core->m, n = core->n, k = core->k;
    const bool ta = core->a_transposed, tb = core->b_transposed, gathers = product_has_8_bits(whole);
    const demands of_a = {
        ta ? k : m, ta ? m : k, ld_step_for(ta ? m : k, core->type), ta != whole->a_transposed, aligns,
        gathers,    false};
    const demands of_b = {
        tb ? n : k, tb ? k : n,    ld_step_for(tb ? k : n, core->type), tb != whole->b_transposed, aligns,
        gathers,    steps->packs_b};
    steps->a = stage(&core->a, &whole->a, of_a, memory);
    steps->b = stage(&core->b, &whole->b, of_b, memory);
    if (whole->d.scattered && !gathers) {
        repeat(&core->a, &steps->a, memory);
        repeat(&core->b, &steps->b, memory);
    }
}

/* cuBLASLt wants scales on 16 bytes, and the rows of block scales too. */
static staging stage_scale(matrix *scale, demands wants, bool is_padded, arena *memory) {
    matrix given = *scale;
    if (given.rows == 1 && (given.batch == 1 || given.shared))
        given.ld = round_up(given.ld, SCALES_IN_VECTOR);
    if (is_padded)
        given.columns = round_up(given.columns, SCALES_IN_VECTOR);
    wants.ld_step = SCALES_IN_VECTOR;
    wants.aligns = wants.gathers = true;
    return stage(scale, &given, wants, memory);
}

static void stage_scales(sequence *steps, arena *memory) {
    product *core = &steps->core;
    const bool has_blocks = core->scale == RL_SCALE_BLOCK, has_rows = core->scale == RL_SCALE_ROW;
    demands of_a = {.rows = core->a_scale.rows, .columns = has_blocks || has_rows ? core->m : 1};
    demands of_b = {.rows = 1, .columns = has_rows ? core->n : 1, .packs = true};
    if (has_blocks) {
        of_b.rows = divide_up(core->n, RL_SCALE_BLOCK_SIZE);
        of_b.columns = core->a_scale.rows;
        of_b.transposes = !steps->whole.b_transposed;
    }
    steps->b_scale = stage_scale(&core->b_scale, of_b, false, memory);
    if (steps->cuts_scales) {
        const int64_t rows = core->m + core->groups * SCALES_IN_VECTOR;
        steps->cut_scales = arena_take(memory, (size_t)(rows * of_a.rows) * sizeof(float));
        steps->windows = arena_take_plan(memory, (size_t)core->groups * sizeof(row_window));
        core->a_scale.alignment = VECTOR_BYTES;
    } else {
        steps->a_scale = stage_scale(&core->a_scale, of_a, has_blocks, memory);
    }
}

static matrix spread_over(matrix scales, int64_t columns, rl_scale scale) {
    scales.repeats_column = scale == RL_SCALE_TENSOR;
    scales.columns = columns;
    return scales;
}

static void plan_output(sequence *steps, route way, bool aligns, arena *memory) {
    const product *whole = &steps->whole;
    product *core = &steps->core;
    const abilities can = abilities_of(steps, way);
    matrix padded = whole->d;
    padded.rows = core->m + (steps->maps_rows ? core->groups * steps->row_step : 0);
    padded.columns = core->n;
    padded.scattered &= !product_has_8_bits(whole);
    const bool must_move = padded.rows != whole->d.rows || padded.columns != whole->d.columns ||
                           padded.scattered != whole->d.scattered ||
                           (aligns && !matrix_is_aligned(&whole->d, VECTOR_BYTES));
    steps->output = output_divide(&whole->d, &whole->c, &whole->epilogue, can, must_move ? &padded : NULL,
                                  ld_step_for(core->n, whole->d.type), memory);
    finishing *last = &steps->output.last;
    last->gate = whole->gate;
    last->scaled = core->scale != whole->scale;
    last->row_scales = spread_over(whole->a_scale, whole->m, whole->scale);
    last->column_scales = spread_over(whole->b_scale, whole->n, whole->scale);
    steps->maps_rows |= last->scaled && product_is_ragged(whole, RL_RAGGED_M);
    if (steps->maps_rows)
        last->sources = arena_take_plan(memory, (size_t)whole->m * sizeof(row_source));
    core->d = last->from;
    core->epilogue = steps->output.inner;
    if (steps->output.c_in_target || core->epilogue.beta == 0)
        core->c = core->d;
}

sequence sequence_plan(const product *given, route way, arena *memory) {
    sequence steps = {.whole = way.folds ? product_folded(given) : *given};
    product *core = &steps.core;
    *core = steps.whole;
    choose_types(core, way);
    const bool aligns = way.pads || product_has_8_bits(given);
    if (aligns)
        pad_sizes(core);
    steps.row_step = core->scale == RL_SCALE_BLOCK ? SCALES_IN_VECTOR : 1;
    core->m = round_up(core->m, steps.row_step);
    steps.packs_b = product_has_8_bits(given) || way.packs_weights;
    steps.cuts_scales = core->groups > 0 && core->scale > RL_SCALE_TENSOR;
    steps.maps_rows = steps.cuts_scales && steps.row_step > 1 && !way.groups_aligned;
    stage_operands(&steps, aligns, memory);
    if (core->scale != RL_SCALE_NONE)
        stage_scales(&steps, memory);
    plan_output(&steps, way, aligns, memory);
    return steps;
}

void sequence_describe(const sequence *steps, char *notes, size_t size) {
    const bool moves_b = steps->b >= COPIED;
    const char *of_b = steps->b == DEQUANTISED
                           ? (steps->packs_b ? "; B has 16 bits beforehand" : "; dequantises B")
                       : steps->packs_b ? "; packs B"
                                        : "; copies B";
    const size_t used = strlen(notes);
    snprintf(notes + used, size - used, "%s%s%s%s%s%s", steps->a >= COPIED ? "; copies A" : "",
             moves_b ? of_b : "", steps->a_scale || steps->cuts_scales ? "; copies A's scales" : "",
             steps->b_scale ? "; packs B's scales" : "", steps->output.fills_target ? "; copies C" : "",
             output_has_last_pass(&steps->output) ? "; a pass over D" : "");
}
