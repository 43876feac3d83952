#include "ops/conv_mistakes.h"

#include "util/memory.h"

static bool is_tap(const char *loop_name) {
    return loop_name && (*loop_name == 'r' || *loop_name == 's' || *loop_name == 't');
}

static void reverse_taps(const product *of, tensor_access *sliding) {
    for (int along = 0; along < AXES; along++)
        for (int i = 0; i < LOOPS; i++) {
            if (!is_tap(of->axes[along].names[i]))
                continue;
            place *step = &sliding->steps[along][i];
            sliding->origin.z += step->z * (of->axes[along].sizes[i] - 1);
            sliding->origin.y += step->y * (of->axes[along].sizes[i] - 1);
            sliding->origin.x += step->x * (of->axes[along].sizes[i] - 1);
            *step = (place){.z = -step->z, .y = -step->y, .x = -step->x};
        }
}

typedef enum { SET_TO_ONE, SWAP_DIRECTIONS } step_change;

/* The steps of the taps are the dilation, and the window's other steps the stride. */
static void change_steps(const product *of, tensor_access *sliding, bool of_taps, step_change change) {
    int64_t unused = 0, *y = &unused, *x = &unused;
    for (int along = 0; along < AXES; along++)
        for (int i = 0; i < LOOPS; i++) {
            place *step = &sliding->steps[along][i];

            y = step->y && is_tap(of->axes[along].names[i]) == of_taps ? &step->y : y;
            x = step->x && is_tap(of->axes[along].names[i]) == of_taps ? &step->x : x;
        }
    int64_t old_y = *y, one = old_y < 0 ? -1 : 1;
    *y = change == SWAP_DIRECTIONS ? *x : one;
    *x = change == SWAP_DIRECTIONS ? old_y : one;
}

static bool has_depth(const product *of) {
    return of->axes[AXIS_SUM].names[LOOPS - 1] != NULL;
}

static void set_depth_steps_to_one(const product *of, tensor_access *sliding, bool of_taps) {
    for (int along = 0; along < AXES; along++)
        for (int i = 0; i < LOOPS; i++) {
            int64_t *step = &sliding->steps[along][i].z;
            if (*step && is_tap(of->axes[along].names[i]) == of_taps)
                *step = *step < 0 ? -1 : 1;
        }
}

static const char *depth_mistake(int index, const product *of, tensor_access *sliding) {
    switch (index) {
    case 0:
    case 1:
        sliding->origin.z += index ? -1 : 1;
        return "the window is shifted by one along d: a wrong padding or stride phase";
    case 2:
        sliding->origin.z = 0;
        return "the padding along d is ignored";
    case 3:
        set_depth_steps_to_one(of, sliding, true);
        return "the dilation along d is ignored";
    case 4:
        set_depth_steps_to_one(of, sliding, false);
        sliding->z.divisor = 1;
        return "the stride along d is ignored";
    default:
        return NULL;
    }
}

static const char *window_mistake(int index, const product *of, tensor_access *sliding) {
    switch (index) {
    case 0:
        reverse_taps(of, sliding);
        return "the filter is flipped: this is a convolution, and the case asks for a cross-correlation";
    case 1:
        change_steps(of, sliding, true, SET_TO_ONE);
        set_depth_steps_to_one(of, sliding, true);
        return "the dilation is ignored";
    case 2:
        change_steps(of, sliding, true, SWAP_DIRECTIONS);
        return "the dilations along h and w are swapped";
    case 3:
        change_steps(of, sliding, false, SET_TO_ONE);
        set_depth_steps_to_one(of, sliding, false);
        sliding->z.divisor = sliding->y.divisor = sliding->x.divisor = 1;
        return "the stride is ignored";
    case 4: {
        int64_t divisor = sliding->y.divisor;
        change_steps(of, sliding, false, SWAP_DIRECTIONS);
        sliding->y.divisor = sliding->x.divisor;
        sliding->x.divisor = divisor;
        return "the strides along h and w are swapped";
    }
    case 5:
        sliding->origin = (place){0};
        return "the padding is ignored";
    case 6:
        sliding->origin = (place){.z = sliding->origin.z, .y = sliding->origin.x, .x = sliding->origin.y};
        return "the paddings along h and w are swapped";
    default:
        return has_depth(of) ? depth_mistake(index - 7, of, sliding) : NULL;
    }
}

static bool is_strided(const product *of, const tensor_access *sliding) {
    bool strided = sliding->y.divisor > 1 || sliding->x.divisor > 1;
    for (int along = 0; along < AXES; along++)
        for (int i = 0; i < LOOPS; i++)
            strided |= !is_tap(of->axes[along].names[i]) &&
                       (sliding->steps[along][i].y > 1 || sliding->steps[along][i].x > 1);
    return strided;
}

const char *conv_mistake(int index, formula *altered) {
    static const int shifts[][2] = {{1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, 1}, {-1, -1}};
    static const char *const names[] = {"the padding is off by one along h",
                                        "the padding is off by one along w", "the padding is off by one"};
    static const char *const strided_names[] = {
        "the window is shifted by one along h: a wrong padding or stride phase",
        "the window is shifted by one along w: a wrong padding or stride phase",
        "the window is shifted by one: a wrong padding or stride phase"};
    enum { SHIFTS = COUNT_OF(shifts) };
    product *only = &altered->products[0];
    tensor_access *sliding = only->a.windowed ? &only->a : &only->b;
    if (index >= SHIFTS)
        return window_mistake(index - SHIFTS, only, sliding);
    sliding->origin.y += shifts[index][0];
    sliding->origin.x += shifts[index][1];
    return (is_strided(only, sliding) ? strided_names : names)[index / 2];
}
