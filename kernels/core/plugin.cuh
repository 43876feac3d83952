// Makes a plug-in of a family:
//
//     RL_KERNEL = rl::plugin_of<rl::sm80::family>();
#pragma once

#include "core/family.cuh"
#include "core/relocation.cuh"

#include <memory>
#include <string>

namespace rl {

struct Prepared {
    Launches launches, packing;
    std::string fault;
};

// Exceptions must not reach a caller in C.
template <class Body>
int reporting_exceptions(rl_call *call, Body body) {
    try {
        return body();
    } catch (const std::exception &error) {
        return rl_fail(call, "%s", error.what());
    }
}

// A failed prepare is only a skip. A candidate that was offered and cannot be planned is a fault, so its
// launch fails.
inline int prepare_launches(rl_call *call, const Family &family) {
    auto prepared = std::make_unique<Prepared>();
    const auto plan = [&](rl_call *planning, Launches &into) { return family.plan(planning, into); };
    const auto plan_pack = [&](rl_call *planning, Launches &into) {
        return family.plan_pack(planning, into);
    };
    if (plan_for_any_addresses(call, plan, prepared->launches) != 0 ||
        plan_for_any_addresses(call, plan_pack, prepared->packing) != 0)
        prepared->fault = call->message;
    call->state = prepared.release();
    return 0;
}

template <Launches Prepared::*Which>
int launch_prepared(rl_call *call) {
    const Prepared &prepared = *static_cast<const Prepared *>(call->state);
    return prepared.fault.empty() ? launch_all(call, prepared.*Which)
                                  : rl_fail(call, "%s", prepared.fault.c_str());
}

inline std::string accepts_of(const Family &family) {
    std::string text;
    for (const Operation &operation : family)
        text.append(text.empty() ? "" : "; ").append(operation.accepts);
    return text;
}

template <const Family &Of>
rl_kernel plugin_of() {
    static const std::string accepts = accepts_of(Of);
    return {RL_KERNEL_HEADER,
            .name = Of.row.name,
            .accepts = accepts.c_str(),
            .target = ptx::target,
            .list = [](rl_call *call) { return reporting_exceptions(call, [&] { return Of.list(call); }); },
            .prepare =
                [](rl_call *call) {
                    return reporting_exceptions(call, [&] { return prepare_launches(call, Of); });
                },
            .launch = launch_prepared<&Prepared::launches>,
            .release = [](rl_call *call) { delete static_cast<Prepared *>(call->state); },
            .role = RL_ROLE_FAMILY,
            .pack = launch_prepared<&Prepared::packing>,
            .list_named =
                [](rl_call *call, const char *name) {
                    return reporting_exceptions(call, [&] { return Of.list_named(call, name); });
                }};
}

} // namespace rl
