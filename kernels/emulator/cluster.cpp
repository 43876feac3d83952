// Sets up the blocks of a cluster. Warps and blocks are reused, since fresh stacks cost page faults.
#include "emulator/machine.h"
#include "emulator/shared_memory.h"

#include <cstring>

namespace emulator {

namespace {

std::vector<std::unique_ptr<Warp>> spare_warps;
std::vector<std::unique_ptr<Block>> spare_blocks;

template <class T>
std::unique_ptr<T> take(std::vector<std::unique_ptr<T>> &spares) {
    if (spares.empty())
        return std::make_unique<T>();
    std::unique_ptr<T> spare = std::move(spares.back());
    spares.pop_back();
    return spare;
}

Position first_thread_of(const Block &block) {
    const ptx::Launch &launch = grid->launch;
    const int64_t blocks[] = {launch.grid.x, launch.grid.y, launch.grid.z};
    const int64_t together[] = {launch.cluster.x, launch.cluster.y, launch.cluster.z};
    Position first = {0, launch.threads, {}, {}, block.rank, shared_base_of(block.rank)};
    int64_t index = block.cluster->index;
    int64_t rank = block.rank;
    for (int axis = 0; axis < 3; axis++) {
        const int64_t clusters = blocks[axis] / together[axis];
        first.block[axis] = static_cast<int>(index % clusters * together[axis] + rank % together[axis]);
        first.grid[axis] = static_cast<int>(blocks[axis]);
        index /= clusters;
        rank /= together[axis];
    }
    return first;
}

bool start_warp(Warp &warp, Position where, void (*thread_body)()) {
    warp.live = warp.arrived = 0;
    warp.clock = 1;
    warp.known.clear();
    warp.wgmma_fenced = false;
    warp.products.clear();
    warp.committed_product_groups = 0;
    for (int lane = 0; lane < warp_lanes; lane++) {
        Thread &thread = warp.lanes[lane];
        where.thread = warp.index * warp_lanes + lane;
        thread.warp = &warp;
        thread.lane = lane;
        thread.position = where;
        thread.in_mainloop = false;
        thread.uncounted.clear();
        thread.copies.clear();
        thread.stores.clear();
        thread.committed_copy_groups = thread.committed_store_groups = 0;
        thread.cluster_arrivals = thread.cluster_waits = 0;
        thread.waiting_on = nullptr;
        if (where.thread >= where.block_threads)
            continue;
        if (!thread.fiber.restart(thread_body))
            return false;
        warp.live |= 1U << lane;
    }
    warp.runnable = warp.live;
    return true;
}

bool start_block(Block &block, void (*thread_body)()) {
    block.waited_for_previous_kernel = false;
    for (Barrier &barrier : block.barriers)
        barrier = {};
    for (Warpgroup &warpgroup : block.warpgroups)
        warpgroup = {};
    block.mbarriers.clear();
    block.shared.assign(grid->launch.shared_bytes, poison_byte);
    block.cells.resize((block.shared.size() + Cell::bytes - 1) / Cell::bytes);
    if (!block.cells.empty())
        memset(static_cast<void *>(block.cells.data()), 0, block.cells.size() * sizeof(Cell));

    const Position first = first_thread_of(block);
    block.live_warps = (grid->launch.threads + warp_lanes - 1) / warp_lanes;
    for (int index = 0; index < block.live_warps; index++) {
        Warp &warp = *block.warps.emplace_back(take(spare_warps));
        warp.block = &block;
        warp.index = index;
        warp.actor = static_cast<int>(block.cluster->warps.size());
        block.cluster->warps.push_back(&warp);
        if (!start_warp(warp, first, thread_body))
            return false;
    }
    return true;
}

// A relaxed cluster barrier can overtake it.
void require_landed(const Block &block, const Access &arrival) {
    for (const auto &warp : block.warps)
        if (warp->known.visible(arrival.actor, arrival.clock))
            return;
    fail(arrival.site, "rank %d exits before it has waited for this arrival from another block", block.rank);
}

} // namespace

bool start_cluster(Cluster &cluster, void (*thread_body)()) {
    const ptx::Extent shape = grid->launch.cluster;
    cluster.live_blocks = static_cast<int>(shape.x * shape.y * shape.z);
    for (int rank = 0; rank < cluster.live_blocks; rank++) {
        Block &block = *cluster.blocks.emplace_back(take(spare_blocks));
        block.cluster = &cluster;
        block.rank = rank;
        if (!start_block(block, thread_body))
            return false;
    }
    cluster.actors = static_cast<int>(cluster.warps.size());
    cluster.barrier.live_threads = cluster.live_blocks * grid->launch.threads;
    return true;
}

void finish_block(Block &block) {
    for (const auto &barrier : block.mbarriers) {
        for (const Landing &landing : barrier->in_flight)
            if (!landing.image.empty())
                fail(landing.site, "the block exits before anyone has waited for this load");
        if (barrier->remote_arrival)
            require_landed(block, *barrier->remote_arrival);
    }
    for (const auto &warp : block.warps) {
        if (!warp->products.empty())
            fail(warp->products[0].site, "the block exits before warp %d has waited for this wgmma",
                 warp->index);
        for (const Thread &thread : warp->lanes)
            if (!thread.stores.empty()) {
                blame(*warp, thread.lane);
                fail(thread.stores[0].site, "the block exits before this store has read its shared memory");
            }
    }
    block.cluster->live_blocks--;
}

void retire_cluster(Cluster &cluster) {
    for (auto &block : cluster.blocks) {
        for (auto &warp : block->warps)
            spare_warps.push_back(std::move(warp));
        block->warps.clear();
        spare_blocks.push_back(std::move(block));
    }
    cluster.blocks.clear();
    cluster.warps.clear();
}

} // namespace emulator
