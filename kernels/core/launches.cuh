// What planning leaves behind: kernels with their parameters complete, so that a launch only queues them.
#pragma once

#include "ptx/launch.cuh"

#include <string>
#include <vector>

namespace rl {

constexpr size_t most_parameter_bytes = 4096;

struct PlannedLaunch {
    // A word of the parameters that is an offset from one of the call's addresses.
    struct Relocation {
        size_t word, address;
    };

    int (*queue)(rl_call *call, const PlannedLaunch &planned, const void *parameters);
    void (*kernel)();
    std::string name;
    ptx::Launch launch;
    std::vector<uint64_t> words;
    std::vector<Relocation> relocations;
};

using Launches = std::vector<PlannedLaunch>;

template <class Parameters>
void append_launch(rl_call *call, PlannedLaunch planned, const Parameters &parameters) {
    static_assert(sizeof parameters <= most_parameter_bytes, "the parameters are too large");
    planned.words.resize((sizeof parameters + 7) / 8);
    memcpy(planned.words.data(), &parameters, sizeof parameters);
    static_cast<Launches *>(call->state)->push_back(std::move(planned));
}

// For an Operation's `plan`, whose call has the Launches as its state. Returns 0, or rl_fail(...).
template <class Parameters>
int add_launch(rl_call *call, ptx::Kernel<Parameters> kernel, ptx::Launch launch,
               const Parameters &parameters) {
    if (ptx::ready_launch(call, kernel, launch) != 0)
        return -1;
    const auto queue = [](rl_call *launching, const PlannedLaunch &planned, const void *bytes) {
        ptx::Launch named = planned.launch;
        named.name = planned.name.c_str();
        return ptx::launch_readied(launching, reinterpret_cast<ptx::Kernel<Parameters>>(planned.kernel),
                                   named, *static_cast<const Parameters *>(bytes));
    };
    append_launch(call, {queue, reinterpret_cast<void (*)()>(kernel), launch.name, launch, {}, {}},
                  parameters);
    return 0;
}

inline void add_fill(rl_call *call, void *destination, int byte, size_t bytes) {
    struct Fill {
        void *destination;
        size_t bytes;
        int byte;
    };
    const auto queue = [](rl_call *launching, const PlannedLaunch &, const void *parameters) {
        Fill fill;
        memcpy(&fill, parameters, sizeof fill);
        return ptx::fill(launching, fill.destination, fill.byte, fill.bytes);
    };
    append_launch(call, {queue, nullptr, {}, {}, {}, {}}, Fill{destination, bytes, byte});
}

} // namespace rl
