#include "emulator/global_memory.h"

#include "emulator/machine.h"

#include <algorithm>
#include <cstring>

namespace emulator {

GlobalMemory::GlobalMemory(const rl_call &call) {
    // Results come last, so that D is what is found when C is the same memory.
    for (const bool results : {false, true})
        for (int i = 0; i < call.tensor_count; i++) {
            const rl_named_tensor &tensor = *call.tensors[i];
            if ((tensor.role == RL_TENSOR_RESULT) == results)
                add(tensor.memory, tensor.type, tensor.name, results);
        }
    if (call.candidate != nullptr) {
        add(call.plan, call.candidate->plan_bytes, "the plan", -1, true);
        add(call.scratch, call.candidate->scratch_bytes, "the scratch", -1, true);
        const bool is_packing = call.d.data == nullptr;
        add(call.packed, call.candidate->packed_bytes, "the packed B", -1, is_packing);
    }
    std::stable_sort(regions_.begin(), regions_.end(),
                     [](const Region &left, const Region &right) { return left.start < right.start; });
}

void GlobalMemory::add(const void *start, size_t bytes, const char *name, int64_t item, bool writable) {
    if (start != nullptr && bytes != 0)
        regions_.push_back({reinterpret_cast<uintptr_t>(start), bytes, name, item, writable});
}

void GlobalMemory::add(const rl_tensor &tensor, rl_type type, const char *name, bool writable) {
    if (tensor.items != nullptr) {
        add(tensor.items, tensor.item_count * sizeof *tensor.items, "a pointer array", -1, false);
        for (int64_t item = 0; item < tensor.item_count; item++)
            add(tensor.items[item], tensor.item_bytes, name, item, writable);
    } else if (tensor.batch_stride == 0 || tensor.item_count <= 1 || tensor.data == nullptr) {
        add(tensor.data, tensor.item_bytes, name, -1, writable);
    } else {
        for (int64_t item = 0; item < tensor.item_count; item++)
            add(static_cast<const char *>(tensor.data) + item * tensor.batch_stride * rl_type_bits(type) / 8,
                tensor.item_bytes, name, item, writable);
    }
}

const GlobalMemory::Region *GlobalMemory::find(const void *pointer, size_t bytes) const {
    const auto address = reinterpret_cast<uintptr_t>(pointer);
    if (latest_ < regions_.size() && regions_[latest_].holds(address, bytes))
        return &regions_[latest_];
    const auto after =
        std::upper_bound(regions_.begin(), regions_.end(), address,
                         [](uintptr_t value, const Region &region) { return value < region.start; });
    if (after == regions_.begin())
        return nullptr;
    // Items of a strided batch that have no gap between them may share one access.
    Region whole = after[-1];
    for (auto next = after; !whole.holds(address, bytes); ++next) {
        if (next == regions_.end() || next->name != whole.name || next->start != whole.start + whole.bytes ||
            next->item != next[-1].item + 1)
            return nullptr;
        whole.bytes += next->bytes;
    }
    latest_ = after - 1 - regions_.begin();
    return &regions_[latest_];
}

Text GlobalMemory::describe(const void *pointer) const {
    const auto address = reinterpret_cast<uintptr_t>(pointer);
    const auto distance = [&](const Region &region) {
        const uintptr_t last = region.start + region.bytes - 1;
        return address < region.start ? region.start - address : address - std::min(address, last);
    };
    const auto nearest =
        std::min_element(regions_.begin(), regions_.end(), [&](const Region &left, const Region &right) {
            return distance(left) < distance(right);
        });
    if (nearest == regions_.end() || distance(*nearest) > UINT32_MAX)
        return format("address %p", pointer);
    const Text item =
        nearest->item < 0 ? Text{} : format("item %lld of ", static_cast<long long>(nearest->item));
    return format("byte %lld of %s%s, which has %zu", static_cast<long long>(address - nearest->start),
                  item.c_str(), nearest->name, nearest->bytes);
}

void check_global(const void *address, size_t bytes, int alignment, Direction direction, Site site) {
    const GlobalMemory &memory = grid->memory;
    const GlobalMemory::Region *region = memory.find(address, bytes);
    const char *verb = direction == Direction::read ? "reads" : "writes";
    if (region == nullptr)
        fail(site, "out of bounds: %s %zu bytes at %s", verb, bytes, memory.describe(address).c_str());
    if ((reinterpret_cast<uintptr_t>(address) & (alignment - 1)) != 0)
        fail(site, "misaligned: %s at %s, and the address is no multiple of %d", verb,
             memory.describe(address).c_str(), alignment);
    if (direction == Direction::write && !region->writable)
        fail(site, "writes to an input, at %s", memory.describe(address).c_str());
    if (grid->launch.dependent && !running->warp->block->waited_for_previous_kernel &&
        region->start == reinterpret_cast<uintptr_t>(grid->call->scratch))
        fail(site, "%s the scratch before wait_for_previous_kernel, in a dependent launch", verb);
}

void load_global(void *value, const void *address, int bytes, Site site) {
    check_global(address, bytes, bytes, Direction::read, site);
    memcpy(value, address, bytes);
}

void store_global(void *address, const void *value, int bytes, Site site) {
    check_global(address, bytes, bytes, Direction::write, site);
    memcpy(address, value, bytes);
    grid->changes++;
}

void publish(void *address, const void *value, int bytes, Site site) {
    check_global(address, bytes, bytes, Direction::write, site);
    if (memcmp(address, value, bytes) == 0)
        return;
    memcpy(address, value, bytes);
    grid->changes++;
    resume_spinning_threads();
    // A flag raised before its data is written shows only if the reader gets in between.
    yield_to_any_block();
}

} // namespace emulator
