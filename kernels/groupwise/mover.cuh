// Which thread moves what between the tensors and shared memory.
#pragma once

#include "groupwise/walk.cuh"
#include "ptx/async_copy.cuh"

namespace rl::groupwise {

// A thread that moves the same 16 bytes of every row, between a tensor and an offset in shared memory.
class Mover {
  public:
    Mover() = default;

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

    // The last threads take the output: half of them, or all.
    PTX_DEVICE static Mover of_output(const Walk &walk, bool is_needed = true) {
        const int index =
            ptx::thread_index() - ptx::block_threads() + static_cast<int>(walk.output_row_bytes / 16);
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
template <int Taps, int Span, int Down, int Up>
class InputFetcher {
  public:
    PTX_DEVICE explicit InputFetcher(const Walk &walk) {
        PTX_UNROLL
        for (int turn = 0; turn < turns; turn++)
            movers[turn] = Mover::of_input<Taps, Down, Up>(walk, turn);
    }

    PTX_DEVICE void fetch(const Walk &walk, const Rows &rows, uint32_t stage) const {
        PTX_UNROLL
        for (const Mover &mover : movers)
            mover.fetch<Form{Taps, Span, Down, Up}.rows_in()>(rows, stage, walk.input_row_bytes);
    }

  private:
    // Enough for the narrowest tile, whose halo counts the most.
    static constexpr int turns =
        divide_up((8 + (Taps - 1) / Down) * Down * Form{Taps, Span, Down, Up}.warp_octets(), 16);

    Mover movers[turns];
};

} // namespace rl::groupwise
