#include "warp/conv/conv.cuh"

#include <iterator>

namespace rl::warp::conv {

namespace {

// 0 for the implicit GEMM, else one more than the index of the path.
constexpr size_t path_word = std::size(rl_candidate{}.data) - 1;
static_assert(sizeof(Choice) <= path_word * sizeof(uint64_t), "a Choice must leave the path's word alone");

bool obeys(const rl_candidate &candidate, const rl_split &demanded) {
    return demanded.count == 1 ? candidate.split_k <= 1
                               : demanded.count == 0 && demanded.mode == RL_SPLIT_AUTO;
}

} // namespace

int Methods::list(rl_call *call) const {
    const rl_problem &problem = *call->problem;
    if (require_countable(call) != 0)
        return -1;
    if (implicit.on_tensor_cores && problem.type == RL_F32 && problem.mul != RL_F16)
        return rl_fail(call, "takes f32 operands only with mul=f16");
    const auto kernel = implicit.table(problem, Form::sweep).front().kernel;
    if (require_code(call, std::visit([](auto any) { return ptx::code_architecture(any); }, kernel),
                     least_capability) != 0)
        return -1;
    bool offered = false;
    for (size_t index = 0; index < paths.size() && problem.acc == RL_F32 && !has_depth(problem.conv);
         index++) {
        for (rl_candidate &candidate : paths[index].candidates(call)) {
            if (!obeys(candidate, problem.conv.split))
                continue;
            candidate.data[path_word] = index + 1;
            rl_offer(call, &candidate);
            offered = true;
        }
    }
    if (implicit.list(call) != 0 && !offered)
        return -1;
    call->message[0] = '\0';
    return 0;
}

int Methods::plan(rl_call *call) const {
    const uint64_t path = call->candidate->data[path_word];
    return path == 0 ? implicit.plan(call) : paths[path - 1].plan(call);
}

} // namespace rl::warp::conv
