// The skeleton of every wgmma kernel. A block's last warpgroup loads, and the others multiply and store.
//
// A kernel describes its block by a class, made from (parameters, address of shared memory, warp), with:
//
//     consumer_warps         how many warps come before the producers' four
//     producer_registers     a thread's, once it has given its spare ones to the consumers; 0 to keep them
//     producers_look_ahead   two producers work out their first load while the other two set up
//     set_up(warp)           initialises the mbarriers, by those two or else by all; `warp` counts from 0
//     sharers()              how many blocks multicast to each other
//     feeds_reduction()      whether the next kernel may be launched early
//     produce(warp, start)   calls start() once, before it touches an mbarrier; `warp` counts from 0 to 3
//     consume()
#pragma once

#include "sm90/pipeline/tile.cuh"

namespace rl::sm90 {

// Every thread comes here once, after its own block's mbarriers are ready.
PTX_DEVICE void meet_team(int sharers) {
    if (sharers > 1) {
        ptx::cluster_arrive_relaxed();
        ptx::cluster_wait();
    }
}

// A consumer's last act. Other blocks may still be reading this one's partial sums, or receiving from it.
template <class Epilogue>
PTX_DEVICE void leave_team(bool has_peers, const Epilogue &epilogue) {
    if (has_peers)
        ptx::cluster_arrive_relaxed();
    epilogue.end();
    if (has_peers)
        ptx::cluster_wait();
}

// A block that fills an SM starts with 64 K registers dealt out evenly. Counts are multiples of 8.
PTX_HOST_DEVICE constexpr int consumer_registers(int consumer_warps, int producer_registers) {
    const int warps = consumer_warps + 4, at_start = 65536 / (32 * warps) / 8 * 8;
    return (warps * at_start - 4 * producer_registers) / consumer_warps / 8 * 8;
}

// The body of a kernel with PTX_KERNEL(32 * Block::consumer_warps + 128, 1).
template <class Block, class Parameters>
PTX_DEVICE void run_block(const Parameters &p) {
    constexpr int consumer_threads = 32 * Block::consumer_warps;
    const int warp = uniform_warp_index(), producer = warp - Block::consumer_warps;
    const uint32_t shared = ptx::shuffle(ptx::shared_base(), 0); // or it is computed again at every use
    Block block(p, shared, warp);
    const auto give_registers = [] {
        if constexpr (Block::producer_registers > 0)
            ptx::shrink_registers<Block::producer_registers>();
    };
    if constexpr (Block::producers_look_ahead) {
        constexpr int set_up_threads = consumer_threads + 32 * set_up_warps;
        if (producer >= 4 - set_up_warps) {
            block.set_up(producer - (4 - set_up_warps));
            ptx::arrive_named(consumers_barrier, set_up_threads);
        }
        if (producer >= 0)
            return block.produce(producer, [&] {
                ptx::sync_named(start_barrier, 128);
                meet_team(block.sharers());
                give_registers();
            });
        ptx::sync_named(consumers_barrier, set_up_threads);
        meet_team(block.sharers());
    } else {
        block.set_up(warp);
        ptx::sync_block();
        meet_team(block.sharers());
        if (warp >= Block::consumer_warps)
            return block.produce(producer, give_registers);
    }
    if (block.feeds_reduction())
        ptx::allow_next_kernel();
    if constexpr (Block::producer_registers > 0)
        ptx::grow_registers<consumer_registers(Block::consumer_warps, Block::producer_registers)>();
    block.consume();
}

// The hooks of a block that works alone, and starts all at once.
struct LoneBlock {
    static constexpr bool producers_look_ahead = false;

    PTX_DEVICE static int sharers() { return 1; }
    PTX_DEVICE static bool feeds_reduction() { return false; }
};

} // namespace rl::sm90
