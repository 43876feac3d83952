// Lists and plans `gemm` and `grouped` on the general kernel.
#pragma once

#include "warp/general/kernel.cuh"

namespace rl::warp {

template <class Operand>
struct GeneralKernel {
    Config config;
    ptx::Kernel<GeneralParameters<Operand>> kernel;
    int least_capability;
};

template <class Operand>
using GeneralKernels = std::vector<GeneralKernel<Operand>>;

// What a family makes of the operands.
struct OperandCosts {
    int64_t element_bytes;
    size_t scratch_bytes; // at the start of the scratch, filled by a launch before the general kernel
};

// The parts of the two templates below that do not depend on the family.
int offer_general(rl_call *call, const std::vector<Config> &configs, OperandCosts costs);
GeneralWork plan_general_work(rl_call *call, const Config &config, OperandCosts costs);
int plan_general_reduction(rl_call *call, const GeneralWork &work);

template <class Operand>
int list_general(rl_call *call, const GeneralKernels<Operand> &kernels, OperandCosts costs) {
    std::vector<Config> configs;
    for (const auto &[config, kernel, least_capability] : kernels) {
        if (require_code(call, ptx::code_architecture(kernel), least_capability) != 0)
            return -1;
        configs.push_back(config);
        configs.back().register_blocks = ptx::blocks_per_sm(call, kernel, config.threads, 0);
    }
    return offer_general(call, configs, costs);
}

// place(a, b) says where the operands are, and adds the launch that puts them there.
template <class Operand, class Place>
int plan_general(rl_call *call, const GeneralKernels<Operand> &kernels, OperandCosts costs, Place place) {
    const GeneralKernel<Operand> &chosen =
        kernels[static_cast<size_t>(choice_of(*call->candidate).config_id)];
    GeneralParameters<Operand> parameters = {plan_general_work(call, chosen.config, costs), {}, {}};
    ptx::Launch launch = {call->candidate->name,
                          {parameters.schedule.blocks()},
                          chosen.config.threads,
                          chosen.config.shared_bytes(INT32_MAX)};
    launch.dependent = costs.scratch_bytes > 0;
    if (place(parameters.a, parameters.b) != 0 || add_launch(call, chosen.kernel, launch, parameters) != 0)
        return -1;
    return plan_general_reduction(call, parameters);
}

} // namespace rl::warp
