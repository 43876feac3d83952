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

template <class Tile>
PTX_DEVICE bool reads_scales(const BlockScales &scales) {
    return Tile::block_scaling == BlockScaling::maybe ? scales.exist
                                                      : Tile::block_scaling == BlockScaling::always;
}

// Of a stage's full barrier.
constexpr int scale_arrivals = 32;

template <class Tile>
PTX_DEVICE uint32_t scales_of_stage(uint32_t shared, int stage) {
    return shared + scales_offset + stage * Tile::scale_bytes;
}

// Opens once every consumer lane has read the stage's scales. The ring's own barrier hears from one lane of
// each warp, which would do, but racecheck sees no order between lanes.
PTX_DEVICE uint32_t scales_read_barrier(uint32_t shared, int stage) {
    return shared + scale_barriers_offset + 8 * stage;
}

// By a whole warp.
template <class Tile>
class ScaleLoader {
  public:
    PTX_DEVICE ScaleLoader(const BlockScales &scales, uint32_t shared, const Ring &ring)
        : scales(scales), shared(shared), ring(ring) {}

    // As Ring::initialise_up_to.
    PTX_DEVICE static void initialise(uint32_t shared, int warp) {
        for_own_stages<Tile::most_stages>(warp, [&](int stage) {
            ptx::barrier_init(scales_read_barrier(shared, stage), 32 * Tile::warps);
        });
    }

    PTX_DEVICE void load(const Work &work) {
        const int lane = late_lane_index(), rows_left = scales.m - work.m - lane;
        const int column = column_of_b<Tile>(work.n, lane * Tile::run_columns, scales.n);
        const char *of_rows =
            scales.a.items.item(work.batch) + 4 * scales.a.index(work.m + lane, work.k_begin);
        const char *of_run = scales.b.items.item(work.batch) + 4 * scales.b.index(column, work.k_begin);
        PTX_NO_UNROLL
        for (int steps = work.k_end - work.k_begin; steps > 0; steps--) {
            const uint32_t to = scales_of_stage<Tile>(shared, ring.stage()) + 4 * lane;
            ptx::barrier_wait(scales_read_barrier(shared, ring.stage()), parity);
            PTX_UNROLL
            for (int row = 0; row < Tile::m; row += 32)
                ptx::copy_async_or_zero<4>(to + 4 * row, of_rows + 4 * row, row < rows_left);
            if (lane < Tile::runs)
                ptx::copy_async<4>(to + 4 * Tile::m, of_run);
            ptx::barrier_arrive_after_copies(ring.full_barrier());
            ptx::sync_warp();
            ring.advance();
            parity ^= ring.stage() == 0 ? 1 : 0;
            of_rows += 4 * scales.a.k_stride;
            of_run += 4 * scales.b.k_stride;
        }
    }

    // A thread outlives its copies.
    PTX_DEVICE static void end() {
        ptx::commit_copies();
        ptx::wait_copies<0>();
    }

  private:
    const BlockScales &scales;
    uint32_t shared;
    Ring ring;
    uint32_t parity = 1;
};

} // namespace rl::sm90::low_precision
