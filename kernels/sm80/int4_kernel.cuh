// The GEMM on int4 weights. A stage holds the tile's rows of A and its records, for 128 of k. Four warps side
// by side take each half of that k, and dequantise their weights straight into the registers of mma.sync.
#pragma once

#include "int4_weights/results.cuh"

namespace rl::sm80 {

constexpr int int4_threads = 256;

struct Int4Parameters {
    Matrix a;
    int k;
    int4_weights::Weights weights;
    int4_weights::Grid grid;
    int4_weights::Results results; // with a split, each part is a batch item of partial sums
};

template <int Rows, int Across>
struct Int4Tile {
    static constexpr int rows = Rows, across = Across, stages = Rows <= 32 ? 4 : 3;
    static constexpr int row_bytes = 2 * int4_weights::record_k, a_bytes = Rows * row_bytes;
    static constexpr int min_blocks = Rows * Across <= 32 ? 3 : Rows * Across <= 64 ? 2 : 1;

    // Swizzled, so that ldmatrix meets no bank conflict.
    PTX_DEVICE static uint32_t chunk_offset(int row, int chunk) {
        return row * row_bytes + 16 * (chunk ^ row % 8);
    }
};

// Rows past m are left as they are, and past the last column the last records stand in.
template <class Tile>
class Int4Loader {
  public:
    PTX_DEVICE Int4Loader(const Int4Parameters &p, const int4_weights::Work &work)
        : p(p), row(ptx::thread_index() / 16), rows(ptx::min(Tile::rows, p.a.extent - work.row)),
          k(work.first_step * int4_weights::record_k + ptx::thread_index() % 16 * 8),
          a(p.a.items.item(work.batch) + (work.row + row) * p.a.row_bytes) {
        PTX_UNROLL
        for (int i = 0; i < Tile::across; i++)
            records[i] = p.weights.record(work.batch, ptx::min(work.across + i, p.weights.across - 1),
                                          work.first_step) +
                         16 * ptx::thread_index();
    }

    PTX_DEVICE void load_next(uint32_t stage) {
        const int thread = ptx::thread_index();
        PTX_UNROLL
        for (int i = 0; i < Tile::across; i++) {
            constexpr int tail = int4_weights::record_weight_bytes;
            const uint32_t to = stage + Tile::a_bytes + i * p.weights.bytes + 16 * thread;
            ptx::copy_async<16>(to, records[i]);
            if (tail + 16 * thread < p.weights.bytes)
                ptx::copy_async<16>(to + tail, records[i] + tail);
            records[i] += p.weights.bytes;
        }
        PTX_UNROLL
        for (int down = 0; down < Tile::rows; down += 16)
            if (row + down < rows)
                ptx::copy_async_or_zero<16>(stage + Tile::chunk_offset(row, thread % 16) +
                                                down * Tile::row_bytes,
                                            a + down * p.a.row_bytes + int64_t{2} * k, k < p.k);
        k += int4_weights::record_k;
    }

