#include "sm80/family.cuh"

#include "core/arithmetic.cuh"
#include "int4_weights/pack.cuh"
#include "int4_weights/problem.cuh"
#include "sm80/b2b.cuh"
#include "sm80/conv.cuh"
#include "sm80/gemm.cuh"
#include "sm80/general/general.cuh"
#include "sm80/int4_gemm.cuh"
#include "tiny_batch/tiny_batch.cuh"
#include "warp/general/need.cuh"

namespace rl::sm80 {
namespace {

constexpr const FamilyRow &row = family_row("sm80");

GemmKernels gemm_kernels_for(const rl_problem &problem) {
    switch (problem.type == RL_F32 && problem.mul == RL_BF16 ? Arithmetic::bf16 : arithmetic_of(problem)) {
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

bool is_general(const rl_problem &problem) {
    return needs_general_kernel(problem) || (problem.type == RL_F32 && problem.mul == RL_TF32);
}

// clang-format off
#define CLAUSES(operation, keys)                                                                             \
    operation " type=f32 mul=tf32,f16,bf16 out=f16,bf16,f32,e4m3 " keys "; "                                 \
    operation " type=f16,bf16 mul out=f16,bf16,f32,e4m3 " keys "; "                                          \
    operation " " RL_8_BIT_KEYS " " keys
// clang-format on

constexpr Operation operations[] = {
    {RL_OP_GEMM, RL_INT4_GEMM, list_int4_gemm, plan_int4_gemm, int4_weights::plan_pack, int4_weights::takes},
    {RL_OP_GEMM, CLAUSES("gemm", RL_GENERAL_GEMM_KEYS), tiny_batch::list_with<list_general_gemm, true>,
     tiny_batch::plan_or<plan_general_gemm>, nullptr, is_general},
    {RL_OP_GEMM, "gemm type=f16,bf16 acc shared " RL_GEMM_KEYS, tiny_batch::list_with<list_tiled_gemm, true>,
     tiny_batch::plan_or<plan_tiled_gemm>},
    {RL_OP_GROUPED, CLAUSES("grouped", RL_GENERAL_GROUPED_KEYS), list_general_gemm, plan_general_gemm},
    {RL_OP_B2B, "b2b type=f16,bf16 acc " RL_B2B_KEYS,
     [](rl_call *call) { return list_fused(call, b2b_kernels(*call->problem), family); },
     [](rl_call *call) { return plan_fused(call, b2b_kernels(*call->problem), family); }},
    {RL_OP_CONV, "conv type acc " RL_CONV_KEYS,
     [](rl_call *call) { return conv_methods(row.cards.least).list(call); },
     [](rl_call *call) { return conv_methods(row.cards.least).plan(call); }},
};

} // namespace

constexpr Family family = {row, operations, std::size(operations), decline};

} // namespace rl::sm80
