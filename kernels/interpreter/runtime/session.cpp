#include "interpreter/runtime/session.h"

namespace interpreter {

namespace {

Session *running = nullptr;

// Until the first call says otherwise.
rl_device latest_device = {"host", 90, 4, 227 << 10, 228 << 10, 2 << 20, size_t{4} << 30, 1.75e9, 120e9};

void add(std::vector<Region> &regions, const void *start, size_t bytes, const std::string &name,
         bool is_writable, bool is_result) {
    if (start != nullptr && bytes != 0)
        regions.push_back(
            {static_cast<uint8_t *>(const_cast<void *>(start)), bytes, name, is_writable, is_result});
}

// Batch items that touch are one region, since a kernel or a memset may rightly run across them.
void add_tensor(std::vector<Region> &regions, const rl_named_tensor &tensor) {
    const rl_tensor &memory = tensor.memory;
    const bool is_result = tensor.role == RL_TENSOR_RESULT;
    const size_t element_bytes = rl_type_bytes(tensor.type); // 0 where two elements share a byte
    const size_t stride = element_bytes != 0 ? memory.batch_stride * element_bytes : memory.batch_stride / 2;
    const int64_t count = std::max<int64_t>(memory.item_count, 1);
    if (memory.items == nullptr && (count == 1 || stride <= memory.item_bytes))
        return add(regions, memory.data, (count - 1) * stride + memory.item_bytes, tensor.name, is_result,
                   is_result);
    add(regions, memory.items, count * sizeof *memory.items, text("the pointers to %s", tensor.name), false,
        false);
    for (int64_t item = 0; item < count; item++)
        add(regions,
            memory.items != nullptr ? memory.items[item] : static_cast<char *>(memory.data) + item * stride,
            memory.item_bytes, text("item %lld of %s", static_cast<long long>(item), tensor.name), is_result,
            is_result);
}

} // namespace

Session &session() {
    static auto &idle = *new Session{nullptr, *new Doubts, false};
    return running != nullptr ? *running : idle;
}

int run_in_session(Session &within, int (*function)(rl_call *)) {
    rl_call &call = *within.call;
    latest_device = *call.device;
    void *const given_stream = call.stream;
    call.stream = StreamOrder::harness_stream();
    running = &within;
    const int result = function(&call);
    if (result == 0 && !within.has_stopped())
        within.fault = within.streams.find_loose_end();
    running = nullptr;
    call.stream = given_stream;
    return result;
}

const rl_device &device() {
    return latest_device;
}

// A tensor comes after those that it may lie on: a result after its C.
std::vector<Region> regions_of(const rl_call &call) {
    std::vector<Region> regions;
    for (const bool is_result : {false, true})
        for (int i = 0; i < call.tensor_count; i++)
            if ((call.tensors[i]->role == RL_TENSOR_RESULT) == is_result)
                add_tensor(regions, *call.tensors[i]);
    if (call.candidate != nullptr) {
        add(regions, call.plan, call.candidate->plan_bytes, "the plan", true, false);
        add(regions, call.scratch, call.candidate->scratch_bytes, "the scratch", true, false);
        add(regions, call.packed, call.candidate->packed_bytes, "the packed B", true, false);
    }
    return regions;
}

void check_stream(Stream stream, const std::string &work) {
    if (session().is_launch)
        session().streams.add_work(stream, work);
}

// Outside a call there is no result to fail, so the plug-in is told as a card would tell it.
Status note_stop(std::string &first, const std::string &reason) {
    if (running == nullptr) {
        fprintf(stderr, "emulator: %s\n", reason.c_str());
        return session().last_error = launch_failure;
    }
    first = first.empty() ? reason : first;
    return success;
}

} // namespace interpreter
