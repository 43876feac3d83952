// Each of b2b's two products as a GEMM of its own.
#pragma once

#include <ridgeline/kernel.h>

#include <string>
#include <vector>

namespace rl::b2b {

inline rl_problem gemm_of(const rl_problem &whole, size_t index) {
    const rl_b2b &b2b = whole.b2b;
    rl_problem problem = whole;
    problem.op = RL_OP_GEMM;
    problem.out = index == 0 ? whole.type : whole.out;
    rl_gemm &gemm = problem.gemm = {};
    gemm.m = b2b.m;
    gemm.n = gemm.ldd = index == 0 ? b2b.n0 : b2b.n1;
    gemm.k = gemm.lda = gemm.ldb = index == 0 ? b2b.k0 : b2b.n0;
    gemm.batch = b2b.batch;
    gemm.layout = RL_LAYOUT_NT;
    gemm.epilogue = index == 0 ? b2b.epilogue0 : b2b.epilogue1;
    gemm.b_type = whole.type;
    return problem;
}

// "128x64" or "128x64.parallel4"; a slash would read as the pair's own split.
inline std::string label_of(const rl_candidate &candidate) {
    static const char *const modes[] = {"", "serial", "parallel", "stream"};
    const std::string split = modes[candidate.split_mode] + std::to_string(candidate.split_k);
    return candidate.name + (candidate.split_k > 1 ? "." + split : "");
}

// What list(call) offers for one of the two GEMMs of the call's problem. Empty after rl_fail.
template <class List>
std::vector<rl_candidate> gemm_candidates(rl_call *call, size_t index, const char *family, List list) {
    std::vector<rl_candidate> candidates;
    const rl_problem problem = gemm_of(*call->problem, index);
    rl_call asking = *call;
    asking.problem = &problem;
    asking.harness = &candidates;
    asking.offer = [](rl_call *from, const rl_candidate *candidate, size_t) {
        static_cast<std::vector<rl_candidate> *>(from->harness)->push_back(*candidate);
    };
    if (list(&asking) == 0)
        return candidates;
    rl_fail(call, "%s declines the %s GEMM: %s", family, index == 0 ? "first" : "second", asking.message);
    return {};
}

} // namespace rl::b2b
