#include "check/diagnose/gate_fit.h"

#include <stdlib.h>

enum { LONGEST_TAIL = 128 };

typedef struct {
    int64_t dropped; /* from the end of both sums */
    enum { ROUNDS_LAST, ROUNDS_PRODUCTS, ROUNDS_EACH_STEP, TRUNCATES } rounding;
    float **up; /* the factors of the second product: of each wrong output, then of each neighbour */
} gate_mistake;

static bool is_wrong(const evidence *from, const specimen *one) {
    for (int i = 0; i < from->wrong.count; i++)
        if (one == &from->wrong.items[i])
            return true;
    return false;
}

static expectation linear_half(const evidence *from, const specimen *half, int64_t dropped) {
    rule by = from->by;
    by.early_roundoff = 0;
    return expect_linear(&by, from->epilogue, sums_over(half, 0, from->length - dropped), (float)from->length,
                         0, 0);
}

/* Each sum may be anywhere within its bound, so the kernel's value must lie among those of the corners. */
static bool explains(const evidence *from, const specimen *one, const void *mistake) {
    const gate_mistake *how = mistake;
    rl_act act = judged_product(from)->gate.act;
    specimen other = *one;
    other.b = how->up[is_wrong(from, one) ? one - from->wrong.items
                                          : from->wrong.count + (one - from->neighbours.items)] +
              from->length;
    expectation gate = linear_half(from, one, how->dropped), up = linear_half(from, &other, how->dropped);
    bool early = how->rounding == ROUNDS_PRODUCTS || how->rounding == ROUNDS_EACH_STEP;
    double low = INFINITY, high = -INFINITY;
    for (int corner = 0; corner < 8; corner++) {
        double x = gate.value + (corner & 1 ? gate.bound : -gate.bound),
               y = up.value + (corner & 2 ? up.bound : -up.bound);
        double curve = activate(act, early ? round_to(from->out, x) : x) +
                       (corner & 4 ? 1 : -1) * activation_bound(act, from->by.acc, x, 0);
        double value = (how->rounding == ROUNDS_EACH_STEP ? round_to(from->out, curve) : curve) *
                       (early ? round_to(from->out, y) : y);
        low = fmin(low, value);
        high = fmax(high, value);
    }
    double (*last_rounding)(rl_type, double) = how->rounding == TRUNCATES ? truncate_to : round_to;
    return one->got >= last_rounding(from->out, low) && one->got <= last_rounding(from->out, high);
}

static bool fits(const evidence *from, gate_mistake how) {
    return evidence_supports(from, explains, &how, how.dropped ? LONGEST_TAIL : 2);
}

static void try_mistakes(const evidence *from, float **up, cause *found) {
    if (fits(from, (gate_mistake){0, TRUNCATES, up}))
        blame_too(found, CAUSE_FINAL_ROUNDING, "the output is truncated, not rounded to nearest");
    if (fits(from, (gate_mistake){0, ROUNDS_PRODUCTS, up}) ||
        fits(from, (gate_mistake){0, ROUNDS_EACH_STEP, up}))
        blame_too(
            found, CAUSE_PLAIN,
            "it rounds early: the two products are rounded to the output's type before the gate joins them (a candidate may declare RL_ROUNDS_EARLY)");
    for (int dropped = 1; dropped <= LONGEST_TAIL && dropped < from->length && found->kind == CAUSE_NONE;
         dropped++)
        if (fits(from, (gate_mistake){dropped, ROUNDS_LAST, up}))
            blame(found, CAUSE_PLAIN, "the last %d of k %s dropped", dropped, dropped == 1 ? "is" : "are");
}

bool blame_gate(const evidence *from, cause *found) {
    float *up[2 * MOST_SPECIMENS] = {0};
    int count = from->wrong.count + from->neighbours.count;
    bool gathered = true;
    for (int i = 0; i < count && gathered; i++) {
        const specimen *one =
            i < from->wrong.count ? &from->wrong.items[i] : &from->neighbours.items[i - from->wrong.count];
        up[i] = gather_part(from, one->at, UP_HALF, PART_VALUE);
        gathered = up[i] != NULL;
    }
    if (gathered)
        try_mistakes(from, up, found);
    for (int i = 0; i < count; i++)
        free(up[i]);
    return found->kind != CAUSE_NONE;
}
