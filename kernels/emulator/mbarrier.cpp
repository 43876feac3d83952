// mbarriers. Copies land one by one while a thread waits for their barrier, and only until its phase ends.
#include "emulator/mbarrier.h"

#include <cstring>

namespace emulator {

namespace {

constexpr int barrier_bytes = 8;
constexpr int most_count = (1 << 20) - 1;

// What stands in shared memory, so that overwriting a barrier is noticed.
constexpr unsigned char marker[barrier_bytes] = {0xff, 0xff, 0xff, 0x7f, 0xff, 0x7f, 0xff, 0xff};

Mbarrier *find(SharedRange range) {
    for (const auto &barrier : range.block->mbarriers)
        if (barrier->offset == range.offset)
            return barrier.get();
    return nullptr;
}

Mbarrier &own_barrier(uint32_t address, Site site) {
    return mbarrier_at(in_block(address, barrier_bytes, barrier_bytes, site), site);
}

void wake(Mbarrier &barrier) {
    for (Thread *thread : barrier.waiting)
        resume(*thread);
    barrier.waiting.clear();
}

void end_phase_if_complete(Mbarrier &barrier) {
    if (barrier.missing_arrivals != 0 || barrier.missing_bytes != 0)
        return;
    barrier.phase++;
    barrier.missing_arrivals = barrier.arrivals_per_phase;
    barrier.completed = barrier.arriving;
    wake(barrier);
}

void count_arrival(Mbarrier &barrier, Site site) {
    if (barrier.missing_arrivals-- == 0)
        fail(site, "one arrival too many at the mbarrier at byte %u: phase %u has had its %d", barrier.offset,
             barrier.phase, barrier.arrivals_per_phase);
    end_phase_if_complete(barrier);
}

void land_oldest(Mbarrier &barrier) {
    const Landing &landing = barrier.in_flight.front();
    Block &block = *running->warp->block;
    Access access = async_access(landing.site, barrier.actor, barrier.phase + 1);
    barrier.arriving.add(access.actor, access.clock);
    if (landing.image.empty()) {
        access.async_proxy = 0;
        for (const PendingCopy &copy : landing.copies)
            land(copy, block, access);
        count_arrival(barrier, landing.site);
    } else {
        const int bytes = static_cast<int>(landing.image.size());
        memcpy(land({&block, landing.offset, bytes}, access), landing.image.data(), bytes);
        barrier.missing_bytes -= bytes;
        end_phase_if_complete(barrier);
    }
    barrier.in_flight.pop_front();
}

} // namespace

Mbarrier &mbarrier_at(SharedRange range, Site site) {
    Mbarrier *barrier = find(range);
    if (barrier == nullptr)
        fail(site, "no mbarrier has been initialised at byte %u of shared memory", range.offset);
    if (memcmp(range.data(), marker, barrier_bytes) != 0)
        fail(site, "the mbarrier at byte %u of shared memory has been overwritten", range.offset);
    const Access &start = barrier->initialisation;
    const bool own = start.actor == running->warp->actor && start.lane == running->lane;
    if (!own && !running->warp->known.executed(start.actor, start.clock))
        fail(site, "race: uses the mbarrier at byte %u with no barrier since it was initialised at %s",
             range.offset, describe(start.site).c_str());
    return *barrier;
}

Landing &expect_landing(Mbarrier &barrier, Site site) {
    wake(barrier);
    barrier.in_flight.push_back({site, 0, {}, {}});
    return barrier.in_flight.back();
}

void barrier_init(uint32_t address, int arrivals, Site site) {
    if (arrivals < 1 || arrivals > most_count)
        fail(site, "an mbarrier for %d arrivals is outside 1 to %d", arrivals, most_count);
    const SharedRange range = in_block(address, barrier_bytes, barrier_bytes, site);
    memcpy(touch(range, thread_access(site), Direction::write), marker, barrier_bytes);
    Mbarrier *barrier = find(range);
    if (barrier == nullptr)
        barrier = range.block->mbarriers.emplace_back(std::make_unique<Mbarrier>()).get();
    else if (!barrier->waiting.empty() || !barrier->in_flight.empty())
        fail(site, "initialises the mbarrier at byte %u while it is in use", range.offset);
    *barrier = {};
    barrier->offset = range.offset;
    barrier->initialisation = thread_access(site);
    barrier->arrivals_per_phase = barrier->missing_arrivals = arrivals;
    barrier->actor = range.block->cluster->actors++;
}

void barrier_arrive(uint32_t address, uint32_t expected_bytes, Site site) {
    Mbarrier &barrier = own_barrier(address, site);
    if (expected_bytes > most_count)
        fail(site, "an mbarrier cannot expect %u bytes: the most is %d", expected_bytes, most_count);
    barrier.missing_bytes += expected_bytes;
    running->warp->release_to(barrier.arriving);
    count_arrival(barrier, site);
}

void barrier_arrive_cluster(uint32_t address, Site site) {
    const SharedRange range = in_cluster(address, barrier_bytes, barrier_bytes, site);
    Mbarrier &barrier = mbarrier_at(range, site);
    Warp &warp = *running->warp;
    warp.release_to(barrier.arriving, range.block == warp.block ? Ordering::release : Ordering::relaxed);
    if (range.block != warp.block) {
        barrier.remote_arrival = thread_access(site);
        barrier.remote_phase = barrier.phase;
    }
    count_arrival(barrier, site);
}

void barrier_arrive_after_copies(uint32_t address, Site site) {
    expect_landing(own_barrier(address, site), site).copies.swap(running->copies);
}

void send_to_cluster(uint32_t destination, const void *value, int bytes, uint32_t barrier_address,
                     Site site) {
    Mbarrier &barrier = mbarrier_at(in_cluster(barrier_address, barrier_bytes, barrier_bytes, site), site);
    memcpy(touch(in_cluster(destination, bytes, bytes, site), thread_access(site), Direction::write), value,
           bytes);
    running->warp->release_to(barrier.arriving);
    barrier.missing_bytes -= bytes;
    end_phase_if_complete(barrier);
}

void barrier_wait(uint32_t address, uint32_t parity, Site site) {
    Mbarrier &barrier = own_barrier(address, site);
    if (parity > 1)
        fail(site, "a parity is 0 or 1, not %u", parity);
    while (barrier.phase % 2 == parity) {
        if (!barrier.in_flight.empty()) {
            land_oldest(barrier);
            continue;
        }
        barrier.waiting.push_back(running);
        running->waiting_on = &barrier;
        suspend("barrier_wait", site);
        running->waiting_on = nullptr;
    }
    if (barrier.phase > barrier.remote_phase)
        barrier.remote_arrival.reset();
    running->warp->known.add(barrier.completed);
}

} // namespace emulator
