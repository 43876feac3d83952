#include "warp/gemm.cuh"

#include "core/convert.cuh"

namespace rl::warp {

namespace {

Shape shape_of(const rl_gemm &gemm) {
    return {gemm.m, gemm.n, gemm.k, gemm.batch};
}

bool rounds_first(const rl_problem &problem, const Config &config) {
    return problem.type == RL_F32 && config.instruction != RL_INSTRUCTION_FFMA;
}

ConvertedOperands rounded_operands(const rl_problem &problem) {
    const GemmOperands stored(problem);
    return {{stored.a, problem.mul, stored.a.k_major}, {stored.b, problem.mul, stored.b.k_major}};
}

size_t operand_scratch_bytes(const rl_problem &problem, const Config &config) {
    return rounds_first(problem, config) ? rounded_operands(problem).scratch_bytes()
                                         : GemmOperands(problem).scratch_bytes();
}

int place_operands(rl_call *call, const Config &config, Matrix &a, Matrix &b) {
    const rl_problem &problem = *call->problem;
    return rounds_first(problem, config)
               ? rounded_operands(problem).convert(call, call->scratch, a, b)
               : GemmOperands(problem).repack(call, call->a, call->b, call->scratch, a, b);
}

} // namespace

int list_gemm(rl_call *call, const GemmKernels &kernels, int least_capability) {
    if (require_code(call, ptx::code_architecture(kernels.front().kernel), least_capability) != 0)
        return -1;
    std::vector<Config> configs;
    for (const GemmKernel &entry : kernels) {
        configs.push_back(entry.config);
        configs.back().register_blocks = ptx::blocks_per_sm(call, entry.kernel, entry.config.threads, 0);
    }
    const rl_problem &problem = *call->problem;
    const rl_type operands = rounds_first(problem, configs.front()) ? problem.mul : problem.type;
    return offer_candidates(call,
                            {shape_of(problem.gemm), problem.gemm.split, bytes_of(operands),
                             bytes_of(problem.out), operand_scratch_bytes(problem, configs.front()), 8},
                            configs);
}

int plan_gemm(rl_call *call, const GemmKernels &kernels) {
    const rl_problem &problem = *call->problem;
    const rl_gemm &gemm = problem.gemm;
    const Choice choice = choice_of(*call->candidate);
    const auto &[config, kernel] = kernels[static_cast<size_t>(choice.config_id)];
    const size_t operand_bytes = operand_scratch_bytes(problem, config);

    GemmParameters parameters = {};
    parameters.schedule = make_schedule(shape_of(gemm), config.tile, choice.split,
                                        static_cast<char *>(call->scratch) + operand_bytes);
    parameters.output = row_major_output(call->c, call->d, problem.out, gemm.epilogue, gemm.n, gemm.ldd);
    if (gemm.offset % parameters.output.run != 0) // an array of pointers does not show its alignment
        parameters.output.run = gemm.offset % 4 == 0 ? 4 : 1;
    reset_turns(call, parameters.schedule);
    if (place_operands(call, config, parameters.a, parameters.b) != 0)
        return -1;
    return plan_tiles(call, kernel, config, parameters, operand_bytes > 0);
}

} // namespace rl::warp
