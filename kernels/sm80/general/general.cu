#include "sm80/general/general.cuh"

#include "core/convert.cuh"
#include "sm80/general/product.cuh"

namespace rl::sm80 {
namespace {

// clang-format off
//                       m    n    k  warps  stages  blocks an SM; k counts 16 bits
using SmallTile = Tile< 32,  64,  64,  2, 2,  4,  3>;
using DirectTiles = TileList<
                  Tile<128, 128,  64,  2, 2,  3,  2>, SmallTile>;
using PromotedTiles = TileList< // which keep two sets of sums
                  Tile<128,  64,  64,  4, 2,  4,  1>, SmallTile>;
// clang-format on

using Kernels = GeneralKernels<Matrix>;

template <class Instruction, template <class, class> class Kind, bool AKMajor = true, bool BKMajor = true,
          class... Tiles>
Kernels kernels_of(TileList<Tiles...>) {
    int id = 0;
    return {Product<Tiles, Instruction, Kind, AKMajor, BKMajor>::kernel(id++)...};
}

rl_type multiplied_type(const rl_problem &problem) {
    return problem.type == RL_F32 ? problem.mul : problem.type;
}

// The layouts that there are kernels for. The mainloop itself rounds to TF32.
ConvertedOperands operands_of(const rl_problem &problem) {
    const GemmOperands stored(problem);
    const rl_type type = multiplied_type(problem);
    if (bytes_of(type) != 2)
        return {{stored.a, stored.a.type, true}, {stored.b, stored.b.type, true}};
    if (problem.op == RL_OP_GROUPED && problem.grouped.ragged == RL_RAGGED_K)
        return {{stored.a, type, false}, {stored.b, type, false}};
    const bool misaligns_b1 = problem.gemm.gate != RL_ACT_NONE && problem.gemm.n % gate_stripe != 0;
    return {{stored.a, type, true}, {stored.b, type, stored.b.k_major || misaligns_b1}};
}

#ifdef RL_ONE_CONFIG

// One that has every part of the others but the 16-bit loaders.
Kernels kernels_for(const rl_problem &problem) {
    if (problem.type == RL_E4M3 && problem.gemm.b_type == RL_E4M3)
        return kernels_of<AnyMma<RL_E4M3>, PromotedSums>(TileList<SmallTile>{});
    return {};
}

#else

template <rl_type Type>
Kernels sixteen_bit_kernels(const ConvertedOperands &operands) {
    if (!operands.a.k_major)
        return kernels_of<AnyMma<Type>, DirectSums, false, false>(DirectTiles{});
    return operands.b.k_major ? kernels_of<AnyMma<Type>, DirectSums>(DirectTiles{})
                              : kernels_of<AnyMma<Type>, DirectSums, true, false>(DirectTiles{});
}

// acc=fast allows sums that are not promoted, and does not demand them.
template <rl_type A>
Kernels fp8_kernels(rl_type b_type) {
    return b_type == RL_E4M3 ? kernels_of<AnyMma<A, RL_E4M3>, PromotedSums>(PromotedTiles{})
                             : kernels_of<AnyMma<A, RL_E5M2>, PromotedSums>(PromotedTiles{});
}

Kernels kernels_for(const rl_problem &problem) {
    switch (multiplied_type(problem)) {
    case RL_F16:
        return sixteen_bit_kernels<RL_F16>(operands_of(problem));
    case RL_BF16:
        return sixteen_bit_kernels<RL_BF16>(operands_of(problem));
    case RL_TF32:
        return kernels_of<AnyMma<RL_TF32>, DirectSums>(DirectTiles{});
    case RL_E4M3:
        return fp8_kernels<RL_E4M3>(problem.gemm.b_type);
    case RL_E5M2:
        return fp8_kernels<RL_E5M2>(problem.gemm.b_type);
    case RL_I8:
        return problem.gemm.scale == RL_SCALE_BLOCK ? kernels_of<AnyMma<RL_I8>, PromotedSums>(PromotedTiles{})
                                                    : kernels_of<AnyMma<RL_I8>, DirectSums>(DirectTiles{});
    case RL_F32:
    case RL_I4:
    case RL_I32:
    case RL_FAST:
        break;
    }
    missing_row("sm80's general kernels", problem.type);
}

#endif

OperandCosts costs_of(const ConvertedOperands &operands) {
    return {bytes_of(operands.a.type), operands.scratch_bytes()};
}

} // namespace

int list_general_gemm(rl_call *call) {
    const rl_problem &problem = *call->problem;
    const rl_gemm &gemm = problem.gemm;
    const int capability = call->device->compute_capability;
    if (is_fp8(problem.type) && capability < AnyMma<RL_E4M3>::least_capability)
        return rl_fail(call, "needs compute capability 8.9 for fp8, the card has %d.%d", capability / 10,
                       capability % 10);

    if (gemm.gate != RL_ACT_NONE && gemm.scale == RL_SCALE_BLOCK && gemm.n % (SmallTile::warp_n / 2) != 0)
        return rl_fail(call, "a gate with block scales needs n to be a multiple of %d",
                       SmallTile::warp_n / 2);
    const Kernels kernels = kernels_for(problem);
    if (kernels.empty())
        return rl_fail(call, "this build has no code for the case, since it has one configuration");
    return list_general(call, kernels, costs_of(operands_of(problem)));
}

int plan_general_gemm(rl_call *call) {
    const ConvertedOperands operands = operands_of(*call->problem);
    return plan_general(call, kernels_for(*call->problem), costs_of(operands),
                        [&](Matrix &a, Matrix &b) { return operands.convert(call, call->scratch, a, b); });
}

} // namespace rl::sm80
