// Ampere's mainloop: a ring of cp.async stages, ldmatrix one step ahead, mma.sync m16n8k16.
#pragma once

#include "warp/epilogue.cuh"
#include "warp/warp_tile.cuh"

namespace rl::sm80 {

using namespace warp;

// Sums with an end_tile() hear of the end of each tile of k.
template <class Sums, class = void>
constexpr bool counts_tiles = false;
template <class Sums>
constexpr bool counts_tiles<Sums, decltype(std::declval<Sums &>().end_tile())> = true;

// The Tile counts k in units of 16 bits. Operands of another width must have k contiguous.
template <class Tile_, class Sums_, class LoaderA_, class LoaderB_>
class Mainloop {
  public:
    using Tile = Tile_;
    using LoaderA = LoaderA_;
    using LoaderB = LoaderB_;
    using Sums = Sums_;
    using Epilogue = WarpEpilogue<Sums>;
    using PlacesA = ChunkPlaces<typename LoaderA::Chunks>;
    using PlacesB = ChunkPlaces<typename LoaderB::Chunks>;

    static constexpr rl_instruction instruction = RL_INSTRUCTION_MMA_M16N8K16;
    static constexpr bool starts_early = true;
    static constexpr uint32_t stage_bytes = PlacesA::tile_bytes + PlacesB::tile_bytes;

    // Starts the copies into all stages but the last, which an epilogue may go on using until `finish`.
    PTX_DEVICE static void start(LoaderA &a, LoaderB &b, int iterations, uint32_t shared) {
        Mainloop loop(a, b, shared);
        ptx::mainloop_begins();
        PTX_NO_UNROLL
        for (int stage = 0; stage < stages - 1; stage++) {
            loop.filling = stage * stage_bytes;
            if (stage < iterations)
                loop.copy_chunks(0, chunks);
            loop.commit_stage();
        }
        ptx::mainloop_ends();
    }

    // Touches only the first min(iterations, stages) stages, unless k is sliced. The first slice has the
    // result.
    PTX_DEVICE static void finish(Sums &sums, LoaderA &a, LoaderB &b, int iterations, uint32_t shared) {
        Mainloop loop(a, b, shared);
        ptx::mainloop_begins();
        loop.await_stage();
        loop.load_fragments(0);
        int left = iterations;
        PTX_NO_UNROLL
        do
            loop.iterate(sums, left);
        while (--left > 0);
        ptx::mainloop_ends();
        ptx::sync_block();
        if constexpr (Tile::warps_k > 1)
            add_slices(sums, shared);
    }

  private:
    static constexpr int steps = Tile::warp_k / 16, stages = Tile::stages;
    static constexpr int a_chunks = LoaderA::Chunks::count, chunks = a_chunks + LoaderB::Chunks::count;
    static_assert(Tile::warp_k % 32 == 0,
                  "fragments alternate between two buffers, so a warp's k is a multiple of 32");
    static_assert(stages >= 2, "the ring needs one stage to read and one to fill");

    LoaderA &a;
    LoaderB &b;
    uint32_t shared, reading = 0, filling = (stages - 1) * stage_bytes; // the last two are offsets of stages
    PlacesA a_places;
    PlacesB b_places;
    FragmentReader<typename LoaderA::Chunks, Tile::warp_m, 16, Side::a> a_reader{Tile::warp_row(),
                                                                                 k_origin()};
    FragmentReader<typename LoaderB::Chunks, Tile::warp_n, 16, Side::b> b_reader{Tile::warp_column(),
                                                                                 k_origin()};
    typename Sums::A a_fragments[2];
    typename Sums::B b_fragments[2];

    PTX_DEVICE Mainloop(LoaderA &a, LoaderB &b, uint32_t shared) : a(a), b(b), shared(shared) {}

    PTX_DEVICE static int k_origin() { return Tile::warp_slice() * Tile::warp_k; }

    PTX_DEVICE static void add_slices(Sums &sums, uint32_t shared) {
        static_assert((Tile::warps - Tile::slice_warps) * Sums::bytes <= stages * stage_bytes,
                      "the slices' sums must fit in the ring");
        if (Tile::warp_slice() > 0)
            sums.send(shared + (ptx::warp_index() - Tile::slice_warps) * Sums::bytes);
        ptx::sync_block();
        if (Tile::warp_slice() == 0) {
            PTX_NO_UNROLL
            for (int slice = 0; slice < Tile::warps_k - 1; slice++)
                sums.receive_and_add(shared + (slice * Tile::slice_warps + ptx::warp_index()) * Sums::bytes);
        }
        ptx::sync_block();
    }

    PTX_DEVICE void copy_chunks(int begin, int end) {
        PTX_UNROLL
        for (int i = 0; i < chunks; i++) { // constant bounds, or nvcc may leave a loop in the mainloop
            if (i < begin || i >= end)
                continue;
            if (i < a_chunks)
                a.copy_async(i, shared + filling + a_places[i]);
            else
                b.copy_async(i - a_chunks, shared + filling + PlacesA::tile_bytes + b_places[i - a_chunks]);
        }
    }

    PTX_DEVICE void commit_stage() {
        ptx::commit_copies();
        a.advance();
        b.advance();
    }

    PTX_DEVICE void load_fragments(int step) {
        a_reader.load(a_fragments[step % 2], shared + reading, step);
        b_reader.load(b_fragments[step % 2], shared + reading + PlacesA::tile_bytes, step);
    }

    PTX_DEVICE void await_stage() {
        ptx::wait_copies<stages - 2>();
        ptx::sync_block();
    }

    // The copies are spread over all steps but the last, whose fragments are already in registers: so the
    // barrier comes before it, and its instructions hide the first loads from the next stage.
    PTX_DEVICE void iterate(Sums &sums, int left) {
        PTX_UNROLL
        for (int step = 0; step < steps - 1; step++) {
            load_fragments(step + 1);
            if (left >= stages)
                copy_chunks(step * chunks / (steps - 1), (step + 1) * chunks / (steps - 1));
            sums.multiply(a_fragments[step % 2], b_fragments[step % 2]);
        }
        commit_stage();
        await_stage();
        filling = reading;
        if (left > 1)
            reading = reading == (stages - 1) * stage_bytes ? 0 : reading + stage_bytes;
        load_fragments(0);
        sums.multiply(a_fragments[1], b_fragments[1]);
        if constexpr (counts_tiles<Sums>)
            sums.end_tile();
    }
};

template <rl_type Operands, rl_type Accumulator>
struct Mainloops {
    static constexpr int element_bytes = 2;
    template <class T, class LoaderA, class LoaderB>
    using Loop =
        Mainloop<T, Accumulators<Mma<Operands, Accumulator, 16>, T::warp_m, T::warp_n>, LoaderA, LoaderB>;
};

} // namespace rl::sm80
