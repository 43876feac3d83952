// The ring of stages between loaders and consumers. A stage holds A's tile and then B's, for one step of k.
#pragma once

#include "sm90/pipeline/tile.cuh"

namespace rl::sm90 {

struct RingShape {
    int stages;
    int stage_bytes; // a multiple of 1024

    int sharers; // blocks that multicast to each other: the whole cluster, or 1
};

// Deals stages out to the warps that set up. The last may be spare.
template <int Stages, class Visit>
PTX_DEVICE void for_own_stages(int warp, Visit visit) {
    PTX_UNROLL
    for (int stage = 0; stage < Stages; stage += set_up_warps)
        visit(stage + warp);
}

// One role's view of the ring. Loaders and consumers each walk the same stages in the same order.
class Ring {
  public:
    PTX_DEVICE Ring(const RingShape &shape, uint32_t shared, int stages_offset)
        : shape(shape), shared(shared), first(shared + stages_offset) {
        const int lane = late_lane_index();
        first_release = ptx::cluster_address(empty_barrier(0), shape.sharers > 1 ? lane & (shape.sharers - 1)
                                                                                 : ptx::cluster_rank());
    }

    // By one lane of each of `warps` warps, since the lanes of a warp would take turns. A stage is full
    // after `loads` arrivals, and empty once `readers` warps of each sharer have left it.
    PTX_DEVICE void initialise(int warp, int warps, int loads, int readers) const {
        PTX_NO_UNROLL
        for (int stage = warp; stage < shape.stages; stage += warps) {
            ptx::barrier_init(full_barrier(stage), loads);
            ptx::barrier_init(empty_barrier(stage), readers * shape.sharers);
        }
        if (warp >= warps - 2)
            ptx::barrier_init(turn_barrier(warps - 1 - warp), 4);
        ptx::fence_barrier_init();
    }

    // The same by the warps that set up, in straight code, which needs one fence and not one for each stage.
    template <int Stages>
    PTX_DEVICE void initialise_up_to(int warp, int loads, int readers) const {
        for_own_stages<Stages>(warp, [&](int stage) {
            ptx::barrier_init(full_barrier(stage), loads);
            ptx::barrier_init(empty_barrier(stage), readers * shape.sharers);
        });
        ptx::barrier_init(turn_barrier(warp), 4);
        ptx::fence_barrier_init();
    }

    // Tells the compiler again that all lanes agree.
    PTX_DEVICE void make_uniform() {
        ptx::sync_warp();
        current = ptx::shuffle(current, 0);
        parity = ptx::shuffle(parity, 0);
    }

    PTX_DEVICE uint32_t first_address() const { return first; }
    PTX_DEVICE uint32_t stage_units() const { return static_cast<uint32_t>(shape.stage_bytes) / 16; }
    PTX_DEVICE int stage() const { return current; }
    PTX_DEVICE uint32_t address() const { return first + current * shape.stage_bytes; }
    PTX_DEVICE uint32_t full_barrier() const { return full_barrier(current); }
    PTX_DEVICE void wait_until_full() const { ptx::barrier_wait(full_barrier(current), parity); }
    PTX_DEVICE bool is_full() const { return ptx::barrier_test(full_barrier(current), parity); }
    PTX_DEVICE void wait_until_empty() const { ptx::barrier_wait(empty_barrier(current), parity ^ 1); }

    PTX_DEVICE void advance() {
        if (++current == shape.stages) {
            current = 0;
            parity ^= 1;
        }
    }

    // For a loader whose steps are short: calls load(address, full barrier) as each stage becomes empty.
    template <class Load>
    PTX_DEVICE void fill(int steps, Load load) {
        PTX_NO_UNROLL
        do {
            const int run = ptx::min(steps, shape.stages - current);
            uint32_t stage_address = address(), barrier = full_barrier();
            const uint32_t end = barrier + 8 * run;
            PTX_NO_UNROLL
            do {
                ptx::barrier_wait(barrier + 8 * max_stages, parity ^ 1);
                load(stage_address, barrier);
                stage_address += shape.stage_bytes;
                barrier += 8;
            } while (barrier != end);
            steps -= run;
            current += run - 1;
            advance();
        } while (steps > 0);
    }

    // A loader's last act. Behind its block's stores, a peer's release can take longer than leave_team, and
    // it faults if this block has gone.
    PTX_DEVICE void wait_for_peers_releases() {
        if (shape.sharers == 1)
            return;
        PTX_NO_UNROLL
        for (int left = shape.stages; left > 0; left--) {
            ptx::barrier_wait(empty_barrier(current), parity ^ 1);
            advance();
        }
    }

    PTX_DEVICE void skip(int steps) {
        const uint32_t ahead = current + steps;
        parity ^= ahead / shape.stages & 1;
        current = static_cast<int>(ahead % shape.stages);
    }

    // Goes back over stages that have not been released, to read them again.
    PTX_DEVICE void rewind(int steps) {
        current -= steps;
        if (current < 0) {
            current += shape.stages;
            parity ^= 1;
        }
    }

    // By a whole consumer warp, once its wgmmas have read the stage.
    PTX_DEVICE void release(int stage) const {
        if (ptx::lane_index() < shape.sharers)
            ptx::barrier_arrive_cluster(first_release + 8 * stage);
    }

    // Ping-pong: opens when the other warpgroup has issued its last wgmma.
    PTX_DEVICE uint32_t turn_barrier(int warpgroup) const { return full_barrier(2 * max_stages + warpgroup); }

  private:
    PTX_DEVICE uint32_t full_barrier(int stage) const { return shared + 8 * stage; }
    PTX_DEVICE uint32_t empty_barrier(int stage) const { return full_barrier(max_stages + stage); }

    const RingShape &shape;
    uint32_t shared, first;
    uint32_t first_release; // the empty barrier of stage 0 in the block that this lane tells
    int current = 0;
    uint32_t parity = 0;
};

} // namespace rl::sm90
