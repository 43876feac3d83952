// Block scales travel through the ring beside their operands, copied by a warp of their own. Unlike TMA, it
// can start at any row and read any layout.
#pragma once

#include "core/scales.cuh"
#include "sm90/low_precision/tile.cuh"
#include "sm90/pipeline/ring.cuh"
#include "sm90/pipeline/schedule.cuh"

namespace rl::sm90::low_precision {

struct BlockScales {
    bool exist;
    int m, n;
    Scales a, b;
};

// Of a stage's full barrier.
constexpr int scale_arrivals = 32;

template <class Tile>
PTX_DEVICE uint32_t scales_of_stage(uint32_t shared, int stage) {
    return shared + Tile::scales_offset + stage * Tile::scale_bytes;
}

// By a whole warp.
template <class Tile>
PTX_DEVICE void load_scales(const BlockScales &scales, const Work &work, uint32_t shared, Ring &ring) {
    const int lane = late_lane_index(), rows_left = scales.m - work.m - lane;
    const int column = column_of_b<Tile>(work.n, lane * Tile::run_columns, scales.n);
    const char *of_rows = scales.a.items.item(work.batch) + 4 * scales.a.index(work.m + lane, work.k_begin);
    const char *of_run = scales.b.items.item(work.batch) + 4 * scales.b.index(column, work.k_begin);
    PTX_NO_UNROLL
    for (int steps = work.k_end - work.k_begin; steps > 0; steps--) {
        const uint32_t to = scales_of_stage<Tile>(shared, ring.stage()) + 4 * lane;
        ring.wait_until_empty();
        PTX_UNROLL
        for (int row = 0; row < Tile::m; row += 32)
            ptx::copy_async_or_zero<4>(to + 4 * row, of_rows + 4 * row, row < rows_left);
        if (lane < Tile::runs)
            ptx::copy_async<4>(to + 4 * Tile::m, of_run);
        ptx::barrier_arrive_after_copies(ring.full_barrier());
        ptx::sync_warp();
        ring.advance();
        of_rows += 4 * scales.a.k_stride;
        of_run += 4 * scales.b.k_stride;
    }
}

} // namespace rl::sm90::low_precision
