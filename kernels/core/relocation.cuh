// One plan for any addresses. Planning runs twice, with every address replaced by a placeholder and then by
// another, and the words of the parameters that moved with them are addresses. A launch adds the real ones,
// as a loader does to a program. So planning may offset an address, and must not transform it in another way.
#pragma once

#include "core/launches.cuh"

#include <functional>

namespace rl {

// Of the call's addresses, only which are null and how they lie to 16 bytes counts.
int plan_for_any_addresses(rl_call *call, const std::function<int(rl_call *, Launches &)> &plan,
                           Launches &launches);

// Queues them on the call's stream, for its addresses. It allocates nothing, and threads may share
// `launches`.
int launch_all(rl_call *call, const Launches &launches);

} // namespace rl
