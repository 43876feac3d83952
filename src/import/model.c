#include "import/model.h"

static void add_products(model *net, gemm_call call, usage used, int64_t inputs, int64_t outputs,
                         bool has_bias) {
    call.m = used.rows, call.n = outputs, call.k = inputs;
    call.d.type = net->type;
    call.groups = used.experts;
    call.spread = used.rows > used.experts ? RL_SPREAD_RANDOM : RL_SPREAD_EVEN;
    call.b.column_major = !(net->traits & WEIGHTS_K_BY_N);
    if (has_bias)
        call.epilogue = (rl_epilogue){.alpha = 1, .beta = 1, .bias = RL_BIAS_VECTOR};
    if (call.count > 0)
        add_gemm_call(net->calls, call);
}

void model_add_linear(model *net, usage used, int64_t inputs, int64_t outputs, bool has_bias) {
    const model_quantization *quantization = &net->quantization;
    gemm_call plain = {GEMM_CALL_DEFAULTS, .a.type = net->type, .b.type = net->type};
    gemm_call quantized = quantization->call;
    int64_t exempt = quantization->method[0] ? quantization->exempt[used.part] : used.layers;
    plain.count = exempt < used.layers ? exempt : used.layers;
    quantized.count = used.layers - plain.count;
    add_products(net, plain, used, inputs, outputs, has_bias);
    if (quantization->has_case[used.part])
        add_products(net, quantized, used, inputs, outputs, has_bias);
    else
        net->quantized_count += quantized.count;
}
