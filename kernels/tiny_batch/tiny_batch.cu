#include "tiny_batch/tiny_batch.cuh"

#include "core/scaled_output.cuh"
#include "tiny_batch/options.cuh"

namespace rl::tiny_batch {

namespace {

constexpr char prefix[] = "tiny_batch";
constexpr int offers_a_kernel = 5;
constexpr double worth_trying = 1.6; // times the best prediction

void offer(rl_call *call, const Option &option) {
    const Kernel &kernel = option.kernel();
    rl_candidate candidate = {};
    snprintf(candidate.name, sizeof candidate.name, "%s_%dx%d_i%d_w%d%s", prefix, kernel.tile_m,
             kernel.tile_n, option.items, option.threads / 32, option.route == Route::image ? "_image" : "");
    candidate.instruction = kernel.has_tensor_cores ? RL_INSTRUCTION_MMA_M16N8K16 : RL_INSTRUCTION_FFMA;
    memcpy(candidate.data, &option, sizeof option);
    rl_offer(call, &candidate);
}

void offer_best(rl_call *call, const std::vector<Option> &options, double best_cycles) {
    std::vector<int> offers(kernels().size());
    for (const Option &option : options)
        if (option.cycles <= worth_trying * best_cycles &&
            offers[static_cast<size_t>(option.kernel_index)]++ < offers_a_kernel)
            offer(call, option);
}

// Returns what `list` does.
int collect(rl_call *call, int (*list)(rl_call *call), std::vector<rl_candidate> &candidates) {
    rl_call collecting = *call;
    collecting.harness = &candidates;
    collecting.offer = [](rl_call *offering, const rl_candidate *candidate, size_t) {
        static_cast<std::vector<rl_candidate> *>(offering->harness)->push_back(*candidate);
    };
    return list(&collecting) == 0 ? 0 : rl_fail(call, "%s", collecting.message);
}

bool is_tall(const Batched &items, int64_t item_bytes) {
    return items.pointers == nullptr && items.stride_bytes == item_bytes;
}

Operand operand_of(const rl_problem &problem, const OperandShape &shape, const rl_tensor &tensor,
                   const Option &option) {
    const Batched items = items_of(tensor, problem.type);
    int chunk_bytes = chunk_bytes_of(problem, shape);
    while (!items.aligned_to(chunk_bytes))
        chunk_bytes /= 2;
    const int chunks = shape.line_bytes / chunk_bytes;
    const auto size = static_cast<uint32_t>(bytes_of(problem.type));
    const bool tall = is_tall(items, int64_t{shape.lines} * shape.ld_bytes);
    // Enough for every thread, and for neighbouring lanes to read whole cache lines.
    const int lines_at_once = tall ? option.threads / chunks
                                   : ptx::min(shape.lines, ptx::max(option.threads / (chunks * option.items),
                                                                    divide_up(128, shape.line_bytes)));
    return {shape,
            items,
            tall,
            chunk_bytes,
            shape.k_major ? shape.pitch : size,
            shape.k_major ? size : shape.pitch,
            Divisor(chunks),
            Divisor(ptx::max(lines_at_once, 1))};
}

Results results_of(const rl_call &call, const Option &option, const Layout &layout) {
    const rl_gemm &gemm = call.problem->gemm;
    const Output<RowMajor> output = scaled_output_of(call);
    const int64_t item_bytes = gemm.m * gemm.ldd * bytes_of(output.type);
    const bool tall = is_tall(output.d, item_bytes) &&
                      (!adds(gemm.epilogue, RL_BIAS_MATRIX) || is_tall(output.c, item_bytes));
    return {output,
            static_cast<int>(gemm.m),
            static_cast<int>(gemm.n),
            option.route,
            option.route != Route::sums && changes_nothing(gemm.epilogue) &&
                output.type == call.problem->type,
            layout.results_pitch,
            tall,
            Divisor(output.run >= 4 ? gemm.n / 4 : gemm.n),
            Divisor(divide_up<int64_t>(tall ? option.items * gemm.m : gemm.m, 4))};
}

} // namespace

int list_beside(rl_call *call, int (*list_tiled)(rl_call *call), bool with_tensor_cores) {
    const std::vector<Option> options = find_options(call, with_tensor_cores);
    if (options.empty())
        return list_tiled(call);
    std::vector<rl_candidate> tiled;
    if (collect(call, list_tiled, tiled) != 0)
        return -1;
    const double own_cycles = options.front().cycles,
                 tiled_cycles = predict_tiled_cycles(call, tiled.front());
    if (own_cycles < tiled_cycles)
        offer_best(call, options, own_cycles);
    for (const rl_candidate &candidate : tiled)
        rl_offer(call, &candidate);
    if (own_cycles >= tiled_cycles)
        offer_best(call, options, tiled_cycles);
    return 0;
}

bool owns(const rl_candidate &candidate) {
    return strncmp(candidate.name, prefix, strlen(prefix)) == 0;
}

int plan(rl_call *call) {
    const rl_problem &problem = *call->problem;
    const rl_gemm &gemm = problem.gemm;
    Option option;
    memcpy(&option, call->candidate->data, sizeof option);
    const Kernel &kernel = option.kernel();
    const Layout layout(problem, option);
    const Divisor across(divide_up<int64_t>(gemm.n, kernel.tile_n)),
        down(divide_up<int64_t>(gemm.m, kernel.tile_m));
    const Parameters parameters = {{operand_of(problem, layout.operands[0], call->a, option),
                                    operand_of(problem, layout.operands[1], call->b, option)},
                                   results_of(*call, option, layout),
                                   problem.type,
                                   static_cast<int>(gemm.k),
                                   static_cast<int>(gemm.batch),
                                   option.items,
                                   items_at_once(option, int64_t{across.value} * down.value),
                                   across,
                                   down};
    if (option.route == Route::direct && parameters.results.output.run < 4)
        return rl_fail(call, "the result is off alignment, which the case does not explain");
    if (option.route == Route::image && !parameters.results.is_tall)
        return rl_fail(call, "the result's batch items have gaps, which the case does not explain");
    const int64_t blocks = divide_up<int64_t>(gemm.batch, option.items);
    return add_launch(call, kernel.entry, {prefix, {blocks}, option.threads, layout.bytes}, parameters);
}

} // namespace rl::tiny_batch
