#include "simt/family.cuh"

#include "simt/conv.cuh"
#include "simt/gemm.cuh"
#include "tiny_batch/tiny_batch.cuh"

namespace rl::simt {
namespace {

constexpr const FamilyRow &row = family_row("simt");

GemmKernels gemm_kernels_for(const rl_problem &problem) {
    switch (problem.type) {
    case RL_F16:
        return f16_gemm_kernels(problem.gemm.layout);
    case RL_BF16:
        return bf16_gemm_kernels(problem.gemm.layout);
    case RL_F32:
        return f32_gemm_kernels(problem.gemm.layout);
    case RL_TF32:
    case RL_E4M3:
    case RL_E5M2:
    case RL_I8:
    case RL_I4:
    case RL_I32:
    case RL_FAST:
        break;
    }
    missing_row("simt's kernels", problem.type);
}

int list_tiled_gemm(rl_call *call) {
    return list_gemm(call, gemm_kernels_for(*call->problem), row.cards.least);
}

int plan_tiled_gemm(rl_call *call) {
    return plan_gemm(call, gemm_kernels_for(*call->problem));
}

constexpr Operation operations[] = {
    {RL_OP_GEMM, "gemm type " RL_GEMM_KEYS, tiny_batch::list_with<list_tiled_gemm, false>,
     tiny_batch::plan_or<plan_tiled_gemm>},
    {RL_OP_CONV, "conv type " RL_CONV_KEYS,
     [](rl_call *call) { return conv_methods(row.cards.least).list(call); },
     [](rl_call *call) { return conv_methods(row.cards.least).plan(call); }},
};

} // namespace

constexpr Family family = {row, operations, std::size(operations)};

} // namespace rl::simt
