#include "core/family.cuh"

#include <utility>

namespace rl {

namespace {

// Null after rl_fail.
const Operation *operation_for(rl_call *call, const Family &family) {
    for (const Operation &operation : family)
        if (operation.op == call->problem->op &&
            (operation.takes == nullptr || operation.takes(*call->problem)))
            return &operation;
    rl_fail(call, "has no kernel for this operation");
    return nullptr;
}

int require_card(rl_call *call, const Cards &cards) {
    const int capability = call->device->compute_capability;
    if (cards.include(capability))
        return 0;
    return rl_fail(call, "needs compute capability %d.%d%s, the card has %d.%d", cards.least / 10,
                   cards.least % 10, cards.and_later ? "" : " exactly", capability / 10, capability % 10);
}

int plan_into(Launches &launches, rl_call *call, int (*plan)(rl_call *call)) {
    rl_call planning = *call;
    planning.state = &launches;
    return plan(&planning) == 0 ? 0 : rl_fail(call, "%s", planning.message);
}

} // namespace

int Family::list(rl_call *call) const {
    const Operation *const operation = operation_for(call, *this);
    if (operation == nullptr || require_card(call, row.cards) != 0 ||
        (decline != nullptr && decline(call) != 0) || ptx::decline_if_too_big_to_emulate(call) != 0)
        return -1;
    return operation->list(call);
}

int Family::list_named(rl_call *call, const char *name) const {
    rl_candidate wanted = {};
    snprintf(wanted.name, sizeof wanted.name, "%s", name);
    const rl_candidate *const before = std::exchange(call->candidate, &wanted);
    const int status = list(call);
    call->candidate = before;
    return status;
}

int Family::plan(rl_call *call, Launches &launches) const {
    const Operation *const operation = operation_for(call, *this);
    return operation == nullptr ? -1 : plan_into(launches, call, operation->plan);
}

int Family::plan_pack(rl_call *call, Launches &launches) const {
    if (call->candidate->packed_bytes == 0)
        return 0;
    const Operation *const operation = operation_for(call, *this);
    if (operation == nullptr)
        return -1;
    if (operation->plan_pack == nullptr)
        return rl_fail(call, "the candidate has packed_bytes, but its operation has no pack step");
    return plan_into(launches, call, operation->plan_pack);
}

} // namespace rl
