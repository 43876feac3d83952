// Loads one operand of a GEMM with TMA. Blocks that need the same tile each fetch a part and multicast it.
#pragma once

#include "sm90/pipeline/matrix_map.cuh"
#include "sm90/pipeline/ring.cuh"
#include "sm90/pipeline/schedule.cuh"

namespace rl::sm90 {

enum class Side { a, b };

// With k contiguous, a stage has one 128-byte row for each m or n. Transposed, it has slabs of 64 k by
// 64 m or n. Either way the parts are ranges of rows.
struct BoxLoader {
    ptx::TensorMap map;
    Batched items;
    int slabs;      // boxes a step if transposed, else 0
    int part_rows;  // of a box
    int bytes;      // that reach a block each step
    uint32_t ranks; // that share the tile with the team's first block

    int outside; // 1 moves every box out of the tensor

    PTX_DEVICE void prefetch() const { ptx::prefetch_tensor_map(&map); }

    // Works out its first box, and only then calls start(), which says whether this warp is to go on.
    // `offset` is the operand's place in a stage. `Step` of the map's elements make 128 bytes.
    template <class Queue, int Step = step_k, class Start>
    PTX_DEVICE void run_after(Start start, Side side, const ListedSchedule &schedule, Ring ring,
                              int offset) const {
        run_after<Queue, Step>(start, side, schedule, Queue(schedule), ring, offset);
    }

    template <class Queue, int Step = step_k, class Start>
    PTX_DEVICE void run_after(Start start, Side side, const Schedule &schedule, Queue queue, Ring ring,
                              int offset) const {
        const int part = side == Side::a ? schedule.member_n() : schedule.member_m();
        const int first_rank = side == Side::a ? schedule.member_m() : schedule.member() - part;
        const Route route = {offset + part * part_rows * row_bytes, bytes, slabs,
                             ranks == 1 ? 0 : ranks << first_rank};
        Work work = {};
        queue.first(work);
        ptx::Coordinates at = box_at<Step>(side, work, part, {0, 0, strided_origin(items, work.batch), 0});
        if (ptx::elect_one()) // which also keeps ptxas from moving the work above behind start()
            prefetch();
        if (!start() || !ptx::elect_one())
            return;
        for (bool has_box = items.pointers == nullptr;; has_box = false) {
            if (__builtin_expect(!has_box, 0))
                at = first_box<Step>(side, work, part);
            if (route.ranks == 0)
                load_steps<false, Step>(ring, route, at, work.k_end - work.k_begin);
            else
                load_steps<true, Step>(ring, route, at, work.k_end - work.k_begin);
            if (!queue.next(work))
                return ring.wait_for_peers_releases();
        }
    }

    // Copied out of the parameters, which are slow to read at an address that varies.
    struct Route {
        int offset, bytes, slabs;
        uint32_t ranks; // 0 without multicast
    };

    template <int Step = step_k>
    PTX_DEVICE ptx::Coordinates first_box(Side side, const Work &work, int part) const {
        return box_at<Step>(side, work, part, item_origin(items, work.batch));
    }

    template <int Step>
    PTX_DEVICE ptx::Coordinates box_at(Side side, const Work &work, int part, ptx::Coordinates origin) const {
        const int outer = side == Side::a ? work.m : work.n, k = work.k_begin * Step - work.padding;
        return {slabs != 0 ? outer : k, (slabs != 0 ? k : outer) + part * part_rows, origin.z,
                origin.w + outside};
    }

    template <bool Multicast, int Step = step_k>
    PTX_DEVICE void load_steps(Ring &ring, const Route &route, ptx::Coordinates at, int steps) const {
        const int x_step = route.slabs == 0 ? Step : 0;
        ring.fill(steps, [&](uint32_t stage, uint32_t barrier) {
            const auto load = [&](int slab) {
                const uint32_t destination = stage + route.offset + slab * Step * row_bytes;
                const ptx::Coordinates from = {at.x + Step * slab, at.y, at.z, at.w};
                if constexpr (Multicast)
                    ptx::multicast_box(destination, &map, from, barrier, static_cast<uint16_t>(route.ranks));
                else
                    ptx::load_box(destination, &map, from, barrier);
            };
            ptx::barrier_arrive_expecting(barrier, route.bytes);
            load(0);
            PTX_NO_UNROLL
            for (int slab = 1; slab < route.slabs; slab++)
                load(slab);
            at.x += x_step;
            at.y += Step - x_step;
        });
    }
};

} // namespace rl::sm90
