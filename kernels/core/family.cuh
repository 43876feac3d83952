// A family of kernels as a value: what it does for each operation. core/plugin.cuh makes a plug-in of it.
#pragma once

#include "core/families.cuh"
#include "core/launches.cuh"

#include <iterator>

namespace rl {

// Functions return 0, or rl_fail(...).
struct Operation {
    rl_op op;
    const char *accepts; // its clause of rl_kernel.accepts
    // Offers the candidates, or declines.
    int (*list)(rl_call *call);
    // Works out everything about the call's candidate, and hands the outcome to add_launch and add_fill.
    int (*plan)(rl_call *call);
    // The same for the launches that fill `packed`, if the candidate has packed_bytes.
    int (*plan_pack)(rl_call *call) = nullptr;
    // Where an operation has several rows, a problem goes to the first that takes it. Null takes any.
    bool (*takes)(const rl_problem &problem) = nullptr;
};

// For an Operation's `list`: the name that Family::list_named asks for, or null.
inline const char *wanted_name(const rl_call &call) {
    return call.candidate == nullptr ? nullptr : call.candidate->name;
}

struct Family {
    const FamilyRow &row;
    const Operation *operations;
    size_t operation_count;
    int (*decline)(rl_call *call) = nullptr; // for what `accepts` cannot say, in any operation

    const Operation *begin() const { return operations; }
    const Operation *end() const { return operations + operation_count; }

    int list(rl_call *call) const;
    // The same, and also what it can run under this name but would not offer unasked.
    int list_named(rl_call *call, const char *name) const;
    // Appends what the call's candidate launches. They hold for the call's addresses only.
    int plan(rl_call *call, Launches &launches) const;
    // The same for what must run first, and again whenever B changes. Most candidates append nothing.
    int plan_pack(rl_call *call, Launches &launches) const;
};

} // namespace rl
