// The schedule of a GEMM whose rows come in groups, known only on the device.
//
// A group is cut into as few tiles as will do, of nearly equal heights, and an empty one has none. Work items
// go group by group. Within a group they go down a band of tiles and then across, as a Schedule's do.
#pragma once

#include "core/integers.cuh"
#include "sm90/pipeline/tile.cuh"

namespace rl::sm90 {

struct GroupSchedule {
    const int32_t *offsets;
    int groups;
    int columns;       // of tiles, or of patches where blocks work in teams
    Divisor tallest;   // rows of a tile
    Divisor unit;      // divides `tallest`, and the height of every tile but a group's last
    int band_rows;     // in tiles
    int lone_rows = 0; // of the only group, if there are no offsets
};

struct GroupTile {
    int group;
    int row, rows; // of the whole result; the rows after these belong to another tile
    int column;    // counts as GroupSchedule::columns does
};

// By a whole warp, which looks at 32 groups at a time. All lanes get the same answers.
class GroupWalk {
  public:
    PTX_DEVICE explicit GroupWalk(const GroupSchedule &schedule) : schedule(schedule) { read_groups(0); }

    // False past the last item. Items must not decrease from call to call.
    PTX_DEVICE bool find(int item, GroupTile &tile) {
        uint32_t passed;
        PTX_NO_UNROLL
        while ((passed = ptx::ballot(end_item <= item)) == ~0U) {
            if (first_group + 32 >= schedule.groups)
                return false;
            first_group += 32;
            read_groups(ptx::shuffle(end_item, 31));
        }
        const int lane = count_of(passed), rows = ptx::shuffle(size, lane), tiles = tiles_of(rows);
        const uint32_t index = item - (ptx::shuffle(end_item, lane) - tiles * schedule.columns);
        const uint32_t band_items = schedule.band_rows * schedule.columns;
        const uint32_t band = index / band_items, in_band = index % band_items;
        const uint32_t band_rows = ptx::min<int>(schedule.band_rows, tiles - band * schedule.band_rows);
        const int across = in_band / band_rows, down = band * schedule.band_rows + in_band % band_rows;

        const uint32_t units = schedule.unit.divide(rows + schedule.unit.value - 1).quotient;
        EvenCut cut;
        cut.length = units / tiles;
        cut.longer_parts = units % tiles;
        const int first = cut.begin(down) * schedule.unit.value;
        tile = {first_group + lane, ptx::shuffle(begin, lane) + first,
                ptx::min(cut.begin(down + 1) * schedule.unit.value, rows) - first,
                band % 2 == 0 ? across : schedule.columns - 1 - across};
        return true;
    }

  private:
    // Of a mask whose set bits are its lowest, and not all.
    PTX_DEVICE static int count_of(uint32_t mask) {
        return static_cast<int>(ptx::bit_cast<uint32_t>(static_cast<float>(mask + 1)) >> 23) - 127;
    }

    PTX_DEVICE int tiles_of(int rows) const {
        return schedule.tallest.divide(rows + schedule.tallest.value - 1).quotient;
    }

    PTX_DEVICE int offset(int group) const {
        if (schedule.offsets == nullptr)
            return group > 0 ? schedule.lone_rows : 0;
        return ptx::load_read_only<int32_t>(schedule.offsets + ptx::min(group, schedule.groups));
    }

    PTX_DEVICE void read_groups(int items_before) {
        const int lane = ptx::lane_index();
        begin = offset(first_group + lane);
        size = offset(first_group + lane + 1) - begin;
        int sum = tiles_of(size) * schedule.columns;
        PTX_UNROLL
        for (int distance = 1; distance < 32; distance *= 2) {
            const int before = ptx::shuffle_up(sum, distance);
            sum += lane >= distance ? before : 0;
        }
        end_item = items_before + sum;
    }

    const GroupSchedule &schedule;
    int first_group = 0;
    int begin = 0, size = 0, end_item = 0; // of this lane's group
};

} // namespace rl::sm90
