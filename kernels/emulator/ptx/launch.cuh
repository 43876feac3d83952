// The host side on the emulator. A launch has finished, or failed with its cause, when it returns.
#pragma once

#include "ptx/compiler.cuh"
#include "ptx/launch_shape.cuh"

namespace ptx {

constexpr rl_target target = RL_TARGET_EMULATED;

template <class Parameters>
using Kernel = void (*)(Parameters);

template <class Parameters>
int launch(rl_call *call, Kernel<Parameters> kernel, const Launch &launch, const Parameters &parameters) {
    static_assert(sizeof(Parameters) <= 4096, "a kernel's parameters are limited to 4096 bytes");
    const auto run = [&] { kernel(parameters); };
    const auto entry = [](const void *closure) { (*static_cast<decltype(&run)>(closure))(); };
    return emulator::launch(call, launch, entry, &run);
}

template <class Parameters>
int ready_launch(rl_call *call, Kernel<Parameters>, Launch &launch) {
    return check_launch(call, launch);
}

template <class Parameters>
int launch_readied(rl_call *call, Kernel<Parameters> kernel, const Launch &shape,
                   const Parameters &parameters) {
    return launch(call, kernel, shape, parameters);
}

inline int fill(rl_call *call, void *destination, int byte, size_t bytes) {
    return emulator::fill(call, destination, byte, bytes);
}

inline int upload_plan(rl_call *call, size_t plan_offset, const void *source, size_t bytes) {
    return emulator::upload_plan(call, plan_offset, source, bytes);
}

template <class Parameters>
int code_architecture(Kernel<Parameters>) {
    return architecture;
}

template <class Parameters>
int blocks_per_sm(const rl_call *call, Kernel<Parameters>, int threads, size_t shared_bytes) {
    return emulator::blocks_per_sm(call->device, threads, shared_bytes);
}

template <class Parameters>
int resident_clusters(const rl_call *call, Kernel<Parameters>, Launch launch) {
    return emulator::resident_clusters(call->device, launch);
}

inline int decline_if_too_big_to_emulate(rl_call *call) {
    return emulator::decline_if_too_big(call);
}

} // namespace ptx
