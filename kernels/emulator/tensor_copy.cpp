// TMA. A load poisons its destination until its barrier is waited for; a store reads its source at its wait.
#include "emulator/mbarrier.h"
#include "emulator/tensor_map.h"

#include <algorithm>
#include <cstring>

namespace emulator {

namespace {

constexpr int box_alignment = 128;

// Calls `move(global, offset in the box, bytes)` for each run of bytes that the swizzle keeps together.
template <class Move>
void for_each_chunk(const std::vector<BoxRow> &rows, uint32_t address, uint32_t swizzle_span, Move move) {
    for (const BoxRow &row : rows)
        for (uint32_t done = 0; done < row.bytes; done += 16)
            move(row.global + done, swizzled(address + row.box_offset + done, swizzle_span) - address,
                 std::min(row.bytes - done, 16U));
}

// Ties go to even, unlike cvt's.
void round_to_tf32(std::vector<unsigned char> &image) {
    for (size_t at = 0; at < image.size(); at += sizeof(uint32_t)) {
        uint32_t bits;
        memcpy(&bits, &image[at], sizeof bits);
        const bool is_nan = (bits & 0x7fffffff) > 0x7f800000;
        bits = (is_nan ? 0x7fffffff : bits + 0xfff + (bits >> 13 & 1)) & ~0x1fffU;
        memcpy(&image[at], &bits, sizeof bits);
    }
}

void start_load(const BoxLayout &layout, uint32_t destination, uint32_t barrier_address, Site site) {
    const SharedRange range = in_cluster(destination, static_cast<int>(layout.bytes), box_alignment, site);
    const SharedRange barrier_range = in_cluster(barrier_address, 8, 8, site);
    if (barrier_range.block != range.block)
        fail(site, "a box and its mbarrier are in different blocks");
    Mbarrier &barrier = mbarrier_at(barrier_range, site);
    Access access = thread_access(site);
    access.clock = Access::in_flight;
    memset(touch(range, access, Direction::write), poison_byte, range.bytes);

    Landing &landing = expect_landing(barrier, site);
    landing.offset = range.offset;
    landing.image.resize(layout.bytes);
    for_each_chunk(layout.rows, destination, layout.swizzle_span,
                   [&](const char *global, uint32_t offset, size_t bytes) {
                       memcpy(&landing.image[offset], global, bytes);
                   });
    if (layout.rounds_to_tf32)
        round_to_tf32(landing.image);
}

void finish(const PendingStore &store) {
    const SharedRange range =
        in_block(store.source, static_cast<int>(store.bytes), box_alignment, store.site);
    const unsigned char *data = finish_read(range, thread_access(store.site));
    for_each_chunk(
        store.rows, store.source, store.swizzle_span,
        [&](char *global, uint32_t offset, size_t bytes) { memcpy(global, data + offset, bytes); });
    grid->changes++;
}

} // namespace

void load_box(uint32_t destination, const Box &box, uint32_t barrier, Site site) {
    start_load(lay_out(box, Direction::read, site), destination, barrier, site);
}

void multicast_box(uint32_t destination, const Box &box, uint32_t barrier, uint16_t ranks, Site site) {
    const BoxLayout &layout = lay_out(box, Direction::read, site);
    for (int rank = 0; ranks >> rank != 0; rank++)
        if ((ranks >> rank & 1) != 0)
            start_load(layout, cluster_address(destination, rank, site), cluster_address(barrier, rank, site),
                       site);
}

void store_box(const Box &box, uint32_t source, Site site) {
    const BoxLayout &layout = lay_out(box, Direction::write, site);
    Access access = thread_access(site);
    access.clock = Access::in_flight;
    access.async_proxy = 1;
    touch(in_block(source, static_cast<int>(layout.bytes), box_alignment, site), access, Direction::read);
    running->stores.push_back(
        {site, source, layout.bytes, layout.swizzle_span, layout.rows, running->committed_store_groups});
}

void commit_stores() {
    running->committed_store_groups++;
}

void wait_stores(int pending_groups) {
    std::vector<PendingStore> &stores = running->stores;
    auto store = stores.begin();
    for (; store != stores.end() && store->group < running->committed_store_groups - pending_groups; ++store)
        finish(*store);
    stores.erase(stores.begin(), store);
}

} // namespace emulator
