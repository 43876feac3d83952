#include "ops/drawing.h"

#include "util/memory.h"
#include "util/random.h"

bool draw_one_in(case_drawing *draw, uint64_t count) {
    return random_below(draw->state, count) == 0;
}

int64_t draw_between(case_drawing *draw, int64_t least, int64_t most) {
    return least + (int64_t)random_below(draw->state, (uint64_t)(most - least + 1));
}

int64_t draw_size(case_drawing *draw, int64_t most) {
    int64_t size = draw_between(draw, 1, draw_one_in(draw, 5) && most > 9 ? 9 : most);
    if (size > 32 && draw_one_in(draw, 3))
        size = size / 32 * 32 + (draw->aligned ? 0 : draw_between(draw, -1, 1));
    return draw->aligned ? (size + 7) / 8 * 8 : size;
}

void draw_put(case_drawing *draw, const char *key, double value) {
    draw->put(draw->draft, key, value);
}

void draw_put_between(case_drawing *draw, const char *key, int64_t least, int64_t most) {
    draw_put(draw, key, (double)draw_between(draw, least, most));
}

void draw_put_size(case_drawing *draw, const char *key, int64_t most) {
    draw_put(draw, key, (double)draw_size(draw, most));
}

void draw_precision(case_drawing *draw) {
    int64_t roll = draw_between(draw, 0, 9);
    rl_type type = roll < 6 ? RL_F16 : roll < 8 ? RL_BF16 : RL_F32;
    draw_put(draw, "type", type);
    if (type == RL_F16 && draw_one_in(draw, 5))
        draw_put(draw, "acc", RL_F16);
    else if (type != RL_F32 && draw_one_in(draw, 5))
        draw_put(draw, "out", RL_F32);
    else if (type == RL_F32 && draw_one_in(draw, 3))
        draw_put(draw, "mul", draw_one_in(draw, 3) ? RL_TF32 : RL_F16);
}

void draw_epilogue(case_drawing *draw, const char *alpha, const char *beta, const char *bias,
                   const char *act) {
    static const float scales[] = {1, 1, 2, -1, 0.5f, -2, 0.1f, 1.25f};
    if (draw_one_in(draw, 3))
        draw_put(draw, alpha, scales[random_below(draw->state, COUNT_OF(scales))]);
    if (draw_one_in(draw, 2)) {
        draw_put(draw, beta, scales[random_below(draw->state, COUNT_OF(scales))]);
        draw_put_between(draw, bias, RL_BIAS_MATRIX, RL_BIAS_VECTOR);
    }
    if (draw_one_in(draw, 3))
        draw_put_between(draw, act, RL_ACT_RELU, RL_ACT_SILU);
}

void draw_split(case_drawing *draw) {
    if (!draw_one_in(draw, 4))
        return;
    int64_t mode = draw_between(draw, RL_SPLIT_AUTO, RL_SPLIT_STREAM);
    draw_put(draw, "split_mode", (double)mode);
    if (mode != RL_SPLIT_STREAM)
        draw_put_between(draw, "split_k", mode == RL_SPLIT_AUTO ? 1 : 2, 7);
}
