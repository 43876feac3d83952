// The kernel for groups that differ in k: the GEMM's block, with a group for each batch item.
//
// Both operands have k outermost. A group's steps are laid out to end where it does, so only its first can be
// partial. The operands' maps reach a row by two coordinates, the group's beginning and a distance from it. A
// negative distance lies outside the tensor, so TMA pads that step with zeros, and reads nothing of another
// group.
#pragma once

#include "sm90/epilogue/row_major.cuh"
#include "sm90/gemm/block.cuh"

namespace rl::sm90 {

struct RaggedKParameters : GemmParameters {
    const int32_t *offsets;
};

// For a loader, an item's `batch` is the row at which its group begins.
template <class Tile, bool ForLoader>
class RaggedKQueue {
  public:
    PTX_DEVICE explicit RaggedKQueue(const RaggedKParameters &p) : tiles(p.schedule), offsets(p.offsets) {}

    PTX_DEVICE bool next(Work &work) {
        if (!tiles.next(work))
            return false;
        const int begin = ptx::load_read_only<int32_t>(offsets + work.batch);
        const int size = ptx::load_read_only<int32_t>(offsets + work.batch + 1) - begin;
        work.k_end = ptx::max((size + step_k - 1) / step_k, 1);
        work.padding = work.k_end * step_k - size;
        if constexpr (ForLoader)
            work.batch = begin;
        else
            work.k_end = ptx::shuffle(work.k_end, 0); // keeps the mainloop in uniform registers
        return true;
    }

    PTX_DEVICE void first(Work &work) { next(work); }
    PTX_DEVICE bool next_unplaced(Work &work) { return next(work); }
    PTX_DEVICE static void place(Work &) {}
    PTX_DEVICE bool is_drained() const { return tiles.is_drained(); }

  private:
    WorkQueue<Tile, false> tiles;
    const int32_t *offsets;
};

template <class Tile, unsigned Forms, class Epilogue>
struct RaggedKBlock : GemmBlock<Tile, Forms, Epilogue> {
    using Plain = GemmBlock<Tile, Forms, Epilogue>;

    const RaggedKParameters &p;

    PTX_DEVICE RaggedKBlock(const RaggedKParameters &p, uint32_t shared, int warp)
        : Plain(p, shared, warp), p(p) {}

    template <class Start>
    PTX_DEVICE void produce(int producer, Start start) const {
        Plain::load(producer, start, RaggedKQueue<Tile, true>(p));
    }

    PTX_DEVICE void consume() const {
        using Queue = RaggedKQueue<Tile, false>;
        const Seat seat = take_seat<Tile>(this->shared, this->warp);
        Consumer<Tile, Forms, Epilogue, Queue>(p, this->ring(), seat, Queue(p), Epilogue(p.output, seat))
            .run();
    }
};

// Both operands are transposed.
constexpr unsigned ragged_k_forms = 0x88;

template <class Tile, unsigned Forms, int Type>
PTX_KERNEL(Tile::threads, 1)
void sm90_ragged_k(PTX_PARAMETERS(RaggedKParameters) p) {
    run_block<RaggedKBlock<Tile, Forms & ragged_k_forms, RowMajorEpilogue<Tile, Type, false>>>(p);
}

} // namespace rl::sm90
