// Which work items a persistent block does, and in which order.
//
// Blocks that multicast to each other form a team, which works on a patch of neighbouring tiles. Teams take
// (patch, slice of k) items in turn. Stream-K then deals out the steps of the last patches evenly.
#pragma once

#include "core/integers.cuh"
#include "sm90/pipeline/tile.cuh"

#include <type_traits>

namespace rl::sm90 {

// How the slices of a tile meet.
enum class Reduction : int {
    none,
    serial,  // each adds to the sum of those before it
    gather,  // the last adds up the others
    stream,  // the same, for the uneven pieces of stream-K
    global,  // a second kernel adds them all up
    cluster, // they form a cluster, and each finishes a part of the tile
};

struct Work {
    int m, n, batch;    // the tile's first row and column
    int k_begin, k_end; // in steps; never empty
    int slot;           // where its partial sums go
    int gathers;        // it adds the partial sums of so many slots before its own
    bool finishes;      // it stores the result, and not partial sums
    int padding = 0;    // its first step begins so far before k = 0, where TMA reads zeros
};

struct TilePosition {
    int row, column, batch; // in tiles
};

struct Item {
    int patch, slice;
};

struct Schedule {
    // A block's first load waits for each line of the parameters that it reads, so these lie together.
    int team_m_log2, team_n_log2;
    int teams;
    int items; // before stream-K
    int steps; // of a whole tile
    Reduction reduction;
    EvenCut slice_steps;
    int last_m = INT32_MAX, last_n = INT32_MAX; // where a tile may begin
    int gpcs_log2; // that the teams are dealt out to in turn, if those of one are to be neighbours; else 0

    Divisor slices;
    bool slices_first;  // neighbouring items are slices of one patch, and not patches of one slice
    Divisor fast_count; // of whichever comes first

    // Patches go down a band of rows and then across, so that those in flight share operands in L2.
    Divisor batch_patches, band_patches, band_rows, last_band_rows;
    int whole_bands, columns;

    int stream_teams;
    EvenCut stream_steps;

    PTX_DEVICE int team_size_log2() const { return team_m_log2 + team_n_log2; }
    PTX_DEVICE int team() const { return ptx::block_index().x >> team_size_log2(); }
    PTX_DEVICE int member() const { return ptx::block_index().x & ((1 << team_size_log2()) - 1); }
    PTX_DEVICE int member_m() const { return member() & ((1 << team_m_log2) - 1); }
    PTX_DEVICE int member_n() const { return member() >> team_m_log2; }

    PTX_HOST_DEVICE int first_item_of(int team) const {
        const int mask = (1 << gpcs_log2) - 1, gpc = team & mask;
        return gpc * (teams >> gpcs_log2) + ptx::min(gpc, teams & mask) + (team >> gpcs_log2);
    }

    PTX_HOST_DEVICE Item item(int index) const {
        const auto [slow, fast] = fast_count.divide(index);
        return {slices_first ? slow : fast, slices_first ? fast : slow};
    }

    PTX_HOST_DEVICE TilePosition position(int patch, int member) const {
        const auto [batch, in_batch] = batch_patches.divide(patch);
        const auto [band, in_band] = band_patches.divide(in_batch);
        const Divisor rows = band < whole_bands ? band_rows : last_band_rows;
        const auto [across, down] = rows.divide(in_band);
        const int row = band * band_rows.value + down;
        const int column = band % 2 == 0 ? across : columns - 1 - across;
        return {(row << team_m_log2) + (member & ((1 << team_m_log2) - 1)),
                (column << team_n_log2) + (member >> team_m_log2), batch};
    }

