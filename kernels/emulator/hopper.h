// What the wrappers of Hopper's instructions call.
#pragma once

#include "emulator/instructions.h"
#include "ptx/tensor_shape.cuh"

namespace emulator {

// ---- Clusters ----

uint32_t cluster_address(uint32_t address, int rank, Site site);
void cluster_arrive(bool release, Site site);
void cluster_wait(Site site);
void load_cluster(void *value, uint32_t address, int bytes, Site site);

// ---- mbarriers ----

void barrier_init(uint32_t address, int arrivals, Site site);
void barrier_arrive(uint32_t address, uint32_t expected_bytes, Site site);
void barrier_arrive_cluster(uint32_t address, Site site);
void barrier_arrive_after_copies(uint32_t address, Site site);
void send_to_cluster(uint32_t destination, const void *value, int bytes, uint32_t barrier_address, Site site);
void barrier_wait(uint32_t address, uint32_t parity, Site site);

// ---- TMA ----

struct Box {
    const ptx::TensorMap *map;
    int rank;
    int at[5];
    bool im2col = false;
    ptx::Tap tap = {};
};

int encode_tensor_map(rl_call *call, ptx::TensorMap *encoded, const ptx::TensorShape &shape);
int encode_im2col_map(rl_call *call, ptx::TensorMap *encoded, const ptx::TensorShape &shape,
                      const ptx::PixelWalk &walk);
void load_box(uint32_t destination, const Box &box, uint32_t barrier, Site site);
void multicast_box(uint32_t destination, const Box &box, uint32_t barrier, uint16_t ranks, Site site);
void store_box(const Box &box, uint32_t source, Site site);
void commit_stores();
void wait_stores(int pending_groups);
void fence_async_proxy();

// ---- Warpgroups ----

// For an instruction that a whole warp must run, and that has no other effect here.
void converge(Site site);

struct WgmmaForm {
    int n;
    rl_type operands, sums;
    bool transposed_a, transposed_b;
    rl_type b_operands = operands; // differs only between the fp8 types
};

// A is in `a_registers`, unless that is null.
void wgmma(WgmmaForm form, void *d, const uint32_t *a_registers, uint64_t a, uint64_t b, bool add, Site site);
void wgmma_fence(Site site);
void wgmma_commit(Site site);
void wgmma_wait(int pending_groups, Site site);

} // namespace emulator
