#include "sm90/conv/conv.cuh"

#include "groupwise/groupwise.cuh"
#include "sm90/conv/halo.cuh"
#include "sm90/conv/implicit.cuh"
#include "sm90/conv/pointwise.cuh"

#include <algorithm>

namespace rl::sm90 {

namespace {

int list_both_kernels(rl_call *call) {
    ConvOptions options = implicit_options(call);
    for (const ConvOption &option : halo_options(call))
        options.push_back(option);
    if (options.empty())
        return -1;
    call->message[0] = '\0';
    std::stable_sort(options.begin(), options.end(),
                     [](const ConvOption &a, const ConvOption &b) { return a.seconds < b.seconds; });
    for (const ConvOption &option : options)
        rl_offer(call, &option.candidate);
    return 0;
}

int list_groupwise(rl_call *call) {
    if (const char *const need = groupwise::unmet_need(*call->problem))
        return rl_fail(call, "takes groups only with %s", need);
    const std::vector<rl_candidate> candidates = groupwise::candidates(call);
    for (const rl_candidate &candidate : candidates)
        rl_offer(call, &candidate);
    return candidates.empty() ? rl_fail(call, "takes groups only where one of its tiles fits") : 0;
}

} // namespace

int list_conv(rl_call *call) {
    const rl_problem &problem = *call->problem;
    if (problem.conv.groups > 1)
        return list_groupwise(call);
    if (problem.type == RL_F32 && problem.mul != RL_F16)
        return rl_fail(call, "takes fp32 operands only with mul=f16");
    return is_plain_gemm(problem) ? list_pointwise(call) : list_both_kernels(call);
}

int plan_conv(rl_call *call) {
    if (call->problem->conv.groups > 1)
        return groupwise::plan(call);
    if (is_plain_gemm(*call->problem))
        return plan_pointwise(call);
    return is_halo(*call->candidate) ? plan_halo(call) : plan_implicit(call);
}

} // namespace rl::sm90
