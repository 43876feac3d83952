#include "sm80/family.cuh"

#include "core/arithmetic.cuh"
#include "sm80/b2b.cuh"
#include "sm80/conv.cuh"
#include "sm80/gemm.cuh"
#include "tiny_batch/tiny_batch.cuh"

namespace rl::sm80 {
namespace {

constexpr const FamilyRow &row = family_row("sm80");

GemmKernels gemm_kernels_for(const rl_problem &problem) {
    switch (arithmetic_of(problem)) {
    case Arithmetic::f16:
        return f16_gemm_kernels(problem.gemm.layout);
    case Arithmetic::bf16:
        return bf16_gemm_kernels(problem.gemm.layout);
    case Arithmetic::f16_accumulator:
        return f16_sum_gemm_kernels(problem.gemm.layout);
    }
    no_kernels_for(problem);
}

int decline(rl_call *call) {
    if (call->problem->acc == RL_F16 && call->problem->type != RL_F16)
        return rl_fail(call, "only f16 operands accumulate in f16");
    return 0;
}

int list_tiled_gemm(rl_call *call) {
    return list_gemm(call, gemm_kernels_for(*call->problem), row.cards.least);
}

int plan_tiled_gemm(rl_call *call) {
    return plan_gemm(call, gemm_kernels_for(*call->problem));
}

constexpr Operation operations[] = {
    {RL_OP_GEMM, "gemm type=f16,bf16 acc " RL_GEMM_KEYS, tiny_batch::list_with<list_tiled_gemm, true>,
     tiny_batch::plan_or<plan_tiled_gemm>},
    {RL_OP_B2B, "b2b type=f16,bf16 acc " RL_B2B_KEYS,
     [](rl_call *call) { return list_fused(call, b2b_kernels(*call->problem), row.cards.least); },
     [](rl_call *call) { return plan_fused(call, b2b_kernels(*call->problem)); }},
    {RL_OP_CONV, "conv type acc " RL_CONV_KEYS,
     [](rl_call *call) { return conv_methods(row.cards.least).list(call); },
     [](rl_call *call) { return conv_methods(row.cards.least).plan(call); }},
};

} // namespace

constexpr Family family = {row, operations, std::size(operations), decline};

} // namespace rl::sm80
