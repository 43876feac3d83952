#include "cublas_types.h"

#include <math.h>

#include "table.h"

static const struct {
    int key;
    cudaDataType_t stored;
} cuda_types[] = {{RL_F16, CUDA_R_16F},      {RL_BF16, CUDA_R_16BF},    {RL_F32, CUDA_R_32F},
                  {RL_E4M3, CUDA_R_8F_E4M3}, {RL_E5M2, CUDA_R_8F_E5M2}, {RL_I8, CUDA_R_8I},
                  {RL_I32, CUDA_R_32I}};

static const struct {
    int key;
    cublasComputeType_t compute;
} cublas_accumulators[] = {{RL_F16, CUBLAS_COMPUTE_16F},
                           {RL_F32, CUBLAS_COMPUTE_32F},
                           {RL_FAST, CUBLAS_COMPUTE_32F},
                           {RL_I32, CUBLAS_COMPUTE_32I}},
  cublas_roundings_of_fp32[] = {{RL_F16, CUBLAS_COMPUTE_32F_FAST_16F},
                                {RL_BF16, CUBLAS_COMPUTE_32F_FAST_16BF},
                                {RL_F32, CUBLAS_COMPUTE_32F},
                                {RL_TF32, CUBLAS_COMPUTE_32F_FAST_TF32}};

cudaDataType_t cuda_type(rl_type type) {
    return ROW_OF(cuda_types, type).stored;
}

cublasComputeType_t compute_type(const product *core) {
    if (core->a.type == RL_F32)
        return ROW_OF(cublas_roundings_of_fp32, core->mul).compute;
    return ROW_OF(cublas_accumulators, core->acc).compute;
}

cudaDataType_t scalar_type(const product *core) {
    return cuda_type(core->acc == RL_FAST ? RL_F32 : core->acc);
}

/* For 0 and for normal values. */
static uint16_t half_bits(float value) {
    if (value == 0)
        return 0;
    int exponent = 0;
    const long significand = lrintf(ldexpf(frexpf(fabsf(value), &exponent), 11));
    return (uint16_t)((value < 0 ? 0x8000 : 0) | (((long)(exponent + 13) << 10) + significand));
}

scalar scalar_for(const product *core, float value) {
    if (core->acc == RL_I32)
        return (scalar){.whole = (int32_t)value};
    return core->acc == RL_F16 ? (scalar){.half = half_bits(value)} : (scalar){.single = value};
}

const char *cublas_versions(void) {
    static char text[48];
    int major = 0, minor = 0, patch = 0;
    cublasGetProperty(MAJOR_VERSION, &major);
    cublasGetProperty(MINOR_VERSION, &minor);
    cublasGetProperty(PATCH_LEVEL, &patch);
    snprintf(text, sizeof text, "cuBLAS %d.%d.%d", major, minor, patch);
    return text;
}
