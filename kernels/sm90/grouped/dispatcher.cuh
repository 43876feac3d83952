// One warp of a block finds its tiles, and posts each to the loaders and the consumers.
//
// Tiles differ in height, so taking them in turn would leave some blocks with more work than others. Given a
// counter, a team instead claims its next tile when it has nearly loaded the one before.
#pragma once

#include "sm90/pipeline/group_schedule.cuh"

namespace rl::sm90 {

// Holds one tile, after the ring's barriers. A tile without rows says that there are no more.
class Mailbox {
  public:
    static constexpr int offset = 768;

    PTX_DEVICE explicit Mailbox(uint32_t shared) : base(shared + offset) {}

    PTX_DEVICE void initialise(int readers) const {
        ptx::barrier_init(full(), 1);
        ptx::barrier_init(empty(), readers);
    }

    PTX_DEVICE void wait_until_empty() const { ptx::barrier_wait(empty(), parity ^ 1); }

    // By a whole warp.
    PTX_DEVICE void post(const GroupTile &tile) {
        if (ptx::elect_one()) {
            ptx::store_shared(base, tile);
            ptx::barrier_arrive(full());
        }
        parity ^= 1;
    }

    // By one lane.
    PTX_DEVICE bool read(GroupTile &tile) {
        ptx::barrier_wait(full(), parity);
        parity ^= 1;
        tile = ptx::load_shared<GroupTile>(base);
        return tile.rows > 0;
    }

    // By a whole warp. Only one lane touches the tile and releases it, since racecheck sees no order between
    // lanes.
    PTX_DEVICE bool wait() {
        ptx::barrier_wait(full(), parity);
        parity ^= 1;
        return ptx::shuffle(ptx::lane_index() == 0 ? ptx::load_shared<GroupTile>(base).rows : 0, 0) > 0;
    }

    // The same, after wait.
    PTX_DEVICE GroupTile take() const {
        GroupTile tile = {};
        if (ptx::lane_index() == 0) {
            tile = ptx::load_shared<GroupTile>(base);
            release();
        }
        ptx::sync_warp();
        return {ptx::shuffle(tile.group, 0), ptx::shuffle(tile.row, 0), ptx::shuffle(tile.rows, 0),
                ptx::shuffle(tile.column, 0)};
    }

    // After read.
    PTX_DEVICE void release() const { ptx::barrier_arrive(empty()); }

  private:
    PTX_DEVICE uint32_t full() const { return base + 16; }
    PTX_DEVICE uint32_t empty() const { return base + 24; }

    uint32_t base, parity = 0;
};

struct Dispatch {
    GroupSchedule groups;
    int teams, team_size_log2; // a team takes neighbouring columns of the same rows
    uint32_t *claimed;         // counts items from 0, after each team's first; null to take them in turn
};

// By a whole warp of every block.
class Dispatcher {
  public:
    PTX_DEVICE Dispatcher(const Dispatch &dispatch, uint32_t shared)
        : dispatch(dispatch), walk(dispatch.groups), mailbox(shared), shared(shared),
          item(ptx::block_index().x >> dispatch.team_size_log2) {}

    PTX_DEVICE static void initialise(const Dispatch &dispatch, uint32_t shared) {
        const int others = (1 << dispatch.team_size_log2) - 1;
        ptx::barrier_init(shared + barrier_offset, member_of(dispatch) == 0 ? ptx::max(others, 1) : 1);
    }

    PTX_DEVICE static int member_of(const Dispatch &dispatch) {
        return ptx::block_index().x & ((1 << dispatch.team_size_log2) - 1);
    }

    // Calls foresee(tile) before it posts one.
    template <class Foresee>
    PTX_DEVICE void run(Foresee foresee) {
        GroupTile tile = {};
        PTX_NO_UNROLL
        while (walk.find(item, tile)) {
            tile.column = (tile.column << dispatch.team_size_log2) + member_of(dispatch);
            foresee(tile);
            mailbox.post(tile);
            mailbox.wait_until_empty();
            item = dispatch.claimed == nullptr ? item + dispatch.teams : claim();
        }
        mailbox.post({});
    }

  private:
    // The first block of a team claims for all. Its barrier counts the others' requests, and theirs the
    // answer.
    static constexpr int answer_offset = Mailbox::offset + 32, barrier_offset = answer_offset + 16;

    PTX_DEVICE int claim() {
        int claimed = 0;
        if (ptx::lane_index() == 0)
            claimed = member_of(dispatch) == 0 ? claim_for_team() : ask();
        ptx::sync_warp();
        parity ^= 1;
        return ptx::shuffle(claimed, 0);
    }

    PTX_DEVICE int claim_for_team() const {
        const int claimed = dispatch.teams + static_cast<int>(ptx::atomic_add(dispatch.claimed, 1U));
        if (dispatch.team_size_log2 > 0)
            ptx::barrier_wait(shared + barrier_offset, parity);
        PTX_NO_UNROLL
        for (int member = 1; member < 1 << dispatch.team_size_log2; member++)
            ptx::send_to_cluster(ptx::cluster_address(shared + answer_offset, member),
                                 {{ptx::bit_cast<float>(claimed)}},
                                 ptx::cluster_address(shared + barrier_offset, member));
        return claimed;
    }

    PTX_DEVICE int ask() const {
        ptx::barrier_arrive_expecting(shared + barrier_offset, 16);
        ptx::barrier_arrive_cluster(ptx::cluster_address(shared + barrier_offset, 0));
        ptx::barrier_wait(shared + barrier_offset, parity);
        return ptx::load_shared<int>(shared + answer_offset);
    }

    const Dispatch &dispatch;
    GroupWalk walk;
    Mailbox mailbox;
    uint32_t shared;
    int item;
    uint32_t parity = 0;
};

} // namespace rl::sm90
