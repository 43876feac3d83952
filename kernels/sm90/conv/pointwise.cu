#include "sm90/conv/pointwise.cuh"

#include "core/conv_axes.cuh"
#include "sm90/gemm/gemm.cuh"

#include <utility>

namespace rl::sm90 {

namespace {

rl_gemm dense_gemm(const rl_conv &conv, int64_t m, int64_t n, int64_t k, rl_layout layout) {
    rl_gemm gemm = {};
    gemm.m = m;
    gemm.n = gemm.ldd = n;
    gemm.k = k;
    gemm.batch = conv.layout == RL_NCHW ? conv.n : 1;
    gemm.lda = rl_a_transposed(layout) ? m : k;
    gemm.ldb = rl_b_transposed(layout) ? k : n;
    gemm.layout = layout;
    gemm.epilogue = conv.epilogue;
    gemm.split = conv.split;
    return gemm;
}

rl_gemm gemm_of(const rl_conv &conv) {
    const int64_t plane = x_positions(conv), pixels = conv.n * plane;
    const bool planar = conv.layout == RL_NCHW;
    switch (conv.pass) {
    case RL_FPROP:
        return planar ? dense_gemm(conv, conv.k, plane, conv.c, RL_LAYOUT_NN)
                      : dense_gemm(conv, pixels, conv.k, conv.c, RL_LAYOUT_NT);
    case RL_DGRAD:
        return planar ? dense_gemm(conv, conv.c, plane, conv.k, RL_LAYOUT_TN)
                      : dense_gemm(conv, pixels, conv.c, conv.k, RL_LAYOUT_NN);
    default:
        return dense_gemm(conv, conv.k, conv.c, pixels, planar ? RL_LAYOUT_NT : RL_LAYOUT_TN);
    }
}

// Under NCHW the filter is A, shared by a batch of images.
void batch_images(rl_call *call, const rl_gemm &gemm) {
    std::swap(call->a, call->b);
    call->a.batch_stride = 0;
    call->b.batch_stride = gemm.k * gemm.n;
    call->c.batch_stride = call->d.batch_stride = gemm.m * gemm.n;
}

// The harness knows a call by its address, so this one is changed and then put back.
int run_as_gemm(rl_call *call, int (*run)(rl_call *)) {
    const rl_call original = *call;
    const rl_conv &conv = original.problem->conv;
    rl_problem problem = *original.problem;
    problem.op = RL_OP_GEMM;
    problem.gemm = gemm_of(conv);
    problem.gemm.b_type = problem.type;
    call->problem = &problem;
    if (conv.layout == RL_NCHW && conv.pass != RL_WGRAD)
        batch_images(call, problem.gemm);
    const int status = run(call);
    call->problem = original.problem;
    call->a = original.a;
    call->b = original.b;
    call->c = original.c;
    call->d = original.d;
    return status;
}

} // namespace

bool is_plain_gemm(const rl_problem &problem) {
    const rl_conv &conv = problem.conv;
    if (problem.type == RL_F32 || !depth_axis(conv).is_pointwise() || !height_axis(conv).is_pointwise() ||
        !width_axis(conv).is_pointwise())
        return false;
    const bool planar = conv.layout == RL_NCHW, is_wgrad = conv.pass == RL_WGRAD;
    const bool adds_vector = conv.epilogue.beta != 0 && conv.epilogue.bias == RL_BIAS_VECTOR;
    if (adds_vector && (planar || is_wgrad)) // it would run along the rows
        return false;
    return !planar || conv.n == 1 || (!is_wgrad && (conv.c % 8 | x_positions(conv) % 8) == 0);
}

int list_pointwise(rl_call *call) {
    return run_as_gemm(call, list_gemm);
}

int plan_pointwise(rl_call *call) {
    return run_as_gemm(call, plan_gemm);
}

} // namespace rl::sm90
