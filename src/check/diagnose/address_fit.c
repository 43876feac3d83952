#include "check/diagnose/address_fit.h"

#include <inttypes.h>

#include "check/diagnose/altered_formula.h"
#include "util/memory.h"

enum { MOST_STRIDES = 64, MISTAKES_TRIED = 256 };
enum { A = 1, B = 2, C = 4, D = 8 };

typedef enum {
    OTHER_STRIDE,
    SWAPPED_AXES,
    OTHER_ITEM_STRIDE,
    OTHER_ITEM,
    SHIFTED,
    OTHER_LAYOUT
} address_mistake_kind;

typedef struct {
    address_mistake_kind kind;
    int product;
    unsigned tensors;
    int axis, loop;
    /* The stride; the shift; for OTHER_ITEM the distance, or 0 for the first item; 1 for NHWC. */
    int64_t value;
} address_mistake;

typedef struct {
    formula_test test;
    const formula *right;
    int64_t strides[MOST_STRIDES]; /* the numbers that an author has at hand */
    int stride_count;
    cause *found;
} address_search;

static const tensor_access *access_of(const product *of, unsigned tensor) {
    return tensor == A ? &of->a : tensor == B ? &of->b : tensor == C ? &of->c : &of->d;
}

/* What a stride of a convolution's tensor would be with the channels last, or second. */
static int64_t stride_in_layout(const rl_named_tensor *tensor, int64_t stride, bool channels_last) {
    int64_t dense = 1;
    for (int i = tensor->rank - 1; i >= 0; i--) {
        int axis = !channels_last || i == 0 ? i : i == tensor->rank - 1 ? 1 : i + 1;
        if (tensor->sizes[axis] > 1 && tensor->strides[axis] == stride)
            return dense;
        dense *= tensor->sizes[axis];
    }
    return stride;
}

static void move_channels(const rl_named_tensor *tensor, tensor_access *access, bool channels_last) {
    int64_t *strides[3 + AXES * LOOPS] = {&access->z.stride, &access->y.stride, &access->x.stride};
    for (int i = 0; i < AXES * LOOPS; i++)
        strides[3 + i] = &access->steps[i / LOOPS][i % LOOPS].offset;
    for (size_t i = 0; i < COUNT_OF(strides); i++)
        *strides[i] = stride_in_layout(tensor, *strides[i], channels_last);
}

static void alter_access(const formula_test *test, const address_mistake *how, position at, const product *of,
                         tensor_access *access) {
    const memory_map *map = &test->maps[access->tensor];
    int64_t start = memory_map_item(map, of, access, at.item), first = memory_map_item(map, of, access, 0);
    switch (how->kind) {
    case OTHER_STRIDE:
        access->steps[how->axis][how->loop].offset = how->value;
        break;
    case SWAPPED_AXES:
        access->steps[AXIS_COLUMN][0].offset = how->value;
        access->steps[AXIS_ROW][0].offset = how->axis;
        break;
    case OTHER_ITEM_STRIDE:
        access->origin.offset += first + at.item * how->value - start;
        break;
    case OTHER_ITEM:
        move_to_item(test, of, access, at.item,
                     how->value ? (at.item + how->value + of->items) % of->items : 0);
        break;
    case SHIFTED:
        access->origin.offset += how->value;
        break;
    case OTHER_LAYOUT:
        move_channels(&map->tensor->described, access, how->value);
        break;
    }
}

static void alter(const formula_test *test, const void *mistake, position at, input_set *altered) {
    const address_mistake *how = mistake;
    product *of = &altered->computes.products[how->product];
    for (unsigned tensor = A; tensor <= D; tensor *= 2)
        if (how->tensors & tensor)
            alter_access(test, how, at, of, (tensor_access *)access_of(of, tensor));
}

static bool fits(const address_search *self, address_mistake how) {
    return (how.tensors == D ? misplacing_fits : misreading_fits)(&self->test, alter, &how, MISTAKES_TRIED);
}

static const tensor_shape *shape_of(const address_search *self, int index, unsigned tensor) {
    return &self->test.maps[access_of(&self->right->products[index], tensor)->tensor].tensor->shape;
}

