// Grouping as a mode of the schedule. The grid is sized for any offsets, and each block looks up its own.
#pragma once

#include "ptx/memory.cuh"
#include "warp/schedule.cuh"

namespace rl::warp {

// `batch` is the group, if there are groups. An item with no rows has nothing to do.
struct GeneralItem : WorkItem {
    int m_end;
};

// Ragged k: the schedule has a batch item for each group.
//
// Ragged m: it counts slots in the place of rows, and a slot may hold one row of tiles. Where a group's slots
// begin depends on its own offset alone, so no prefix sum is needed. Each group has at most one slot to
// spare, or, where there are about as many groups as rows, at most one for each row.
struct Groups {
    const int32_t *offsets; // null without groups
    int count;
    int total; // of the ragged size
    rl_ragged ragged;

    static int64_t slots(int64_t rows, int64_t groups, int tile_m) {
        return ptx::min(rows, rows / tile_m + groups);
    }

    template <int TileM>
    PTX_DEVICE GeneralItem place(const WorkItem &scheduled, int m) const {
        GeneralItem item = {scheduled, m};
        if (offsets == nullptr)
            return item;
        if (ragged == RL_RAGGED_K) {
            item.k_begin = begin(item.batch);
            item.k_end = ptx::max(item.k_begin, begin(item.batch + 1));
            return item;
        }
        const int slot = scheduled.m, group = group_of<TileM>(slot), first_row = begin(group);
        item.batch = group;
        item.m_end = begin(group + 1);
        const int64_t row = first_row + int64_t{ptx::max(slot - first_slot<TileM>(group), 0)} * TileM;
        item.m = static_cast<int>(ptx::min<int64_t>(row, item.m_end));
        return item;
    }

  private:
    // Whatever the offsets hold, no access leaves the tensors.
    PTX_DEVICE int begin(int group) const {
        return ptx::min(ptx::max(ptx::load_read_only<int32_t>(offsets + group), 0), total);
    }

    template <int TileM>
    PTX_DEVICE int first_slot(int group) const {
        const int row = begin(group);
        return ptx::min(row, row / TileM + group);
    }

    // The last group whose slots begin at or before this one.
    template <int TileM>
    PTX_DEVICE int group_of(int slot) const {
        int low = 0, high = count;
        while (high - low > 1) {
            const int middle = (low + high) / 2;
            if (first_slot<TileM>(middle) <= slot)
                low = middle;
            else
                high = middle;
        }
        return low;
    }
};

} // namespace rl::warp
