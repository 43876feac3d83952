#include "simt/family.cuh"

#include "simt/conv.cuh"
#include "simt/gemm.cuh"
#include "simt/general.cuh"
#include "tiny_batch/tiny_batch.cuh"
#include "warp/general/need.cuh"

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

#define WIDE_KEYS "type b_type group_size zero_points mul=f16,bf16,f32,tf32 out=f16,bf16,f32,e4m3"

constexpr Operation operations[] = {
    {RL_OP_GEMM, "gemm " WIDE_KEYS " " RL_GENERAL_GEMM_KEYS "; gemm " RL_8_BIT_KEYS " " RL_GENERAL_GEMM_KEYS,
     list_general_gemm, plan_general_gemm, nullptr, needs_general_kernel},
    {RL_OP_GEMM, "gemm type " RL_GEMM_KEYS, tiny_batch::list_with<list_tiled_gemm, false>,
     tiny_batch::plan_or<plan_tiled_gemm>},
    {RL_OP_GROUPED,
     "grouped " WIDE_KEYS " " RL_GENERAL_GROUPED_KEYS "; grouped " RL_8_BIT_KEYS " " RL_GENERAL_GROUPED_KEYS,
     list_general_gemm, plan_general_gemm},
    {RL_OP_CONV, "conv type " RL_CONV_KEYS,
     [](rl_call *call) { return conv_methods(row.cards.least).list(call); },
     [](rl_call *call) { return conv_methods(row.cards.least).plan(call); }},
};

} // namespace

constexpr Family family = {row, operations, std::size(operations)};

} // namespace rl::simt
