// Asynchronous work that has been started, and takes effect only when a thread waits for it.
#pragma once

#include "emulator/hopper.h"
#include "emulator/races.h"

#include <deque>
#include <optional>
#include <vector>

namespace emulator {

struct Thread;

// cp.async.
struct PendingCopy {
    Site site;
    const void *source;
    uint32_t destination;
    int bytes, source_bytes;
    int64_t group;
};

// The part of one row of a TMA box that lies inside its tensor.
struct BoxRow {
    char *global;
    uint32_t box_offset; // before the swizzle
    uint32_t bytes;
};

// A TMA store.
struct PendingStore {
    Site site;
    uint32_t source, bytes, swizzle_span;
    std::vector<BoxRow> rows;
    int64_t group;
};

// What an mbarrier waits for: the image of a TMA box, or else a thread's cp.async copies and its arrival.
struct Landing {
    Site site;
    uint32_t offset;
    std::vector<unsigned char> image;
    std::vector<PendingCopy> copies;
};

struct Mbarrier {
    uint32_t offset;
    Access initialisation;
    int arrivals_per_phase;

    uint32_t phase;
    int missing_arrivals;
    int64_t missing_bytes;
    std::deque<Landing> in_flight;
    std::vector<Thread *> waiting;

    int actor; // of what lands on it
    History arriving, completed;

    // The latest from another block, until its phase has been waited for.
    std::optional<Access> remote_arrival;
    uint32_t remote_phase;
};

// A wgmma, but for its registers.
struct Product {
    WgmmaForm form;
    bool a_in_registers, add;
    uint64_t a, b; // descriptors
};

// One warp's share of a wgmma.
struct PendingProduct {
    Site site;
    Product product;
    int64_t group;
    void *d[32];
    uint32_t a[32][4];
    std::vector<uint32_t> sums; // each lane's accumulators, while its registers hold poison
};

struct Warpgroup {
    int actor; // 0 before its first wgmma
    uint32_t clock;
    int waiting_warps;
};

} // namespace emulator
