// unfused: b2b as two of our own GEMMs, with the intermediate in scratch. It shows whether fusing pays.
#include "core/b2b/halves.cuh"
#include "core/b2b/operands.cuh"
#include "core/integers.cuh"
#include "ptx/launch.cuh"
#include "yardsticks/family.cuh"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

namespace rl::unfused {
namespace {

// Among each GEMM's first `paired` candidates every pair is offered; later ones meet the other's default.
constexpr size_t paired = 4, most_each = 16;

struct Half {
    rl_problem problem;
    rl_candidate candidate;
    rl_call call;
    rl_named_tensor intermediate;
    std::array<const rl_named_tensor *, 4> tensors; // A, B, C and D, under the names that b2b gives them
};

struct Pair {
    const rl_kernel *family;
    std::array<Half, 2> halves;
    size_t prepared; // how many of them
};

using b2b::gemm_of;
using b2b::label_of;

// The GEMM's candidate that a pair's name holds, even if it is no longer among the likely ones. Empty after
// rl_fail.
std::optional<rl_candidate> named_half(rl_call *call, const rl_kernel &family, size_t index,
                                       const std::string &pair) {
    const size_t plus = pair.find('+');
    const std::string label = index == 0 ? pair.substr(0, plus) : pair.substr(plus + 1);
    const std::string name = label.substr(0, label.find('.'));
    const auto list = [&](rl_call *half) { return family.list_named(half, name.c_str()); };
    const std::vector<rl_candidate> candidates = b2b::gemm_candidates(call, index, family.name, list);
    for (const rl_candidate &candidate : candidates)
        if (label_of(candidate) == label)
            return candidate;
    if (!candidates.empty())
        rl_fail(call, "%s does not offer %s for this case", family.name, label.c_str());
    return {};
}

size_t aligned(size_t bytes) {
    return rl::round_up<size_t>(bytes, 256);
}

// It lies at the start of the scratch.
rl_tensor intermediate_of(const rl_call *call) {
    const rl_b2b &b2b = call->problem->b2b;
    const int64_t elements = b2b.m * b2b.n0;
    return {call->scratch, elements, nullptr, b2b.batch,
            static_cast<size_t>(elements) * rl_type_bytes(call->problem->type)};
}

size_t intermediate_bytes(const rl_call *call) {
    return aligned(intermediate_of(call).item_bytes * static_cast<size_t>(call->problem->b2b.batch));
}

void offer_pair(rl_call *call, const rl_kernel &family, const rl_candidate &first,
                const rl_candidate &second) {
    const std::string name = label_of(first) + "+" + label_of(second);
    rl_candidate candidate = {};
    if (name.size() >= sizeof candidate.name)
        return;
    snprintf(candidate.name, sizeof candidate.name, "%s", name.c_str());
    snprintf(candidate.notes, sizeof candidate.notes, "two GEMMs of %s", family.name);
    candidate.instruction = first.instruction;
    candidate.plan_bytes = aligned(first.plan_bytes) + second.plan_bytes;
    candidate.scratch_bytes = intermediate_bytes(call) + aligned(first.scratch_bytes) + second.scratch_bytes;
    snprintf(reinterpret_cast<char *>(candidate.data), sizeof candidate.data, "%s", family.name);
    rl_offer(call, &candidate);
}

int list(rl_call *call) {
    const std::vector<const char *> names = families_for(call);
    const rl_kernel *const family = names.empty() ? nullptr : load_family(call, names.front());
    if (family == nullptr)
        return -1;
    std::vector<rl_candidate> lists[2];
    for (size_t i = 0; i < 2; i++)
        if ((lists[i] = b2b::gemm_candidates(call, i, family->name, family->list)).empty())
            return -1;
    // The emulator times nothing, and the families' own tests run all their candidates.
    const size_t most = ptx::target == RL_TARGET_EMULATED ? 1 : most_each;
    for (size_t first = 0; first < std::min(lists[0].size(), most); first++)
        for (size_t second = 0; second < std::min(lists[1].size(), most); second++)
            if ((first < paired && second < paired) || first == 0 || second == 0)
                offer_pair(call, *family, lists[0][first], lists[1][second]);
    return 0;
}

// A run under a suite's `fit` line stores the pair of an older family.
int list_named(rl_call *call, const char *name) {
    for (const char *const family_name : families_for(call)) {
        const rl_kernel *const family = load_family(call, family_name);
        const auto first = family != nullptr ? named_half(call, *family, 0, name) : std::nullopt;
        const auto second = first ? named_half(call, *family, 1, name) : std::nullopt;
        if (first && second) {
            offer_pair(call, *family, *first, *second);
            return 0;
        }
    }
    return -1;
}

rl_named_tensor described_intermediate(const rl_call *call, rl_tensor_role role) {
    const rl_b2b &b2b = call->problem->b2b;
    return {
        "D0", role,   call->problem->type, intermediate_of(call), 2, {b2b.m, b2b.n0}, {b2b.n0, 1}, nullptr,
        {},   nullptr};
}

void bind_tensors(const rl_call *call, Half &half, bool is_first) {
    const auto named = [&](const char *name) { return rl_find_tensor(call, name); };
    half.intermediate = described_intermediate(call, is_first ? RL_TENSOR_RESULT : RL_TENSOR_OPERAND);
    if (is_first)
        half.tensors = {named("A"), named("B0"), named("C0"), &half.intermediate};
    else
        half.tensors = {&half.intermediate, named("B1"), named("C1"), named("D1")};
    half.call.tensors = half.tensors.data();
    half.call.tensor_count = static_cast<int>(half.tensors.size());
    half.call.a = half.tensors[0]->memory;
    half.call.b = half.tensors[1]->memory;
    half.call.c = half.tensors[2]->memory;
    half.call.d = half.tensors[3]->memory;
    half.call.b1 = half.call.c1 = {};
}

// Gives each GEMM its tensors, and its part of the plan and the scratch.
void bind(const rl_call *call, Pair &pair) {
    size_t plan_offset = 0, scratch_offset = intermediate_bytes(call);
    for (size_t i = 0; i < 2; i++) {
        Half &half = pair.halves[i];
        void *const state = half.call.state;
        half.call = *call;
        half.call.state = state;
        half.call.problem = &half.problem;
        half.call.candidate = &half.candidate;
        bind_tensors(call, half, i == 0);
        half.call.plan =
            half.candidate.plan_bytes > 0 ? static_cast<char *>(call->plan) + plan_offset : nullptr;
        half.call.scratch = static_cast<char *>(call->scratch) + scratch_offset;
        plan_offset += aligned(half.candidate.plan_bytes);
        scratch_offset += aligned(half.candidate.scratch_bytes);
    }
}

int choose_halves(rl_call *call, Pair &pair) {
    for (size_t i = 0; i < 2; i++) {
        const auto chosen = named_half(call, *pair.family, i, call->candidate->name);
        if (!chosen)
            return -1;
        pair.halves[i] = {gemm_of(*call->problem, i), *chosen, {}, {}, {}};
    }
    bind(call, pair);
    return 0;
}

int prepare_halves(rl_call *call, Pair &pair) {
    for (Half &half : pair.halves) {
        if (pair.family->prepare != nullptr && pair.family->prepare(&half.call) != 0)
            return rl_fail(call, "%s", half.call.message);
        pair.prepared++;
    }
    return 0;
}

void release(rl_call *call) {
    Pair *const pair = static_cast<Pair *>(call->state);
    for (size_t i = 0; i < pair->prepared && pair->family->release != nullptr; i++)
        pair->family->release(&pair->halves[i].call);
    delete pair;
    call->state = nullptr;
}

int prepare(rl_call *call) {
    Pair *const pair =
        new Pair{load_family(call, reinterpret_cast<const char *>(call->candidate->data)), {}, 0};
    call->state = pair;
    if (pair->family != nullptr && choose_halves(call, *pair) == 0 && prepare_halves(call, *pair) == 0)
        return 0;
    release(call);
    return -1;
}

// Like the families, it serves any addresses, and threads may share it.
int launch(rl_call *call) {
    Pair pair = *static_cast<const Pair *>(call->state);
    bind(call, pair);
    for (Half &half : pair.halves) {
        half.call.bank_conflicts = call->bank_conflicts;
        if (pair.family->launch(&half.call) != 0)
            return rl_fail(call, "%s", half.call.message);
        call->bank_conflicts = half.call.bank_conflicts;
    }
    return 0;
}

} // namespace
} // namespace rl::unfused

RL_KERNEL = {RL_KERNEL_HEADER,
             .name = "unfused",
             .accepts = "b2b type acc " RL_B2B_KEYS,
             .target = ptx::target,
             .list = rl::unfused::list,
             .prepare = rl::unfused::prepare,
             .launch = rl::unfused::launch,
             .release = rl::unfused::release,
             .role = RL_ROLE_YARDSTICK,
             .list_named = rl::unfused::list_named};
