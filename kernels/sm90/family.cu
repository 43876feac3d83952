#include "sm90/family.cuh"

#include "int4_weights/pack.cuh"
#include "int4_weights/problem.cuh"
#include "sm90/b2b/b2b.cuh"
#include "sm90/conv/conv.cuh"
#include "sm90/gemm/gated.cuh"
#include "sm90/gemm/gemm.cuh"
#include "sm90/grouped/grouped.cuh"
#include "sm90/int4_weights/gemm.cuh"
#include "sm90/low_precision/gemm.cuh"
#include "tiny_batch/tiny_batch.cuh"
#include "warp/gemm.cuh"

namespace rl::sm90 {
namespace {

int decline(rl_call *call) {
    if (call->problem->type == RL_BF16 && call->problem->acc == RL_F16)
        return rl_fail(call, "tensor cores add bf16 products only in fp32");
    return 0;
}

constexpr Operation operations[] = {
    {RL_OP_GEMM, RL_INT4_GEMM, list_int4_gemm, plan_int4_gemm, int4_weights::plan_pack, int4_weights::takes},
    {RL_OP_GEMM, SM90_LOW_PRECISION_GEMM, tiny_batch::list_with<low_precision::list, true>,
     tiny_batch::plan_or<low_precision::plan>, nullptr, low_precision::takes},
    {RL_OP_GROUPED, SM90_LOW_PRECISION_GROUPED, low_precision::list, low_precision::plan, nullptr,
     low_precision::takes},
    {RL_OP_GEMM, "gemm type=f16,bf16 shared gate " RL_GEMM_KEYS, list_gated_gemm, plan_gated_gemm, nullptr,
     [](const rl_problem &problem) { return problem.gemm.gate != RL_ACT_NONE; }},
    {RL_OP_GEMM, "gemm type=f16,bf16 acc shared " RL_GEMM_KEYS, tiny_batch::list_with<list_gemm, true>,
     tiny_batch::plan_or<plan_gemm>},
    {RL_OP_GROUPED, "grouped type=f16,bf16 out mul gate groups ragged " RL_MATRIX_KEYS, list_grouped,
     plan_grouped},
    {RL_OP_CONV, SM90_CONV_KEYS, list_conv, plan_conv},
    {RL_OP_B2B, "b2b type=f16,bf16 acc " RL_B2B_KEYS, list_b2b, plan_b2b},
};

} // namespace

constexpr Family family = {family_row("sm90"), operations, std::size(operations), decline};

} // namespace rl::sm90
