// The general kernel takes what the plain GEMM kernels leave out of their code: groups, a gate, scales, and
// the types of low precision. It runs a family's own mainloop, through a Product that has:
//
//     Tile, Sums, Epilogue, instruction, stage_bytes, starts_early   as a Mainloop of tile_kernel.cuh has
//     least_capability
//     sum(parameters, item)    returns the item's Sums, and leaves all the shared memory free
#pragma once

#include "warp/general/groups.cuh"
#include "warp/general/output.cuh"
#include "warp/tile_kernel.cuh"

namespace rl::warp {

// All of the kernel's parameters but the operands.
struct GeneralWork {
    Schedule schedule;
    Groups groups;
    Scales a_blocks, b_blocks; // only under scale=block
    Output<General> output;
};

template <class Operand>
struct GeneralParameters : GeneralWork {
    Operand a, b;
};

// What write_item needs. The schedule's rows end where the item's group does.
struct ItemOutput {
    Schedule schedule;
    const Output<General> &output;
    static constexpr uint32_t epilogue_offset = 0;
};

template <class Product, class Operand>
PTX_KERNEL(Product::Tile::threads, Product::Tile::min_blocks)
void general_kernel(PTX_PARAMETERS(GeneralParameters<Operand>) p) {
    if constexpr (ptx::architecture < Product::least_capability) {
        ptx::trap();
    } else {
        ptx::wait_for_previous_kernel();
        ptx::allow_next_kernel();
        const GeneralWork &work = p;
        PTX_NO_UNROLL
        for (int index = 0;; index++) {
            const GeneralItem item = work.groups.place<Product::Tile::m>(
                work.schedule.item(ptx::block_index().x, index), work.schedule.m);
            if (item.m >= item.m_end)
                return;
            const typename Product::Sums sums = Product::sum(p, item);
            ItemOutput to = {work.schedule, work.output};
            to.schedule.m = item.m_end;
            write_item<Product>(to, item, sums);
            if (item.is_last)
                return;
            ptx::sync_block();
        }
    }
}

} // namespace rl::warp
