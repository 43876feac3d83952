// The second kernel of Reduction::global: adds up the slices of every tile in a fixed order, and finishes
// them.
#pragma once

#include "sm90/epilogue/output.cuh"

#include <type_traits>

namespace rl::sm90 {

constexpr int reduce_threads = 256;
constexpr int reduce_loads = 8; // that a thread has in flight

// A block takes reduce_threads >> sharers_log2 consecutive quads of a tile, at least 8. With many slices,
// that many threads share each quad, so that all loads fly at once.
struct ReduceShape {
    Schedule schedule;
    const Quad *partials;
    int tile_m, tile_n, tile_quads;
    int sharers_log2;
    Divisor tile_blocks, groups, fragments;
};

template <class Result>
struct ReduceParameters {
    ReduceShape shape;
    Result output;
};

// Where a quad of partial sums lies in its tile.
PTX_DEVICE void locate_quad(const ReduceShape &shape, int quad, int &row, int &column) {
    const auto [strip, group] = shape.groups.divide(quad / 32);
    const auto [warp, fragment] = shape.fragments.divide(strip);
    row = (warp / 4 * shape.fragments.value + fragment) * 64 + warp % 4 * 16 + quad % 32 / 4;
    column = group * 8 + quad % 4 * 2;
}

PTX_DEVICE Quad add_slices(const Quad *from, int64_t stride, int count) {
    Quad total = {};
    PTX_NO_UNROLL
    do {
        Quad loaded[reduce_loads] = {};
        PTX_UNROLL
        for (int i = 0; i < reduce_loads; i++, from += stride)
            if (i < count)
                loaded[i] = ptx::load_l2<Quad>(from);
        PTX_UNROLL
        for (int i = 0; i < 4 * reduce_loads; i++)
            total[i % 4] += loaded[i / 4][i % 4];
        count -= reduce_loads;
    } while (count > 0);
    return total;
}

// Two neighbouring quads hold four columns of two rows. The even thread gets the upper row's total.
PTX_DEVICE Quad add_sharers(Quad total, int block_quads) {
    const int thread = ptx::thread_index();
    const uint32_t pair = ptx::shared_base() + (thread & ~1) * sizeof(Quad) + thread % 2 * 8;
    ptx::store_shared(pair, ptx::Vector<float, 2>{{total[0], total[1]}});
    ptx::store_shared(pair + 16, ptx::Vector<float, 2>{{total[2], total[3]}});
    ptx::sync_block();
    Quad sum = {};
    if (thread < block_quads) {
        PTX_UNROLL_BY(4)
        for (int i = thread; i < reduce_threads; i += block_quads) {
            const Quad part = ptx::load_shared<Quad>(ptx::shared_base() + i * sizeof(Quad));
            PTX_UNROLL
            for (int j = 0; j < 4; j++)
                sum[j] += part[j];
        }
    }
    return sum;
}

// `Result` has m and finish_quad, as Output does.
template <class Result>
PTX_KERNEL(reduce_threads, 4)
void sm90_reduce(PTX_PARAMETERS(ReduceParameters<Result>) p) {
    const ReduceShape &shape = p.shape;
    const Schedule &schedule = shape.schedule;
    const int thread = ptx::thread_index(), block_quads = reduce_threads >> shape.sharers_log2;
    const int sharer = thread >> (8 - shape.sharers_log2), slices = schedule.slices.value;
    const auto [tile, part] = shape.tile_blocks.divide(ptx::block_index().x);
    const int patch = tile >> schedule.team_size_log2(), member = tile - (patch << schedule.team_size_log2());
    const int quad = part * block_quads + (thread & (block_quads - 1));
    Work work;
    schedule.place(work, schedule.position(patch, member), shape.tile_m, shape.tile_n);
    int row, column;
    locate_quad(shape, quad, row, column);
    const int64_t slice_stride = int64_t{shape.tile_quads} << schedule.team_size_log2();
    const Quad *const first =
        shape.partials + (int64_t{patch} * slices + sharer) * slice_stride + member * shape.tile_quads + quad;
    const int count = work.m + row < p.output.m ? ((slices - 1 - sharer) >> shape.sharers_log2) + 1 : 0;

    row += work.m + thread % 2 * 8;
    column = work.n + (column & ~3);
    char *plain = nullptr;
    if constexpr (std::is_same_v<Result, Output>)
        plain = thread < block_quads ? p.output.plain_quad(work.batch, row, column) : nullptr;

    // A rehearsal, while the first kernel still runs, brings this code into the instruction cache.
    Quad total = {};
    PTX_NO_UNROLL
    for (int is_real = 0; is_real < 2; is_real++) {
        total =
            add_sharers(add_slices(first, slice_stride << shape.sharers_log2, count * is_real), block_quads);
        if constexpr (std::is_same_v<Result, Output>) {
            const auto pairs = p.output.round_quad(total);
            if (plain != nullptr && is_real)
                ptx::store_global(plain, pairs);
        }
        if (!is_real) {
            ptx::sync_block();
            ptx::wait_for_previous_kernel();
        }
    }
    if (thread < block_quads && plain == nullptr)
        p.output.finish_quad(work.batch, row, column, total);
}

} // namespace rl::sm90
