// The global memory that a call may touch: each batch item of its tensors, and the candidate's buffers.
#pragma once

#include "emulator/races.h"
#include "emulator/text.h"

#include <ridgeline/kernel.h>

#include <vector>

namespace emulator {

class GlobalMemory {
  public:
    struct Region {
        uintptr_t start;
        size_t bytes;
        const char *name;
        int64_t item; // -1 unless it is one of a batch
        bool writable;

        bool holds(uintptr_t address, size_t count) const {
            return address >= start && count <= bytes && address - start <= bytes - count;
        }
    };

    explicit GlobalMemory(const rl_call &call);

    // The region that holds all of the bytes, or null.
    const Region *find(const void *pointer, size_t bytes) const;
    // "byte 4096 of A, which has 4096", by the nearest region.
    Text describe(const void *pointer) const;

  private:
    void add(const void *start, size_t bytes, const char *name, int64_t item, bool writable);
    void add(const rl_tensor &tensor, rl_type type, const char *name, bool writable);

    std::vector<Region> regions_; // by address
    mutable size_t latest_ = 0;
};

// Fails the running thread unless it may make this access.
void check_global(const void *address, size_t bytes, int alignment, Direction direction, Site site);

} // namespace emulator
