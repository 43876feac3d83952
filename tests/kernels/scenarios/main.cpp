// Usage: scenario NAME sound|faulty SEED. Runs one kernel, and prints what the emulator made of it.
#include "scenario.h"

#include <cstdlib>

namespace {

alignas(256) uint32_t input[words + 64], output[words + 64], scratch[words + 64];

const Scenario *find(const char *name) {
    for (const auto *group : {&memory_scenarios, &thread_scenarios, &hopper_scenarios})
        for (const Scenario &scenario : *group)
            if (strcmp(scenario.launch.name, name) == 0)
                return &scenario;
    return nullptr;
}

int encode(rl_call *call, ptx::TensorMap *map, const void *base) {
    return ptx::encode_tensor_map(call, map, {base, 2, 4, {64, 128, 1, 1}, {0, 128, 16, 16}, {64, 64, 1, 1}});
}

int launch(rl_call *call, const Scenario &scenario, bool faulty) {
    Arguments arguments = {{}, {}, input, output, scratch, faulty};
    if (encode(call, &arguments.input_map, input) != 0 || encode(call, &arguments.output_map, output) != 0)
        return -1;
    return ptx::launch(call, scenario.kernel, scenario.launch, arguments);
}

rl_named_tensor words_at(uint32_t *data, const char *name, rl_tensor_role role) {
    return {name, role, RL_F32, {data, 0, nullptr, 1, 4 * words}, 1, {words}, {1}, nullptr, {}, nullptr};
}

int run(const Scenario &scenario, bool faulty, uint64_t seed) {
    const rl_device device = {"emulated", 90, 4, 227 << 10, 228 << 10, 0, 0, 0, 0};
    const rl_problem problem = {};
    rl_candidate candidate = {};
    candidate.scratch_bytes = 4 * words;
    rl_call call = {};
    call.problem = &problem;
    call.device = &device;
    call.candidate = &candidate;
    const rl_named_tensor a = words_at(input, "A", RL_TENSOR_OPERAND),
                          d = words_at(output, "D", RL_TENSOR_RESULT);
    const rl_named_tensor *const tensors[] = {&a, &d};
    call.tensors = tensors;
    call.tensor_count = 2;
    call.bank_conflicts = -1;
    call.scratch = scratch;
    call.seed = seed;
    if (launch(&call, scenario, faulty) != 0) {
        puts(call.message);
        return 1;
    }
    for (int i = 0; i < scenario.outputs; i++)
        if (output[i] != scenario.expected(i)) {
            printf("wrong: word %d is %#x, not %#x\n", i, output[i], scenario.expected(i));
            return 1;
        }
    if (call.bank_conflicts < 0)
        puts("right, with no mainloop");
    else
        printf("right, with %lld bank conflicts\n", static_cast<long long>(call.bank_conflicts));
    return 0;
}

} // namespace

int main(int count, char **arguments) {
    const Scenario *scenario = count == 4 ? find(arguments[1]) : nullptr;
    if (scenario == nullptr) {
        fputs("Usage: scenario NAME sound|faulty SEED\n", stderr);
        return 2;
    }
    for (int i = 0; i < words; i++)
        input[i] = input_word(i);
    return run(*scenario, strcmp(arguments[2], "faulty") == 0, strtoull(arguments[3], nullptr, 10));
}
