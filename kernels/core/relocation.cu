#include "core/relocation.cuh"

#include <array>

namespace rl {

namespace {

using TensorMember = rl_tensor rl_call::*;
constexpr TensorMember tensors[] = {&rl_call::a,      &rl_call::b,      &rl_call::c,       &rl_call::d,
                                    &rl_call::b1,     &rl_call::c1,     &rl_call::a_scale, &rl_call::b_scale,
                                    &rl_call::b_zero, &rl_call::offsets};
constexpr size_t address_count = 2 * std::size(tensors) + 3;

// No tensor reaches halfway to the next placeholder.
constexpr uint64_t spacing = uint64_t{1} << 40, alignment = 16;

// The lowest byte moves too. The padding after a small member may hold the upper bytes of some address, and
// would else make that member look like one.
constexpr uint64_t second_round = (uint64_t{1} << 46) + 128;

uint64_t placeholder(size_t address) {
    return (address + 1) * spacing;
}

// Calls visit(index, pointer) for each.
template <class Visit>
void for_each_address(rl_call &call, Visit visit) {
    size_t index = 0;
    for (const TensorMember tensor : tensors) {
        visit(index++, (call.*tensor).data);
        visit(index++, (call.*tensor).items);
    }
    for (void **buffer : {&call.plan, &call.scratch, &call.packed})
        visit(index++, *buffer);
}

rl_call with_placeholders(rl_call call, uint64_t shift) {
    for_each_address(call, [&](size_t index, auto &pointer) {
        if (pointer != nullptr)
            pointer = reinterpret_cast<std::remove_reference_t<decltype(pointer)>>(
                placeholder(index) + shift + reinterpret_cast<uintptr_t>(pointer) % alignment);
    });
    return call;
}

void find_relocations(PlannedLaunch &planned, const PlannedLaunch &moved) {
    for (size_t word = 0; word < planned.words.size(); word++) {
        const size_t address = (planned.words[word] + spacing / 2) / spacing - 1;
        if (moved.words[word] - planned.words[word] == second_round && address < address_count) {
            planned.words[word] -= placeholder(address);
            planned.relocations.push_back({word, address});
        }
    }
}

} // namespace

int plan_for_any_addresses(rl_call *call, const std::function<int(rl_call *, Launches &)> &plan,
                           Launches &launches) {
    Launches moved;
    rl_call first = with_placeholders(*call, 0), second = with_placeholders(*call, second_round);
    if (plan(&first, launches) != 0 || plan(&second, moved) != 0)
        return rl_fail(call, "%s", first.message[0] != '\0' ? first.message : second.message);
    for (size_t i = 0; i < std::max(launches.size(), moved.size()); i++) {
        if (launches.size() != moved.size() || launches[i].queue != moved[i].queue ||
            launches[i].kernel != moved[i].kernel)
            return rl_fail(call, "the choice of kernels depends on the addresses");
        find_relocations(launches[i], moved[i]);
    }
    return 0;
}

int launch_all(rl_call *call, const Launches &launches) {
    std::array<uint64_t, address_count> addresses;
    for_each_address(*call, [&](size_t index, auto pointer) {
        addresses[index] = reinterpret_cast<uintptr_t>(pointer) / alignment * alignment;
    });
    for (const PlannedLaunch &planned : launches) {
        alignas(128) unsigned char parameters[most_parameter_bytes];
        memcpy(parameters, planned.words.data(), 8 * planned.words.size());
        for (const auto &[word, address] : planned.relocations) {
            const uint64_t relocated = planned.words[word] + addresses[address];
            memcpy(parameters + 8 * word, &relocated, sizeof relocated);
        }
        if (planned.queue(call, planned, parameters) != 0)
            return -1;
    }
    return 0;
}

} // namespace rl