    PTX_DEVICE void place(Work &work, const TilePosition &at, int tile_m, int tile_n) const {
        work.batch = at.batch;
        work.m = ptx::min(at.row * tile_m, last_m);
        work.n = ptx::min(at.column * tile_n, last_n);
    }
};

constexpr int most_resident_blocks = 144; // Hopper has no more SMs

// No index in the first wave exceeds its number of blocks.
struct alignas(4) FirstItem {
    uint8_t row, column, batch, slice;
};

// To work out a block's first item on the card would delay its first loads.
struct ListedSchedule : Schedule {
    FirstItem first_items[most_resident_blocks];
};

// Without `Streams` it has no code for stream-K.
template <class Tile, bool Streams = true>
class WorkQueue {
  public:
    using OwnSchedule = std::conditional_t<Streams, Schedule, ListedSchedule>;

    PTX_DEVICE explicit WorkQueue(const OwnSchedule &schedule)
        : schedule(schedule), item(schedule.first_item_of(schedule.team())) {}

    PTX_DEVICE bool next(Work &work) {
        if (!next_unplaced(work))
            return false;
        place(work);
        return true;
    }

    // What a loader needs of the first item, which every block has.
    PTX_DEVICE void first(Work &work) {
        if constexpr (Streams) {
            next(work);
        } else {
            const auto own = ptx::bit_cast<uint32_t>(schedule.first_items[ptx::block_index().x]);
            const auto [row, column, batch, slice] = ptx::bit_cast<FirstItem>(own);
            schedule.place(work, {row, column, batch}, Tile::m, Tile::n);
            work.k_begin = schedule.slice_steps.begin(slice);
            work.k_end = schedule.slice_steps.begin(slice + 1);
            item += schedule.teams;
        }
    }

    // All but m, n and batch, which take long to compute and are not needed to start a mainloop.
    PTX_DEVICE bool next_unplaced(Work &work) {
        if (__builtin_expect(item >= schedule.items, 0))
            return Streams && next_stream_piece(work);
        next_slice(work);
        return true;
    }

    PTX_DEVICE bool is_drained() const {
        return item >= schedule.items && (!Streams || schedule.team() >= schedule.stream_teams ||
                                          schedule.stream_steps.begin(schedule.team() + 1) - streamed ==
                                              schedule.stream_steps.begin(schedule.team()));
    }

    PTX_DEVICE void place(Work &work) const {
        schedule.place(work, schedule.position(patch, schedule.member()), Tile::m, Tile::n);
    }

    PTX_DEVICE void skip(int items) { item += items; }

  private:
    PTX_DEVICE void next_slice(Work &work) {
        const auto [next_patch, slice] = schedule.item(item);
        patch = next_patch;
        work.k_begin = schedule.slice_steps.begin(slice);
        work.k_end = schedule.slice_steps.begin(slice + 1);
        work.slot = patch * schedule.slices.value + slice;
        const bool is_last = slice == schedule.slices.value - 1 && schedule.reduction != Reduction::global;
        work.finishes = is_last || schedule.reduction == Reduction::cluster;
        work.gathers = schedule.reduction == Reduction::serial ? slice > 0 : is_last ? slice : 0;
        item += schedule.teams;
    }

    // A team walks its share backwards: the piece that another team waits for comes first, and teams stay
    // near the same k.
    PTX_DEVICE bool next_stream_piece(Work &work) {
        const int team = schedule.team();
        if (team >= schedule.stream_teams)
            return false;
        const int begin = schedule.stream_steps.begin(team);
        const int end = schedule.stream_steps.begin(team + 1) - streamed;
        if (end == begin)
            return false;
        const int index = static_cast<int>(static_cast<uint32_t>(end - 1) / schedule.steps);
        const int origin = index * schedule.steps;
        work.k_begin = ptx::max(begin - origin, 0);
        work.k_end = end - origin;
        work.slot = team;
        work.finishes = work.k_end == schedule.steps;
        work.gathers = work.finishes ? team - schedule.stream_steps.part_of(origin) : 0;
        streamed += work.k_end - work.k_begin;
        patch = schedule.items + index;
        return true;
    }

    const OwnSchedule &schedule;
    int item;
    int streamed = 0, patch = 0;
};

} // namespace rl::sm90
