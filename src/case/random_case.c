#include "case/random_case.h"

#include "case/draft.h"

static const size_limits limits_of[] = {
    [CASE_SIZE_SMALL] = {300, 700, 20, 80, 0x1p23},
    [CASE_SIZE_MEDIUM] = {1500, 5000, 64, 320, 0x1p30},
    [CASE_SIZE_LARGE] = {6000, 20000, 160, 1100, 0x1p35},
};

static void put(void *draft, const char *key, double value) {
    draft_put_named(draft, key, value);
}

void random_case(uint64_t *state, rl_op op, case_size size, rl_problem *problem) {
    case_draft draft;
    case_drawing draw = {.most = &limits_of[size], .problem = &draft.problem, .put = put, .draft = &draft};
    draw.state = state;
    failure why;
    do {
        draft_start_op(&draft, op);
        draw.aligned = draw_one_in(&draw, 2);

        operations[op]->draw(&draw);
    } while (!draft_finish(&draft, problem, &why) ||
             operations[op]->flops(problem) / 2 > draw.most->multiply_adds);
}