static void add_stride(address_search *self, int64_t stride) {
    for (int i = 0; i < self->stride_count; i++)
        if (self->strides[i] == stride)
            return;
    if (self->stride_count < MOST_STRIDES && stride < (int64_t)1 << 31)
        self->strides[self->stride_count++] = stride;
}

static address_search search_begin(const evidence *from, cause *found) {
    address_search self = {
        .test = formula_test_begin(from), .right = &from->done->against->inputs.computes, .found = found};
    const workload *work = from->done->subject->work;
    add_stride(&self, 0);
    for (const placed_tensor *each = work->tensors; each < work->tensors + work->count; each++) {
        add_stride(&self, each->shape.rows * each->shape.columns);
        add_stride(&self, each->shape.rows * each->shape.row_stride);
        for (int axis = 0; axis < each->shape.rank; axis++) {
            add_stride(&self, each->described.sizes[axis]);
            add_stride(&self, each->described.strides[axis]);
        }
    }
    for (int axis = 0; axis < AXES; axis++)
        add_stride(&self, product_extent(&self.right->products[0], axis));
    return self;
}

static bool name_stride(const address_search *self, address_mistake how, int64_t right) {
    const tensor_shape *shape = shape_of(self, how.product, how.tensors);
    const char *loop = self->right->products[how.product].axes[how.axis].names[how.loop];
    const char *verb = how.tensors == D ? "written" : "read";
    if (how.value == 0)
        return blame(self->found, CAUSE_PLAIN, "%s is %s without its index %s: it stays at 0", shape->name,
                     verb, loop);
    if (shape->rank == 2 && right == shape->row_stride)
        return blame(self->found, CAUSE_PLAIN,
                     "a wrong leading dimension: %s is %s with %" PRId64
                     " elements between its rows, and has %" PRId64,
                     shape->name, verb, how.value, right);
    return blame(self->found, CAUSE_PLAIN,
                 "a wrong stride: %s is %s with %" PRId64 " elements for each step of %s, and has %" PRId64,
                 shape->name, verb, how.value, loop, right);
}

static bool try_strides(const address_search *self, int index, unsigned tensor) {
    const product *of = &self->right->products[index];
    for (int axis = 0; axis < AXES; axis++)
        for (int loop = 0; loop < LOOPS; loop++) {
            int64_t right = access_of(of, tensor)->steps[axis][loop].offset;
            for (int i = 0; right && of->axes[axis].sizes[loop] > 1 && i < self->stride_count; i++) {
                address_mistake how = {OTHER_STRIDE, index, tensor, axis, loop, self->strides[i]};
                if (how.value != right && (right != 1 || how.value == 0) && fits(self, how))
                    return name_stride(self, how, right);
            }
        }
    return false;
}

/* Of C or D. */
static bool try_swapped_axes(const address_search *self, int index, unsigned tensor) {
    const product *of = &self->right->products[index];
    const tensor_shape *shape = shape_of(self, index, tensor);
    const tensor_access *access = access_of(of, tensor);
    int along_rows = access->steps[AXIS_ROW][0].offset == 0;
    if (shape->rank == 1)
        return fits(self, (address_mistake){SWAPPED_AXES, index, tensor, along_rows, 0, !along_rows}) &&
               blame(self->found, CAUSE_PLAIN,
                     "the bias is added along the wrong axis: %s is indexed by %s, not by %s", shape->name,
                     of->axes[along_rows ? AXIS_ROW : AXIS_COLUMN].names[0],
                     of->axes[along_rows ? AXIS_COLUMN : AXIS_ROW].names[0]);
    const int64_t strides[] = {product_extent(of, AXIS_ROW), shape->row_stride};
    for (size_t i = 0; i < COUNT_OF(strides) && shape->rank == 2; i++)
        if (fits(self, (address_mistake){SWAPPED_AXES, index, tensor, 1, 0, strides[i]}))
            return blame(self->found, CAUSE_PLAIN, "%s is %s transposed", shape->name,
                         tensor == D ? "written" : "read");
    return false;
}

