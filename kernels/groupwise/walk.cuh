// A block's walk down its tile, which all passes share: which rows a step has, and where they lie.
#pragma once

#include "groupwise/tiling.cuh"
#include "ptx/memory.cuh"
#include "ptx/opaque.cuh"
#include "ptx/thread.cuh"

#include <numeric>

namespace rl::groupwise {

struct Images {
    char *data;
    Plane plane;
    int row_elements, row_bytes; // the latter of a 16-bit type

    Images(void *data, const Plane &plane, const Layer &layer)
        : data(static_cast<char *>(data)), plane(plane), row_elements(plane.width * layer.octets * 8),
          row_bytes(row_elements * 2) {}
};

// One octet of one column of one image of a set.
struct Column {
    int64_t offset; // in elements
    int image;      // past every set's images if the column is outside the tensor
};

// Consecutive rows of a set.
struct Rows {
    int first;      // counted through all images
    int images;     // from this set on
    int begin, end; // of those that exist and are wanted, from `first`

    PTX_DEVICE bool has(int row) const { return (begin <= row) & (row < end); }
    PTX_DEVICE Rows of(const Column &column) const {
        return {first, images, begin, column.image < images ? end : 0};
    }
};

struct Step {
    int first_image, in_image;
    int index; // in the block's part, and negative while it warms up
};

// The grid is (channel tiles, column tiles, parts).
struct Walk {
    Images input, output;
    Divisor octets, columns, image_slots, image_steps;
    EvenCut parts;
    int all_octets, all_images, set_images, pad_left;
    int lead, lag, warm_steps, run_slots;
    int swizzle_shift, swizzle_mask;
    uint32_t input_row_bytes, output_row_bytes, stage_bytes;

    Walk(const Geometry &g, void *input, void *output)
        : input(input, g.layer.input, g.layer), output(output, g.layer.output, g.layer),
          octets(g.tiling.octets), columns(g.tiling.columns), image_slots(g.layer.form.down * g.run_slots),
          image_steps(g.image_steps), parts(g.steps(), g.tiling.parts), all_octets(g.layer.octets),
          all_images(g.layer.images), set_images(g.tiling.images), pad_left(g.layer.pad_left), lead(g.lead),
          lag(g.lag), warm_steps(g.warm_steps), run_slots(g.run_slots),
          swizzle_shift(3 - __builtin_ctz(std::gcd(g.tiling.octets, 8))),
          swizzle_mask(std::gcd(g.tiling.octets, 8) - 1), input_row_bytes(g.input_row_bytes),
          output_row_bytes(g.output_row_bytes), stage_bytes(g.stage_bytes) {}

    // ---- Down the rows ----

    PTX_DEVICE Step first_step() const {
        const auto [set, in_image] = image_steps.divide(parts.begin(ptx::block_index().z));
        const int warm = ptx::min(in_image, warm_steps);
        return {set * set_images, in_image - warm, -warm};
    }

    PTX_DEVICE int own_steps() const { return parts.length + (ptx::block_index().z < parts.longer_parts); }

    PTX_DEVICE void advance(Step &step) const {
        step.index++;
        if (++step.in_image == image_steps.value) {
            step.in_image = 0;
            step.first_image += set_images;
        }
    }

    // The step's `Count` rows, if an image's first step begins `above` rows too high. Of the rows before the
    // block's own steps, the last `halo` are wanted.
    template <int Count>
    PTX_DEVICE Rows rows(const Images &tensor, const Step &step, int above, int halo) const {
        const int first = step.in_image * Count - above;
        return {step.first_image * tensor.plane.height + first, all_images - step.first_image,
                ptx::max(-first, -halo - step.index * Count), tensor.plane.height - first};
    }

    // ---- Along a row ----

    // In a row of shared memory. One octet of any 8 consecutive slots fills all the banks.
    PTX_DEVICE uint32_t place(int slot, int octet) const {
        return (slot * octets.value + (octet ^ (slot >> swizzle_shift & swizzle_mask))) * 16;
    }

    // Of the input that an output pixel of the tile reads under a column of the filter.
    template <int Down>
    PTX_DEVICE int input_slot(int pixel, int tap) const {
        const auto [image, column] = columns.divide(pixel);
        return image * image_slots.value + tap % Down * run_slots + column + tap / Down;
    }

    PTX_DEVICE int first_octet() const { return ptx::block_index().x * octets.value; }
    PTX_DEVICE int first_column() const { return ptx::block_index().y * columns.value; }

    PTX_DEVICE Column column_of(const Images &tensor, int image, int column, int octet, bool exists) const {
        exists &= (static_cast<uint32_t>(column) < static_cast<uint32_t>(tensor.plane.width)) &
                  (first_octet() + octet < all_octets);
        const int in_row = ((exists ? column : 0) * all_octets + first_octet() + octet) * 8;
        return {int64_t{image * tensor.plane.height} * tensor.row_elements + in_row,
                exists ? image : INT32_MAX};
    }

    PTX_DEVICE Column output_column(int pixel, int octet) const {
        const auto [image, column] = columns.divide(pixel);
        return column_of(output, image, first_column() + column, octet, true);
    }

    // ---- Through the stages ----

    PTX_DEVICE uint32_t next_stage(uint32_t stage) const {
        return stage + stage_bytes == stages * stage_bytes ? 0 : stage + stage_bytes;
    }
};

// A warp's share of the tile.
struct Share {
    int strip, octet;
    int first_input, last_input; // the octets of its group

    Share() = default;

    PTX_DEVICE Share(const Walk &walk, const Divisor &group_octets, int warp_octets) {
        const Division warp = walk.octets.divide(ptx::warp_index() * warp_octets);
        strip = warp.quotient;
        octet = warp.remainder;
        first_input = octet - group_octets.divide(octet).remainder;
        last_input = first_input + group_octets.value - 1;
    }

    PTX_DEVICE Share later_octet(int by) const {
        Share later = *this;
        later.octet += by;
        return later;
    }

    // Where a pixel of the strip finds a unit. A unit that is only padding repeats a real one.
    template <int Taps, int Span, int Down>
    PTX_DEVICE uint32_t unit_place(const Walk &walk, int pixel, int unit) const {
        const int real = ptx::min(unit, Taps * Span - 1);
        const int slot = walk.input_slot<Down>(strip * 16 + pixel, real / Span);
        const int input = Span == 1 ? octet : ptx::min(first_input + real % Span, last_input);
        return ptx::opaque(ptx::shared_base() + walk.place(slot, input));
    }
};

} // namespace rl::groupwise
