#include "sm75/family.cuh"

#include "core/arithmetic.cuh"
#include "sm75/b2b.cuh"
#include "sm75/conv.cuh"
#include "sm75/gemm.cuh"

namespace rl::sm75 {
namespace {

constexpr const FamilyRow &row = family_row("sm75");

GemmKernels gemm_kernels_for(const rl_problem &problem) {
    switch (arithmetic_of(problem)) {
    case Arithmetic::f16:
        return f16_gemm_kernels(problem.gemm.layout);
    case Arithmetic::f16_accumulator:
        return f16_sum_gemm_kernels(problem.gemm.layout);
    case Arithmetic::bf16:
        break;
    }
    no_kernels_for(problem);
}

constexpr Operation operations[] = {
    {RL_OP_GEMM, "gemm type=f16 acc shared " RL_GEMM_KEYS,
     [](rl_call *call) { return list_gemm(call, gemm_kernels_for(*call->problem), row.cards.least); },
     [](rl_call *call) { return plan_gemm(call, gemm_kernels_for(*call->problem)); }},
    {RL_OP_B2B, "b2b type=f16 acc " RL_B2B_KEYS,
     [](rl_call *call) { return list_fused(call, b2b_kernels(*call->problem), family); },
     [](rl_call *call) { return plan_fused(call, b2b_kernels(*call->problem), family); }},
    {RL_OP_CONV, "conv type=f16,f32 acc " RL_CONV_KEYS,
     [](rl_call *call) { return conv_methods(row.cards.least).list(call); },
     [](rl_call *call) { return conv_methods(row.cards.least).plan(call); }},
};

} // namespace

constexpr Family family = {row, operations, std::size(operations)};

} // namespace rl::sm75
