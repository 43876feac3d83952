// The forms that are compiled.
#pragma once

#include "groupwise/tiling.cuh"
#include "ptx/launch.cuh"

namespace rl::groupwise {

// A kernel for one form, which is null if the build lacks it.
template <class Parameters>
struct Compiled {
    ptx::Kernel<Parameters> kernel = nullptr;
    int most_threads = 0;

    // 0 if it cannot run.
    int blocks_per_sm(const rl_call *call, const Geometry &geometry) const {
        if (geometry.threads > most_threads ||
            geometry.shared_bytes() > call->device->shared_bytes_per_block ||
            ptx::code_architecture(kernel) < 80)
            return 0;
        return ptx::blocks_per_sm(call, kernel, geometry.threads, geometry.shared_bytes());
    }

    static ptx::Launch launch(const rl_call *call, const Geometry &geometry) {
        return {call->candidate->name,
                {geometry.channel_tiles, geometry.column_tiles, geometry.tiling.parts},
                geometry.threads,
                geometry.shared_bytes()};
    }
};

// Returns Table::of<Taps, Span>(form).
template <class Table>
auto compiled_for(const Form &form) -> decltype(Table::template of<3, 1>(form)) {
    const auto is = [&](int taps, int span) { return form.taps == taps && form.span == span; };
    if (is(3, 1))
        return Table::template of<3, 1>(form);
#ifndef RL_ONE_CONFIG
    if (is(5, 1))
        return Table::template of<5, 1>(form);
    if (is(7, 1))
        return Table::template of<7, 1>(form);
    if (is(3, 2))
        return Table::template of<3, 2>(form);
    if (is(5, 2))
        return Table::template of<5, 2>(form);
    if (is(3, 3))
        return Table::template of<3, 3>(form);
    if (is(3, 4))
        return Table::template of<3, 4>(form);
    if (is(3, 6))
        return Table::template of<3, 6>(form);
    if (is(3, 8))
        return Table::template of<3, 8>(form);
#endif
    return {};
}

} // namespace rl::groupwise
