// How the warpgroups of a large tile keep out of step, so that one always feeds the tensor cores.
//
// The first takes its last steps alone, and the others theirs while it rounds and stores. It then starts the
// next item alone, so its chores wait. In items longer than the ring it cannot come to the barrier twice
// before the others have come once.
#pragma once

#include "sm90/pipeline/ring.cuh"

namespace rl::sm90 {

template <int Consumers>
struct Stagger {
    bool leads;
    int meeting, first_chore; // steps

    PTX_DEVICE Stagger(const RingShape &ring, int steps, int lead_steps, const Seat &seat)
        : leads(seat.warpgroup == 0) {
        const bool staggers = Consumers > 1 && lead_steps > 0 && steps > ring.stages;
        const int lead = ptx::min(lead_steps, ring.stages - 1);
        meeting = staggers ? steps - 1 - (leads ? 0 : lead) : -1;
        first_chore = staggers && leads ? lead : seat.warpgroup;
    }

    // After each step has been issued.
    PTX_DEVICE void meet(int step) const {
        if (step != meeting)
            return;
        if (leads)
            ptx::arrive_named(lead_barrier, 128 * Consumers);
        else
            ptx::sync_named(lead_barrier, 128 * Consumers);
    }

    // The warpgroups do their chores in different steps. `step` counts from the first chore.
    PTX_DEVICE static bool is_for_chores(int step) {
        return step >= 0 && static_cast<uint32_t>(step) % Consumers == 0;
    }
};

} // namespace rl::sm90
