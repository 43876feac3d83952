// Where a block's work comes from. A whole warp calls next(work), which says how many steps there are, and
// then place(work), which may take long.
#pragma once

#include "sm90/low_precision/parameters.cuh"

namespace rl::sm90::low_precision {

// The tiles of a GEMM, as its Schedule deals them out.
template <class Tile>
class DenseQueue {
  public:
    PTX_DEVICE DenseQueue(const Parameters &p, uint32_t) : p(p), queue(p.schedule) {}

    PTX_DEVICE static void initialise(const Parameters &, uint32_t, int) {}
    PTX_DEVICE static void dispatch() {}

    PTX_DEVICE bool next(Work &work) { return queue.next_unplaced(work); }

    PTX_DEVICE Place place(Work &work) const {
        queue.place(work);
        return {work.batch, work.m, work.n, Tile::swapped ? round_up(p.output.n, step_words) : p.output.m};
    }

    // The rest is as in BoxLoader::run_after.
    template <class Start>
    PTX_DEVICE void load_operand(Start start, const BoxLoader &loader, Side side, const Ring &ring,
                                 int offset) const {
        loader.run_after<WorkQueue<Tile, gathers<Tile>>, step_words>(start, side, p.schedule, ring, offset);
    }

  private:
    const Parameters &p;
    WorkQueue<Tile, gathers<Tile>> queue;
};

// The tiles of groups that differ in m, as the Dispatcher posts them.  Teams would gain nothing.
template <class Tile>
class GroupQueue {
  public:
    PTX_DEVICE GroupQueue(const Parameters &p, uint32_t shared) : p(p), shared(shared), mailbox(shared) {}

    PTX_DEVICE static void initialise(const Parameters &p, uint32_t shared, int readers) {
        Mailbox(shared).initialise(readers);
        Dispatcher::initialise(p.dispatch, shared);
    }

    PTX_DEVICE void dispatch() const {
        Dispatcher(p.dispatch, shared).run([](const GroupTile &) {});
    }

    PTX_DEVICE bool next(Work &work) {
        work = {0, 0, 0, 0, p.schedule.steps, 0, 0, true};
        return mailbox.wait();
    }

    PTX_DEVICE Place place(Work &work) const {
        const GroupTile tile = mailbox.take();
        work.batch = tile.group;
        work.m = tile.row;
        work.n = tile.column * columns;
        return {work.batch, work.m, work.n, work.m + tile.rows};
    }

    // Rows past a tile's end are another group's. They only reach sums that are dropped.
    template <class Start>
    PTX_DEVICE void load_operand(Start start, const BoxLoader &loader, Side side, Ring ring,
                                 int offset) const {
        const BoxLoader::Route route = {offset, loader.bytes, 0, 0};
        if (!start() || !ptx::elect_one())
            return;
        Mailbox tiles(shared);
        for (GroupTile tile = {}; tiles.read(tile);) {
            tiles.release();
            ptx::Coordinates at = loader.first_box<step_words>(
                side, {tile.row, tile.column * columns, tile.group, 0, 0, 0, 0, true}, 0);
            if (Tile::is_gated && side == Side::b) // a box spans B0 and B1 in z
                at = {at.x, at.y, 0, at.z + at.w};
            loader.load_steps<false, step_words>(ring, route, at, p.schedule.steps);
        }
    }

  private:
    static constexpr int columns = Tile::is_gated ? Tile::n / 2 : Tile::n; // of the result

    const Parameters &p;
    uint32_t shared;
    Mailbox mailbox;
};

template <class Tile>
using QueueOf = std::conditional_t<Tile::is_grouped, GroupQueue<Tile>, DenseQueue<Tile>>;

} // namespace rl::sm90::low_precision
