// A block's walk down its tile, which all passes share: which rows a step has, and which thread moves what.
#pragma once

#include "groupwise/tiling.cuh"
#include "ptx/async_copy.cuh"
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
    int lead, lag, warm_steps, run_slots, stages;
    int swizzle_shift, swizzle_mask;
    uint32_t input_row_bytes, output_row_bytes, stage_bytes;

    Walk(const Geometry &g, void *input, void *output)
        : input(input, g.layer.input, g.layer), output(output, g.layer.output, g.layer),
          octets(g.tiling.octets), columns(g.tiling.columns), image_slots(g.layer.form.down * g.run_slots),
          image_steps(g.image_steps), parts(g.steps(), g.tiling.parts), all_octets(g.layer.octets),
          all_images(g.layer.images), set_images(g.tiling.images), pad_left(g.layer.pad_left), lead(g.lead),
          lag(g.lag), warm_steps(g.warm_steps), run_slots(g.run_slots), stages(g.tiling.stages),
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

    // Until only the copies of so many stages fewer than all are in flight.
    template <int Fewer>
    PTX_DEVICE void wait_for_copies() const {
        if (stages == 3)
            ptx::wait_copies<3 - Fewer>();
        else if (stages == 2)
            ptx::wait_copies<2 - Fewer>();
        else
            ptx::wait_copies<5 - Fewer>();
        ptx::sync_block();
    }
};

// A thread that moves the same 16 bytes of every row, between a tensor and an offset in shared memory.
class Mover {
  public:
    // The first threads take the input, and as many of them again a `turn` later.
    template <int Taps, int Down, int Up>
    PTX_DEVICE static Mover of_input(const Walk &walk, int turn) {
        const auto [slot, octet] = walk.octets.divide(ptx::thread_index() + turn * ptx::block_threads());
        const auto [image, in_image] = walk.image_slots.divide(slot);
        const int run = Down == 2 && in_image >= walk.run_slots ? 1 : 0;
        const int in_tile = (in_image - run * walk.run_slots) * Down + run;
        const int spread = walk.first_column() * Down + in_tile - walk.pad_left;
        const bool exists = (in_tile < (walk.columns.value - 1) * Down + Taps) & (spread % Up == 0);
        return {walk.input, walk.column_of(walk.input, image, spread / Up, octet, exists),
                walk.place(slot, octet), image >= walk.set_images};
    }

    // The second half of the threads take the output.
    PTX_DEVICE static Mover of_output(const Walk &walk, bool is_needed = true) {
        const int index = ptx::thread_index() - ptx::block_threads() / 2;
        const auto [pixel, octet] = walk.octets.divide(ptx::max(index, 0));
        return {walk.output, walk.output_column(pixel, octet), walk.place(pixel, octet),
                index < 0 || !is_needed};
    }

    // What is not wanted, or outside the tensor, becomes zeros.
    template <int Count>
    PTX_DEVICE void fetch(const Rows &rows, uint32_t shared, uint32_t row_bytes) const {
        if (is_idle())
            return;
        PTX_UNROLL
        for (int i = 0; i < Count; i++)
            ptx::copy_async_or_zero<16>(shared + i * row_bytes + place, address(rows, i),
                                        rows.of(column).has(i));
    }

    template <int Count>
    PTX_DEVICE void store(const Rows &rows, uint32_t shared, uint32_t row_bytes) const {
        if (is_idle())
            return;
        using Chunk = ptx::Vector<uint32_t, 4>;
        Chunk chunks[Count];
        PTX_UNROLL
        for (int i = 0; i < Count; i++)
            chunks[i] = ptx::load_shared<Chunk>(shared + i * row_bytes + place);
        PTX_UNROLL
        for (int i = 0; i < Count; i++)
            ptx::store_global_if(rows.of(column).has(i), address(rows, i), chunks[i]);
    }

  private:
    static constexpr uint32_t nowhere = ~0U;

    PTX_DEVICE Mover(const Images &tensor, const Column &column, uint32_t place, bool is_idle)
        : top(ptx::opaque(tensor.data + column.offset * 2)), stride(tensor.row_bytes), column(column),
          place(ptx::opaque(is_idle ? nowhere : ptx::shared_base() + place)) {}

    PTX_DEVICE bool is_idle() const { return place == nowhere; }
    PTX_DEVICE char *address(const Rows &rows, int row) const {
        return top + int64_t{rows.first + row} * stride;
    }

    char *top;
    int stride;
    Column column;
    uint32_t place;
};

// Fetches the input of a step.
template <int Taps, int Down, int Up>
class InputFetcher {
  public:
    PTX_DEVICE explicit InputFetcher(const Walk &walk)
        : first(Mover::of_input<Taps, Down, Up>(walk, 0)), second(Mover::of_input<Taps, Down, Up>(walk, 1)) {}

    template <int Count>
    PTX_DEVICE void fetch(const Rows &rows, uint32_t shared, uint32_t row_bytes) const {
        first.fetch<Count>(rows, shared, row_bytes);
        if constexpr (Down == 2)
            second.fetch<Count>(rows, shared, row_bytes);
    }

  private:
    Mover first, second;
};

// A warp's share of the tile.
struct Share {
    int strip, octet;
    int first_input, last_input; // the octets of its group

    PTX_DEVICE Share(const Walk &walk, const Divisor &group_octets) {
        const Division warp = walk.octets.divide(ptx::warp_index());
        strip = warp.quotient;
        octet = warp.remainder;
        first_input = octet - group_octets.divide(octet).remainder;
        last_input = first_input + group_octets.value - 1;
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