static bool try_items(const address_search *self, int index, unsigned tensors, const char *name) {
    static const char *const others[] = {"the one before", "the first", "the next"};
    const product *of = &self->right->products[index];
    const char *item = item_word(of);
    if (of->items == 1)
        return false;
    for (int i = 0; i < 3; i++) {
        int distance = (i + 1) % 3 - 1; /* 0, 1, -1 */
        if (fits(self, (address_mistake){OTHER_ITEM, index, tensors, .value = distance}))
            return blame(self->found, CAUSE_PLAIN, "the wrong %s: %s %s %s", item, name,
                         tensors == D ? "goes to" : "comes from", others[distance + 1]);
    }
    for (int i = 1; i < self->stride_count && !(tensors & (tensors - 1)); i++)
        if (fits(self, (address_mistake){OTHER_ITEM_STRIDE, index, tensors, .value = self->strides[i]}))
            return blame(self->found, CAUSE_PLAIN,
                         "a wrong stride between %ss: %s advances by %" PRId64 " elements for each", item,
                         name, self->strides[i]);
    return false;
}

static bool try_shifts(const address_search *self, int index, unsigned tensor) {
    const tensor_shape *shape = shape_of(self, index, tensor);
    const int64_t shifts[] = {1, -1, -shape->offset};
    for (size_t i = 0; i < COUNT_OF(shifts); i++)
        if (shifts[i] && fits(self, (address_mistake){SHIFTED, index, tensor, .value = shifts[i]}))
            return blame(self->found, CAUSE_PLAIN, "every address in %s is off by %" PRId64 " elements%s",
                         shape->name, shifts[i],
                         shifts[i] == -shape->offset ? ", as if its pointer were aligned" : "");
    return false;
}

static bool try_other_layout(const address_search *self, int index, unsigned tensor) {
    const tensor_shape *shape = shape_of(self, index, tensor);
    bool channels_last = shape->order[1] == 1;
    return shape->rank >= 4 && self->right->products[index].items == 1 &&
           fits(self, (address_mistake){OTHER_LAYOUT, index, tensor, .value = channels_last}) &&
           blame(self->found, CAUSE_PLAIN, "%s is %s as if its layout were %s", shape->name,
                 tensor == D ? "written" : "read", channels_last ? "NHWC" : "NCHW");
}

static bool try_tensor(const address_search *self, int index, unsigned tensor) {
    return (tensor >= C && try_swapped_axes(self, index, tensor)) || try_other_layout(self, index, tensor) ||
           try_items(self, index, tensor, shape_of(self, index, tensor)->name) ||
           try_strides(self, index, tensor) || try_shifts(self, index, tensor);
}

static void alter_as_listed(const formula_test *test, const void *mistake, position at, input_set *altered) {
    (void)at;
    operation_of(&test->from->done->against->inputs.problem)
        ->mistake(*(const int *)mistake, &altered->computes);
}

static bool try_listed(const address_search *self) {
    const operation *op = operation_of(&self->test.from->done->against->inputs.problem);
    for (int index = 0;; index++) {
        formula unused = *self->right;
        const char *name = op->mistake(index, &unused);
        if (!name)
            return self->found->kind != CAUSE_NONE;
        if (misreading_fits(&self->test, alter_as_listed, &index, 16))
            blame_too(self->found, CAUSE_PLAIN, "%s", name);
    }
}

static bool try_inputs(const address_search *self) {
    for (int index = 0; index < self->right->count; index++) {
        bool adds = self->right->products[index].epilogue.beta != 0;
        if ((index == 0 && try_tensor(self, index, A)) || try_tensor(self, index, B) ||
            (adds && try_tensor(self, index, C)))
            return true;
    }
    return try_items(self, 0, A | B, "each operand") || try_items(self, 0, A | B | C, "each input");
}

bool blame_input_addresses(const evidence *from, cause *found) {
    address_search self = search_begin(from, found);
    bool blamed = try_listed(&self) || try_inputs(&self);
    formula_test_end(&self.test);
    return blamed;
}

bool blame_result_addresses(const evidence *from, cause *found) {
    address_search self = search_begin(from, found);
    bool blamed = try_tensor(&self, self.right->count - 1, D);
    formula_test_end(&self.test);
    return blamed;
}
