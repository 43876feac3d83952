#include "sm80/conv.cuh"

#include "core/arithmetic.cuh"
#include "groupwise/groupwise.cuh"

namespace rl::sm80 {

namespace {

conv::ImplicitKernels kernels_for(const rl_problem &problem, conv::Form form) {
    switch (arithmetic_of(problem)) {
    case Arithmetic::f16:
        return f16_conv_kernels(form);
    case Arithmetic::bf16:
        return bf16_conv_kernels(form);
    case Arithmetic::f16_accumulator:
        return f16_sum_conv_kernels(form);
    }
    no_kernels_for(problem);
}

} // namespace

conv::Methods conv_methods(int least_capability) {
    return {least_capability,
            {kernels_for, true},
            {{groupwise::candidates, groupwise::plan},
             thin_input_path(),
             thin_phases_path(),
             thin_output_path(),
             conv::depthwise_path(),
             conv::depthwise_gradient_path(),
             conv::few_channels_path(true)}};
}

} // namespace rl::sm80
