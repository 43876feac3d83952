// Makes a plug-in of a family:
//
//     RL_KERNEL = rl::plugin_of<rl::sm80::family>();
#pragma once

#include "core/family.cuh"

#include <string>

namespace rl {

// A failed prepare is only a skip. A candidate that was offered and cannot be planned is a fault, so its
// launch fails.
inline int prepare_launches(rl_call *call, const Family &family) {
    Launches *const launches = new Launches;
    call->state = launches;
    if (family.plan(call, *launches) != 0)
        *launches = {[reason = std::string(call->message)](rl_call *launching) {
            return rl_fail(launching, "%s", reason.c_str());
        }};
    return 0;
}

inline int pack_weights(rl_call *call, const Family &family) {
    Launches launches;
    return family.plan_pack(call, launches) != 0 ? -1 : launch_all(call, launches);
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
            .list = [](rl_call *call) { return Of.list(call); },
            .prepare = [](rl_call *call) { return prepare_launches(call, Of); },
            .launch = [](rl_call *call) { return launch_all(call, *static_cast<Launches *>(call->state)); },
            .release = [](rl_call *call) { delete static_cast<Launches *>(call->state); },
            .role = RL_ROLE_FAMILY,
            .pack = [](rl_call *call) { return pack_weights(call, Of); }};
}

} // namespace rl