  private:
    const Int4Parameters &p;
    int row, rows, k;
    const char *a, *records[Tile::across];
};

template <rl_type Type, class Tile>
PTX_DEVICE void multiply_int4_stage(float (&sums)[Tile::across][Tile::rows / 2],
                                    int4_weights::Fragments<Type> (&fragments)[Tile::across],
                                    const int4_weights::Records &records, uint32_t stage) {
    const int lane = ptx::lane_index(), half = ptx::warp_index() / 4;
    const int4_weights::LanePlace place(ptx::warp_index() % 4);
    PTX_UNROLL
    for (int i = 0; i < Tile::across; i++)
        fragments[i].load(records, stage + Tile::a_bytes + i * records.bytes, place, half);
    PTX_UNROLL
    for (int quarter = 0; quarter < 2; quarter++) {
        uint32_t weights[2][Tile::across][4];
        PTX_UNROLL
        for (int i = 0; i < 2 * Tile::across; i++)
            fragments[i / 2].dequantise(weights[i % 2][i / 2], 2 * quarter + i % 2);
        const uint32_t first = stage + Tile::chunk_offset(lane % 8, 8 * half + 4 * quarter + lane / 8);
        PTX_UNROLL
        for (int down = 0; down < Tile::rows; down += 8) {
            uint32_t a[4];
            ptx::load_matrices<4>(a, first + down * Tile::row_bytes);
            PTX_UNROLL
            for (int i = 0; i < 2 * Tile::across; i++)
                ptx::mma_m16n8k16<Type>(sums[i % Tile::across] + down / 2,
                                        weights[i / Tile::across][i % Tile::across],
                                        a + i / Tile::across * 2);
        }
    }
}

// The two halves of k meet in shared memory, one after the other.
template <class Tile>
PTX_DEVICE void finish_int4_tile(const float (&sums)[Tile::across][Tile::rows / 2], const Int4Parameters &p,
                                 int4_weights::Work work) {
    constexpr int pitch = int4_weights::sums_pitch(Tile::across), count = Tile::rows <= 16 ? 1 : 2;
    const auto in_turn = [&](int half, auto visit) {
        ptx::sync_block();
        if (ptx::warp_index() / 4 != half)
            return;
        PTX_UNROLL
        for (int i = 0; i < Tile::across; i++)
            int4_weights::for_each_pair(sums[i], ptx::shared_base() + 64 * (4 * i + ptx::warp_index() % 4),
                                        pitch, visit);
    };
    in_turn(0, [](uint32_t at, Pair pair) { ptx::store_shared(at, pair); });
    in_turn(1, [](uint32_t at, Pair pair) {
        const Pair earlier = ptx::load_shared<Pair>(at);
        ptx::store_shared(at, Pair{{earlier[0] + pair[0], earlier[1] + pair[1]}});
    });
    ptx::sync_block();
    work.batch = work.batch * p.grid.split.value + work.part;
    p.results.template finish<count>(
        work, 0, p.results.quads_of(work, Tile::rows), int4_threads, [](Runs<4, count> &runs) {
            PTX_UNROLL
            for (int i = 0; i < count; i++)
                runs.values[i] =
                    ptx::load_shared<Quad>(ptx::shared_base() + runs.row[i] * pitch + 4 * runs.column[i]);
        });
}

template <rl_type Type, class Tile>
PTX_KERNEL(int4_threads, Tile::min_blocks)
void sm80_int4(PTX_PARAMETERS(Int4Parameters) p) {
    const int4_weights::Work work = p.grid.work();
    const uint32_t stage_bytes = Tile::a_bytes + Tile::across * p.weights.bytes;
    const uint32_t first = ptx::shared_base(), last = first + (Tile::stages - 1) * stage_bytes;
    Int4Loader<Tile> loader(p, work);
    ptx::wait_for_previous_kernel();
    ptx::allow_next_kernel();
    PTX_NO_UNROLL
    for (int step = 0; step < Tile::stages - 1; step++) {
        if (step < work.steps)
            loader.load_next(first + step * stage_bytes);
        ptx::commit_copies();
    }
    float sums[Tile::across][Tile::rows / 2] = {};
    int4_weights::Fragments<Type> fragments[Tile::across];
    uint32_t reading = first, writing = last;
    ptx::mainloop_begins();
    PTX_NO_UNROLL
    for (int left = work.steps; left > 0; left--) {
        ptx::wait_copies<Tile::stages - 2>();
        ptx::sync_block();
        if (left >= Tile::stages)
            loader.load_next(writing);
        ptx::commit_copies();
        multiply_int4_stage<Type, Tile>(sums, fragments, p.weights, reading);
        writing = reading;
        reading = reading == last ? first : reading + stage_bytes;
    }
    ptx::mainloop_ends();
    finish_int4_tile<Tile>(sums, p, work);
}

} // namespace rl::sm80
