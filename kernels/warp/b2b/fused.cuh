// The b2b operation on the families that use mma.sync.
#pragma once

#include "core/family.cuh"
#include "warp/b2b/fused_kernel.cuh"

namespace rl::warp {

struct FusedKernel {
    ptx::Kernel<FusedParameters> kernel;
    b2b::Geometry geometry;
    rl_instruction instruction;
    int threads, stages, min_blocks;
    size_t shared_bytes;
    int first_fragment_rows, second_fragment_rows; // of A and B together, that a warp reads from a stage
};

using FusedKernels = std::vector<FusedKernel>;

template <class Instruction, template <class> class Feed, class... Tiles>
FusedKernels fused_kernels(TileList<Tiles...>) {
    return {{b2b_kernel<Tiles, Instruction, Feed<Tiles>>,
             {Tiles::design, Tiles::m, fused_step, Tiles::n1},
             Instruction::depth == 16 ? RL_INSTRUCTION_MMA_M16N8K16 : RL_INSTRUCTION_MMA_M16N8K8,
             Tiles::threads,
             Tiles::stages,
             Tiles::min_blocks,
             FusedBlock<Tiles, Instruction, Feed<Tiles>>::shared_bytes,
             Tiles::First::warp_m + Tiles::First::warp_n,
             (Tiles::design == Design::staged ? Tiles::Second::warp_m : 0) + Tiles::Second::warp_n}...};
}

int list_fused(rl_call *call, const FusedKernels &kernels, const Family &family);
int plan_fused(rl_call *call, const FusedKernels &kernels, const Family &family);

} // namespace rl::warp
