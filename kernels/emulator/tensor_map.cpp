#include "emulator/tensor_map.h"

#include "emulator/machine.h"

#include <algorithm>
#include <cstring>

namespace emulator {

namespace {

constexpr int most_dimensions = 5;
constexpr uint32_t encoded_mark = 0x70616d74;

struct Map {
    uint32_t mark;
    uint8_t rank, element_bytes, swizzle_span;
    uintptr_t base;
    int64_t sizes[most_dimensions];
    uint64_t strides[most_dimensions];
    uint16_t box[most_dimensions];
    bool im2col, rounds_to_tf32;
    int8_t lower[3], upper[3], steps[3];
};
static_assert(sizeof(Map) <= sizeof(ptx::TensorMap), "a tensor map must hold it");

uint32_t span_of(ptx::Swizzle swizzle) {
    return 16U << static_cast<int>(swizzle);
}

// The rules of cuTensorMapEncodeTiled, which does not say which of them is broken.
const char *broken_rule(const ptx::TensorShape &shape) {
    if (shape.rank < 1 || shape.rank > most_dimensions)
        return "the rank must be 1 to 5";
    if (shape.element_bytes != 1 && shape.element_bytes != 2 && shape.element_bytes != 4)
        return "elements must have 1, 2 or 4 bytes";
    if (shape.rounds_to_tf32 && shape.element_bytes != 4)
        return "only elements of 4 bytes can be rounded to tf32";
    if (reinterpret_cast<uintptr_t>(shape.base) % 16 != 0)
        return "the base must be a multiple of 16";
    for (int i = 0; i < shape.rank; i++) {
        if (shape.sizes[i] < 1 || shape.sizes[i] > uint64_t{1} << 32)
            return "sizes must be 1 to 2^32";
        if (i > 0 && (shape.strides[i] % 16 != 0 || shape.strides[i] >= uint64_t{1} << 40))
            return "strides must be multiples of 16 below 2^40";
        if (shape.box[i] < 1 || shape.box[i] > 256)
            return "the sides of a box must be 1 to 256";
    }
    const uint32_t row_bytes = shape.box[0] * shape.element_bytes;
    if (row_bytes % 16 != 0)
        return "a row of a box must span a multiple of 16 bytes";
    if (shape.swizzle != ptx::Swizzle::none && row_bytes > span_of(shape.swizzle))
        return "a row of a box must not be wider than its swizzle";
    if (shape.swizzle != ptx::Swizzle::none && row_bytes < span_of(shape.swizzle))
        return "the emulator does not model rows that are narrower than their swizzle";
    return nullptr;
}

Map decode(const Box &box, Site site) {
    Map map;
    memcpy(&map, box.map, sizeof map);
    if (map.mark != encoded_mark)
        fail(site, "the tensor map has not been encoded");
    if (map.im2col != box.im2col)
        fail(site, "an im2col map and an im2col load only go with each other");
    if (map.rank != box.rank)
        fail(site, "a box with %d coordinates, in a tensor map of rank %d", box.rank, map.rank);
    if (int64_t{box.at[0]} * map.element_bytes % 16 != 0)
        fail(site, "misaligned: a box starts at element %d of its row, which is no multiple of 16 bytes",
             box.at[0]);
    return map;
}

// Adds what lies inside the tensor of the row that starts at `at`.
void add_row(BoxLayout &layout, const Map &map, const int64_t *at) {
    const int64_t first = std::max<int64_t>(at[0], 0);
    const int64_t end = std::min(at[0] + map.box[0], map.sizes[0]);
    uintptr_t address = map.base + first * map.element_bytes;
    bool inside = first < end;
    for (int i = 1; i < map.rank; i++) {
        inside = inside && at[i] >= 0 && at[i] < map.sizes[i];
        address += at[i] * map.strides[i];
    }
    if (inside)
        layout.rows.push_back({reinterpret_cast<char *>(address),
                               static_cast<uint32_t>(layout.bytes + (first - at[0]) * map.element_bytes),
                               static_cast<uint32_t>((end - first) * map.element_bytes)});
    layout.bytes += map.box[0] * map.element_bytes;
}

void add_tile_rows(BoxLayout &layout, const Map &map, const Box &box) {
    int64_t at[most_dimensions];
    std::copy_n(box.at, most_dimensions, at);
    for (;;) {
        add_row(layout, map, at);
        int i = 1;
        for (; i < map.rank && ++at[i] == int64_t{box.at[i]} + map.box[i]; i++)
            at[i] = box.at[i];
        if (i == map.rank)
            return;
    }
}

// The corners of all axes share 16 bits.
int corner_limit(int rank) {
    return rank == 4 ? 128 : 16;
}

void add_pixel_rows(BoxLayout &layout, const Map &map, const Box &box, Site site) {
    const auto past_end = [&](int axis, int64_t at) { return at >= map.sizes[axis + 1] + map.upper[axis]; };
    const int axes = map.rank - 2, shifts[4] = {box.tap.x, box.tap.y, axes == 3 ? box.tap.z : 0};
    int64_t pixel[4] = {box.at[1], box.at[2], box.at[3], box.at[4]};
    for (int axis = 0; axis < axes; axis++) {
        if (pixel[axis] < map.lower[axis] || past_end(axis, pixel[axis]))
            fail(site, "an im2col load starts outside the corners of its map");
        if (shifts[axis] >= 2 * corner_limit(map.rank))
            fail(site, "the tap of an im2col load must be 0 to %d", 2 * corner_limit(map.rank) - 1);
    }
    for (int row = 0; row < map.box[1]; row++) {
        int64_t at[most_dimensions] = {box.at[0]};
        for (int axis = 0; axis <= axes; axis++)
            at[axis + 1] = pixel[axis] + shifts[axis];
        add_row(layout, map, at);
        int axis = 0;
        for (; axis < axes && past_end(axis, pixel[axis] += map.steps[axis]); axis++)
            pixel[axis] = map.lower[axis];
        pixel[axes] += axis == axes;
    }
}

const char *broken_rule(const ptx::TensorShape &shape, const ptx::PixelWalk &walk) {
    if (shape.rank != 4 && shape.rank != 5)
        return "the emulator models ranks 4 and 5 only";
    for (int axis = 0; axis < shape.rank - 2; axis++) {
        const auto [least, most] = std::minmax(walk.lower[axis], walk.upper[axis]);
        if (least < -corner_limit(shape.rank) || most >= corner_limit(shape.rank))
            return "corners must be -128 to 127, or -16 to 15 at rank 5";
        if (static_cast<int64_t>(shape.sizes[axis + 1]) + walk.upper[axis] <= walk.lower[axis])
            return "the corners must enclose a pixel";
        if (walk.steps[axis] < 1 || walk.steps[axis] > 8)
            return "steps must be 1 to 8";
    }
    return nullptr;
}

} // namespace

int encode_tensor_map(rl_call *call, ptx::TensorMap *encoded, const ptx::TensorShape &shape) {
    if (const char *rule = broken_rule(shape))
        return rl_fail(call, "encoding a tensor map: %s", rule);
    Map map = {};
    map.mark = encoded_mark;
    map.rank = shape.rank;
    map.element_bytes = shape.element_bytes;
    map.rounds_to_tf32 = shape.rounds_to_tf32;
    map.swizzle_span = span_of(shape.swizzle);
    map.base = reinterpret_cast<uintptr_t>(shape.base);
    size_t box_bytes = shape.element_bytes;
    for (int i = 0; i < shape.rank; i++) {
        map.sizes[i] = static_cast<int64_t>(shape.sizes[i]);
        map.strides[i] = shape.strides[i];
        map.box[i] = shape.box[i];
        box_bytes *= shape.box[i];
    }
    if (box_bytes > call->device->shared_bytes_per_sm)
        return rl_fail(call, "encoding a tensor map: a box of %zu bytes exceeds shared memory", box_bytes);
    *encoded = {};
    memcpy(encoded, &map, sizeof map);
    return 0;
}

int encode_im2col_map(rl_call *call, ptx::TensorMap *encoded, const ptx::TensorShape &shape,
                      const ptx::PixelWalk &walk) {
    if (const char *rule = broken_rule(shape, walk))
        return rl_fail(call, "encoding an im2col map: %s", rule);
    ptx::TensorShape pixels = shape;
    pixels.box[2] = pixels.box[3] = pixels.box[4] = 1;
    if (encode_tensor_map(call, encoded, pixels) != 0)
        return -1;
    Map map;
    memcpy(&map, encoded, sizeof map);
    map.im2col = true;
    std::copy_n(walk.lower, 3, map.lower);
    std::copy_n(walk.upper, 3, map.upper);
    std::copy_n(walk.steps, 3, map.steps);
    memcpy(encoded, &map, sizeof map);
    return 0;
}

const BoxLayout &lay_out(const Box &box, Direction direction, Site site) {
    const Map map = decode(box, site);
    if (direction == Direction::write && *std::min_element(box.at, box.at + box.rank) < 0)
        fail(site, "a box is stored at a negative coordinate");
    static BoxLayout layout;
    layout.bytes = 0;
    layout.swizzle_span = map.swizzle_span;
    layout.rounds_to_tf32 = map.rounds_to_tf32;
    layout.rows.clear();
    if (map.im2col)
        add_pixel_rows(layout, map, box, site);
    else
        add_tile_rows(layout, map, box);
    for (const BoxRow &row : layout.rows)
        check_global(row.global, row.bytes, 16, direction, site);
    return layout;
}

} // namespace emulator
