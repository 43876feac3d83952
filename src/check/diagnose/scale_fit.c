#include "check/diagnose/scale_fit.h"

#include <inttypes.h>

#include "check/diagnose/altered_formula.h"

enum { MISTAKES_TRIED = 64 };

/* How the kernel finds the scales of A and of B. */
typedef struct {
    scale_access of[2];
    bool from_first_item[2];
} scale_reading;

typedef struct {
    formula_test test;
    scale_reading right;
    int side;
    axis_kind outer;
    const tensor_shape *shape;
    cause *found;
} scale_search;

static void alter(const formula_test *test, const void *mistake, position at, input_set *altered) {
    const scale_reading *how = mistake;
    product *of = &altered->computes.products[0];
    of->a.scale = how->of[0];
    of->b.scale = how->of[1];
    if (how->from_first_item[0])
        move_scales_to_item(test, of, &of->a, at.item, 0);
    if (how->from_first_item[1])
        move_scales_to_item(test, of, &of->b, b_item_of(test, at), 0);
}

static bool reading_fits(const scale_search *self, const scale_reading *how) {
    return misreading_fits(&self->test, alter, how, MISTAKES_TRIED);
}

static bool fits(const scale_search *self, scale_access access) {
    scale_reading how = self->right;
    how.of[self->side] = access;
    return reading_fits(self, &how);
}

static const char *axis_word(axis_kind axis) {
    return axis == AXIS_ROW ? "m" : axis == AXIS_COLUMN ? "n" : "k";
}

/* Blocks that cover the whole axis are the same as no step at all, which is tried first. */
static void try_axis(const scale_search *self, axis_kind axis) {
    scale_access how = self->right.of[self->side];
    int64_t right = how.axes[axis].block, extent = product_extent(judged_product(self->test.from), axis);
    how.axes[axis].step = 0;
    if (fits(self, how)) {
        blame_too(self->found, CAUSE_PLAIN, "%s does not advance along %s: its first value serves throughout",
                  self->shape->name, axis_word(axis));
        return;
    }
    how = self->right.of[self->side];
    for (how.axes[axis].block = 1; how.axes[axis].block < smaller(extent, 1024); how.axes[axis].block *= 2)
        if (how.axes[axis].block != right && fits(self, how))
            blame_too(self->found, CAUSE_PLAIN,
                      "a wrong block size: %s is read as one for every %" PRId64
                      " along %s, and has one for every %" PRId64,
                      self->shape->name, how.axes[axis].block, axis_word(axis), smaller(right, extent));
    int64_t step = self->right.of[self->side].axes[axis].step;
    for (int64_t held = 2; right > 1 && held * right < extent; held *= 2) {
        how.axes[axis].block = held * right;
        how.axes[axis].step = held * step;
        if (fits(self, how))
            blame_too(self->found, CAUSE_PLAIN,
                      "%s is loaded only once for every %" PRId64 " along %s, and changes every %" PRId64,
                      self->shape->name, held * right, axis_word(axis), right);
    }
}

static void try_strides(const scale_search *self) {
    const tensor_shape *shape = self->shape;
    const axis_kind axes[] = {self->side ? AXIS_SUM : AXIS_ROW, self->side ? AXIS_COLUMN : AXIS_SUM};
    axis_kind across = axes[shape->order[0]], along = axes[shape->order[1]];
    scale_access how = self->right.of[self->side];
    how.axes[across].step = shape->columns;
    if (shape->row_stride != shape->columns && fits(self, how))
        blame_too(self->found, CAUSE_PLAIN,
                  "%s is read without its padding: its rows are %" PRId64 " apart, not %" PRId64, shape->name,
                  shape->row_stride, shape->columns);
    how.axes[across].step = 1;
    how.axes[along].step = shape->rows;
    if (shape->rows > 1 && shape->columns > 1 && fits(self, how))
        blame_too(self->found, CAUSE_PLAIN, "%s is read transposed: it is stored with %s adjacent",
                  shape->name, axis_word(along));
}

/* A scale that follows the other axis of the result, which no access can express. */
static void alter_to_other_axis(const formula_test *test, const void *search, position at,
                                input_set *altered) {
    const scale_search *self = search;
    product *of = &altered->computes.products[0];
    (self->side ? &of->b : &of->a)->scale.axes[self->outer].first +=
        self->side ? at.row - at.column : at.column - at.row;
    (void)test;
}

static void try_side(scale_search *self) {
    scale_reading first = self->right;
    first.from_first_item[self->side] = true;
    /* Codes without their scales would lose their zero point too. */
    if (self->shape->type == RL_F32 && fits(self, (scale_access){0})) {
        blame_too(self->found, CAUSE_PLAIN, "%s is ignored", self->shape->name);
        return;
    }
    if (self->shape->items > 1 && reading_fits(self, &first))
        blame_too(self->found, CAUSE_PLAIN, "%s always comes from the first %s", self->shape->name,
                  item_word(judged_product(self->test.from)));
    if (misreading_fits(&self->test, alter_to_other_axis, self, MISTAKES_TRIED))
        blame_too(self->found, CAUSE_PLAIN, "%s is indexed by the %s, not by the %s", self->shape->name,
                  self->side ? "row" : "column", self->side ? "column" : "row");
    try_axis(self, self->outer);
    try_axis(self, AXIS_SUM);
    try_strides(self);
}

bool blame_scales(const evidence *from, cause *found) {
    const product *of = judged_product(from);
    if (!of->b.scale.tensor || has_few_scales(from))
        return false;
    scale_search self = {
        .test = formula_test_begin(from), .right = {{of->a.scale, of->b.scale}}, .found = found};
    scale_reading first = {{of->a.scale, of->b.scale}, {true, true}};
    for (self.side = 0; self.side < 2; self.side++) {
        self.outer = self.side ? AXIS_COLUMN : AXIS_ROW;
        self.shape = &from->done->subject->work->tensors[self.right.of[self.side].tensor].shape;
        if (self.right.of[self.side].tensor)
            try_side(&self);
    }
    if (found->kind == CAUSE_NONE && of->a.scale.tensor && reading_fits(&self, &(scale_reading){0}))
        blame(found, CAUSE_PLAIN, "A_scale and B_scale are both ignored");
    if (found->kind == CAUSE_NONE && of->items > 1 && reading_fits(&self, &first))
        blame(found, CAUSE_PLAIN, "the scales always come from the first %s", item_word(of));
    formula_test_end(&self.test);
    return found->kind != CAUSE_NONE;
}
