#include "import/torch_argument.h"

#include "import/gemm_call.h"

bool torch_read_type(call_counts *calls, const torch_argument *tensor, rl_type *type) {
    static const type_name known[] = {{"c10::Half", RL_F16},
                                      {"c10::BFloat16", RL_BF16},
                                      {"float", RL_F32},
                                      {"c10::Float8_e4m3fn", RL_E4M3},
                                      {"c10::Float8_e5m2", RL_E5M2},
                                      {"signed char", RL_I8},
                                      {0}};
    return read_tensor_type(calls, known, tensor->type, type);
}

void torch_note_precision(call_counts *calls, rl_type type) {
    if (type == RL_F32)
        calls_assume(
            calls,
            "full fp32; add mul=tf32 where PyTorch allows TF32, as it does for convolutions by default");
}
