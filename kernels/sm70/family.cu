#include "sm70/family.cuh"

#include "sm70/conv.cuh"
#include "sm70/gemm.cuh"

namespace rl::sm70 {
namespace {

constexpr const FamilyRow &row = family_row("sm70");

constexpr Operation operations[] = {
    {RL_OP_GEMM, "gemm type=f16 acc shared " RL_GEMM_KEYS,
     [](rl_call *call) { return list_gemm(call, gemm_kernels_for(*call->problem), row.cards.least); },
     [](rl_call *call) { return plan_gemm(call, gemm_kernels_for(*call->problem)); }},
    {RL_OP_CONV, "conv type=f16,f32 acc " RL_CONV_KEYS,
     [](rl_call *call) { return conv_methods(row.cards.least).list(call); },
     [](rl_call *call) { return conv_methods(row.cards.least).plan(call); }},
};

} // namespace

constexpr Family family = {row, operations, std::size(operations)};

} // namespace rl::sm70
