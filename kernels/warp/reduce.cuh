// The second kernel of parallel and stream split-K: adds fp32 partial sums in a fixed order, and finishes
// them.
#pragma once

#include "core/launches.cuh"
#include "warp/partial_sum.cuh"
#include "warp/schedule.cuh"

namespace rl::warp {

constexpr int reduce_threads = 256;
// On an SM, which bounds the registers.
template <class Mapping>
constexpr int reduce_blocks = 4;

template <class Mapping>
struct ReduceParameters {
    Schedule schedule;
    Output<Mapping> output;
    int team; // threads that share a quad, when there are many partial sums and few results
    Divisor blocks_per_tile, quads_per_block, quads_per_row;
};

// Adds first[0], first[stride], ... with eight loads in flight.
template <class Mapping>
PTX_DEVICE Quad add_strided(const Output<Mapping> &output, const float *first, int64_t stride, int count) {
    Quad total = {};
    for (int done = 0; done < count; done += 8) {
        Quad terms[8];
        PTX_UNROLL
        for (int i = 0; i < 8; i++)
            terms[i] = done + i < count ? ptx::load_l2<Quad>(first + (done + i) * stride) : Quad{};
        PTX_UNROLL
        for (int i = 0; i < 32; i++)
            total[i % 4] = add_partial(output, total[i % 4], terms[i / 4][i % 4]);
    }
    return total;
}

// Gives the first member of each team the sum of all members' quads.
template <class Mapping>
PTX_DEVICE Quad add_team(const Output<Mapping> &output, Quad sums, int member, int team,
                         int quads_per_block) {
    const uint32_t own = ptx::shared_base() + ptx::thread_index() * sizeof(Quad);
    ptx::store_shared(own, sums);
    ptx::sync_block();
    if (member > 0)
        return sums;
    for (int other = 1; other < team; other++) {
        const Quad terms = ptx::load_shared<Quad>(own + other * quads_per_block * sizeof(Quad));
        PTX_UNROLL
        for (int i = 0; i < 4; i++)
            sums[i] = add_partial(output, sums[i], terms[i]);
    }
    return sums;
}

template <int Width, class Mapping>
PTX_DEVICE void finish_quad(const ReduceParameters<Mapping> &p, const Quad &sums, TileOrigin at) {
    Runs<Width, 4 / Width> runs = {};
    PTX_UNROLL
    for (int i = 0; i < 4; i += Width) {
        const int run = i / Width;
        runs.row[run] = at.m + i / 2 * 8;
        runs.column[run] = at.n + i % 2;
        runs.inside[run] = runs.row[run] < p.schedule.m && runs.column[run] < p.schedule.n;
    }
    runs.transform([&](float, int run, int i) { return sums[run * Width + i]; });
    p.output.finish(at.batch, runs);
}

template <class Mapping>
PTX_KERNEL(reduce_threads, reduce_blocks<Mapping>)
void reduce_partials(PTX_PARAMETERS(ReduceParameters<Mapping>) p) {
    const Schedule &schedule = p.schedule;
    const auto [split_tile, part] = p.blocks_per_tile.divide(ptx::block_index().x);
    const auto [member, quad] = p.quads_per_block.divide(ptx::thread_index());
    const auto [upper_row, row_quad] = p.quads_per_row.divide(part * p.quads_per_block.value + quad);
    const int row = upper_row / 8 * 16 + upper_row % 8, column = row_quad * 2;
    const TileOrigin tile = schedule.origin(schedule.whole_tiles + split_tile);
    const TileOrigin at = {tile.m + row, tile.n + column, tile.batch};
    const bool inside = row < schedule.tile.m && at.m < schedule.m && at.n < schedule.n;
    const SlotRange slots = schedule.slots(split_tile);
    const int terms = inside ? (slots.count - member + p.team - 1) / p.team : 0;

    ptx::wait_for_previous_kernel();
    Quad sums = {};
    if (terms > 0)
        sums = add_strided(p.output, schedule.partial(slots.first + member, row, column),
                           int64_t{p.team} * schedule.tile.m * schedule.tile.n, terms);
    if (p.team > 1)
        sums = add_team(p.output, sums, member, p.team, p.quads_per_block.value);
    if (!inside || member > 0)
        return;
    if (p.output.run >= 2)
        finish_quad<2>(p, sums, at);
    else
        finish_quad<1>(p, sums, at);
}

template <class Mapping>
int plan_reduction(rl_call *call, const Schedule &schedule, const Output<Mapping> &output) {
    const int rows = ptx::min(schedule.tile.m, schedule.m),
              upper_rows = rows / 16 * 8 + ptx::min(rows % 16, 8);
    const int quads_per_row = divide_up(ptx::min(schedule.tile.n, schedule.n), 2),
              quads = upper_rows * quads_per_row;
    const int64_t card_threads = int64_t{call->device->sm_count} * 512;
    int team = 1; // at most 32, so that eight neighbours still read a whole line
    while (team < 32 && schedule.split.count > 8 * team &&
           quads * schedule.split_tiles() * team < card_threads)
        team *= 2;
    const int quads_per_block = reduce_threads / team, blocks_per_tile = divide_up(quads, quads_per_block);
    ptx::Launch launch = {"split-K reduction",
                          {blocks_per_tile * schedule.split_tiles()},
                          reduce_threads,
                          reduce_threads * sizeof(Quad)};
    launch.dependent = true;
    return add_launch(call, reduce_partials<Mapping>, launch,
                      ReduceParameters<Mapping>{schedule, output, team, Divisor(blocks_per_tile),
                                                Divisor(quads_per_block), Divisor(quads_per_row)});
}

} // namespace rl::warp
