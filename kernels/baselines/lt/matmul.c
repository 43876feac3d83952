/* cuBLASLt's fast kernels are column-major, so every call computes the transpose: D' = B' A'. */
#include "matmul.h"

#include "baselines/table.h"

#define HAS_POINTER_BATCHES (CUBLAS_VERSION >= 120900)
#define HAS_SCALE_MODES (CUBLAS_VERSION >= 120900)

static cublasLtHandle_t handle;

static const cublasLtMatmulAlgoConfigAttributes_t attributes[LT_SETTING_COUNT] = {
    [LT_ID] = CUBLASLT_ALGO_CONFIG_ID,
    [LT_TILE] = CUBLASLT_ALGO_CONFIG_TILE_ID,
    [LT_STAGES] = CUBLASLT_ALGO_CONFIG_STAGES_ID,
    [LT_CLUSTER] = CUBLASLT_ALGO_CONFIG_CLUSTER_SHAPE_ID,
    [LT_INNER_SHAPE] = CUBLASLT_ALGO_CONFIG_INNER_SHAPE_ID,
    [LT_SWIZZLE] = CUBLASLT_ALGO_CONFIG_CTA_SWIZZLING,
    [LT_OPTION] = CUBLASLT_ALGO_CONFIG_CUSTOM_OPTION,
    [LT_SPLIT] = CUBLASLT_ALGO_CONFIG_SPLITK_NUM,
    [LT_REDUCTION] = CUBLASLT_ALGO_CONFIG_REDUCTION_SCHEME,
};

static bool has_16_bits(int setting) {
    return setting == LT_CLUSTER || setting == LT_INNER_SHAPE;
}

/* An fp8 result goes with a C of 16 bits, which is never read here. */
static matrix matrix_c(const product *core) {
    matrix c = product_adds_vector(core) ? core->d : core->c;
    c.type = c.type == RL_E4M3 ? RL_BF16 : c.type;
    return c;
}

static bool create_layout(const matrix *of, cublasLtMatrixLayout_t *layout) {
    const int32_t batch = (int32_t)of->batch;
    if (batch != of->batch ||
        cublasLtMatrixLayoutCreate(layout, cuda_type(of->type), (uint64_t)of->columns, (uint64_t)of->rows,
                                   of->ld > 0 ? of->ld : 1) ||
        cublasLtMatrixLayoutSetAttribute(*layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &batch, sizeof batch))
        return false;
    if (!of->scattered)
        return batch == 1 ||
               !cublasLtMatrixLayoutSetAttribute(*layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET,
                                                 &of->batch_stride, sizeof of->batch_stride);
#if HAS_POINTER_BATCHES
    const uint32_t mode = CUBLASLT_BATCH_MODE_POINTER_ARRAY;
    return !cublasLtMatrixLayoutSetAttribute(*layout, CUBLASLT_MATRIX_LAYOUT_BATCH_MODE, &mode, sizeof mode);
#else
    return false;
#endif
}

static bool set_number(cublasLtMatmulDesc_t operation, cublasLtMatmulDescAttributes_t name, int32_t value) {
    return !cublasLtMatmulDescSetAttribute(operation, name, &value, sizeof value);
}

/* The heuristic reads the alignment from the address, so give it one before there is memory. */
static bool set_address(cublasLtMatmulDesc_t operation, cublasLtMatmulDescAttributes_t name,
                        const matrix *of) {
    const uintptr_t address = of->data ? (uintptr_t)of->data : (uintptr_t)of->alignment;
    return !cublasLtMatmulDescSetAttribute(operation, name, &address, sizeof address);
}

static bool set_scales(cublasLtMatmulDesc_t operation, const product *core) {
    if (!set_address(operation, CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, &core->b_scale) ||
        !set_address(operation, CUBLASLT_MATMUL_DESC_B_SCALE_POINTER, &core->a_scale))
        return false;
    if (core->scale == RL_SCALE_TENSOR)
        return true;
#if HAS_SCALE_MODES
    static const struct {
        int key;
        int32_t of_b, of_a;
    } cublaslt_scale_modes[] = {
        {RL_SCALE_ROW, CUBLASLT_MATMUL_MATRIX_SCALE_OUTER_VEC_32F,
         CUBLASLT_MATMUL_MATRIX_SCALE_OUTER_VEC_32F},
        {RL_SCALE_BLOCK, CUBLASLT_MATMUL_MATRIX_SCALE_BLK128x128_32F,
         CUBLASLT_MATMUL_MATRIX_SCALE_VEC128_32F},
    };
    return set_number(operation, CUBLASLT_MATMUL_DESC_A_SCALE_MODE,
                      ROW_OF(cublaslt_scale_modes, core->scale).of_b) &&
           set_number(operation, CUBLASLT_MATMUL_DESC_B_SCALE_MODE,
                      ROW_OF(cublaslt_scale_modes, core->scale).of_a);
#else
    return false;
#endif
}

static bool create_operation(const product *core, cublasLtMatmulDesc_t *made) {
    static const struct {
        int key;
        int32_t by_vector[2]; /* without one, and with */
    } cublaslt_activations[] = {
        {RL_ACT_NONE, {CUBLASLT_EPILOGUE_DEFAULT, CUBLASLT_EPILOGUE_BIAS}},
        {RL_ACT_RELU, {CUBLASLT_EPILOGUE_RELU, CUBLASLT_EPILOGUE_RELU_BIAS}},
        {RL_ACT_GELU, {CUBLASLT_EPILOGUE_GELU, CUBLASLT_EPILOGUE_GELU_BIAS}},
    };
    const bool adds_vector = product_adds_vector(core);
    const int8_t is_fast = (int8_t)(core->acc == RL_FAST);
    return !cublasLtMatmulDescCreate(made, compute_type(core), scalar_type(core)) &&
           set_number(*made, CUBLASLT_MATMUL_DESC_TRANSA, core->b_transposed ? CUBLAS_OP_T : CUBLAS_OP_N) &&
           set_number(*made, CUBLASLT_MATMUL_DESC_TRANSB, core->a_transposed ? CUBLAS_OP_T : CUBLAS_OP_N) &&
           set_number(*made, CUBLASLT_MATMUL_DESC_EPILOGUE,
                      ROW_OF(cublaslt_activations, core->epilogue.act).by_vector[adds_vector]) &&
           (!adds_vector || set_address(*made, CUBLASLT_MATMUL_DESC_BIAS_POINTER, &core->c)) &&
           (!is_fast || !cublasLtMatmulDescSetAttribute(*made, CUBLASLT_MATMUL_DESC_FAST_ACCUM, &is_fast,
                                                        sizeof is_fast)) &&
           (core->scale == RL_SCALE_NONE || set_scales(*made, core));
}

int lt_matmul_open(rl_call *call, lt_matmul *self, const product *core) {
    *self = (lt_matmul){.core = *core};
    const cublasStatus_t status = handle ? CUBLAS_STATUS_SUCCESS : cublasLtCreate(&handle);
    if (status)
        return rl_fail(call, "cublasLtCreate: %s", cublasGetStatusString(status));
    if (core->d.scattered && !HAS_POINTER_BATCHES)
        return rl_fail(call, "cuBLASLt takes arrays of pointers from CUDA 12.9 on");
    if (core->scale > RL_SCALE_TENSOR && !HAS_SCALE_MODES)
        return rl_fail(call, "cuBLASLt takes scales for rows and blocks from CUDA 12.9 on");
    const matrix c = matrix_c(core);
    if (create_operation(core, &self->operation) && create_layout(&core->a, &self->a) &&
        create_layout(&core->b, &self->b) && create_layout(&c, &self->c) && create_layout(&core->d, &self->d))
        return 0;
    return rl_fail(call, "cuBLASLt refuses the descriptors of this case");
}

void lt_matmul_close(lt_matmul *self) {
    cublasLtMatrixLayout_t layouts[] = {self->a, self->b, self->c, self->d};
    for (size_t i = 0; i < 4; i++)
        if (layouts[i])
            cublasLtMatrixLayoutDestroy(layouts[i]);
    if (self->operation)
        cublasLtMatmulDescDestroy(self->operation);
    *self = (lt_matmul){0};
}

/* The other schemes keep partial sums in the output's type. */
static uint32_t reduction_schemes(const product *core) {
    return cuda_type(core->d.type) == scalar_type(core) ? CUBLASLT_REDUCTION_SCHEME_MASK
                                                        : CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE;
}

static bool set_preferences(cublasLtMatmulPreference_t preference, const product *core, uint64_t workspace) {
    const struct {
        cublasLtMatmulPreferenceAttributes_t name;
        uint32_t value;
    } settings[] = {
        {CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, reduction_schemes(core)},
        {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, (uint32_t)core->b.alignment},
        {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, (uint32_t)core->a.alignment},
        {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, (uint32_t)core->c.alignment},
        {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, (uint32_t)core->d.alignment},
    };
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
        if (cublasLtMatmulPreferenceSetAttribute(preference, settings[i].name, &settings[i].value,
                                                 sizeof(uint32_t)))
            return false;
    return !cublasLtMatmulPreferenceSetAttribute(preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
                                                 &workspace, sizeof workspace);
}

int lt_matmul_suggest(const lt_matmul *self, size_t most_workspace, int most, lt_algorithm *picks) {
    cublasLtMatmulPreference_t preference = NULL;
    cublasLtMatmulHeuristicResult_t results[LT_MOST_PICKS];
    int returned = 0, count = 0;
    if (cublasLtMatmulPreferenceCreate(&preference) ||
        !set_preferences(preference, &self->core, most_workspace) ||
        cublasLtMatmulAlgoGetHeuristic(handle, self->operation, self->b, self->a, self->c, self->d,
                                       preference, most < LT_MOST_PICKS ? most : LT_MOST_PICKS, results,
                                       &returned))
        returned = 0;
    for (int i = 0; i < returned; i++)
        if (results[i].state == CUBLAS_STATUS_SUCCESS)
            picks[count++] = (lt_algorithm){results[i].algo, results[i].workspaceSize};
    if (preference)
        cublasLtMatmulPreferenceDestroy(preference);
    return count;
}

int lt_capability(const lt_algorithm *algorithm, cublasLtMatmulAlgoCapAttributes_t name, int most,
                  int32_t *values) {
    size_t bytes = 0;
    if (cublasLtMatmulAlgoCapGetAttribute(&algorithm->opaque, name, NULL, 0, &bytes) || bytes == 0 ||
        bytes > (size_t)most * sizeof *values ||
        cublasLtMatmulAlgoCapGetAttribute(&algorithm->opaque, name, values, bytes, &bytes))
        return 0;
    return (int)(bytes / sizeof *values);
}

/* cublasLtMatmulAlgoCheck never sees the pointers. */
static bool is_aligned_enough(const product *core, const lt_algorithm *algorithm) {
    const struct {
        cublasLtMatmulAlgoCapAttributes_t name;
        int given;
    } needs[] = {{CUBLASLT_ALGO_CAP_MIN_ALIGNMENT_A_BYTES, core->b.alignment},
                 {CUBLASLT_ALGO_CAP_MIN_ALIGNMENT_B_BYTES, core->a.alignment},
                 {CUBLASLT_ALGO_CAP_MIN_ALIGNMENT_C_BYTES, core->c.alignment},
                 {CUBLASLT_ALGO_CAP_MIN_ALIGNMENT_D_BYTES, core->d.alignment}};
    for (size_t i = 0; i < sizeof needs / sizeof *needs; i++) {
        int32_t least = 0;
        if (needs[i].given < FULL_ALIGNMENT && lt_capability(algorithm, needs[i].name, 1, &least) &&
            least > needs[i].given)
            return false;
    }
    return true;
}

static bool configure(cublasLtMatmulAlgo_t *algorithm, const lt_settings *settings) {
    for (int i = LT_ID + 1; i < LT_SETTING_COUNT; i++) {
        const uint16_t narrow = (uint16_t)settings->of[i];
        if (has_16_bits(i)
                ? narrow != settings->of[i] ||
                      cublasLtMatmulAlgoConfigSetAttribute(algorithm, attributes[i], &narrow, sizeof narrow)
                : cublasLtMatmulAlgoConfigSetAttribute(algorithm, attributes[i], &settings->of[i],
                                                       sizeof(int32_t)) != CUBLAS_STATUS_SUCCESS)
            return false;
    }
    return true;
}

int lt_matmul_ids(const lt_matmul *self, int most, int *ids) {
    const product *core = &self->core;
    int count = 0;
    return cublasLtMatmulAlgoGetIds(handle, compute_type(core), scalar_type(core), cuda_type(core->b.type),
                                    cuda_type(core->a.type), cuda_type(matrix_c(core).type),
                                    cuda_type(core->d.type), most, ids, &count)
               ? 0
               : count;
}

bool lt_matmul_blank(const lt_matmul *self, int id, lt_algorithm *blank) {
    const product *core = &self->core;
    return !cublasLtMatmulAlgoInit(handle, compute_type(core), scalar_type(core), cuda_type(core->b.type),
                                   cuda_type(core->a.type), cuda_type(matrix_c(core).type),
                                   cuda_type(core->d.type), id, &blank->opaque);
}

bool lt_matmul_accepts(const lt_matmul *self, const lt_settings *settings, size_t most_workspace,
                       lt_algorithm *found) {
    const product *core = &self->core;
    cublasLtMatmulHeuristicResult_t result;
    if ((uint32_t)settings->of[LT_REDUCTION] & ~reduction_schemes(core) ||
        !lt_matmul_blank(self, settings->of[LT_ID], found) || !configure(&found->opaque, settings) ||
        cublasLtMatmulAlgoCheck(handle, self->operation, self->b, self->a, self->c, self->d, &found->opaque,
                                &result))
        return false;
    found->workspace_bytes = result.workspaceSize;
    return result.workspaceSize <= most_workspace && is_aligned_enough(core, found);
}

lt_settings lt_settings_of(const lt_algorithm *algorithm) {
    lt_settings settings = {0};
    for (int i = 0; i < LT_SETTING_COUNT; i++) {
        uint16_t narrow = 0;
        size_t written = 0;
        cublasLtMatmulAlgoConfigGetAttribute(&algorithm->opaque, attributes[i],
                                             has_16_bits(i) ? (void *)&narrow : (void *)&settings.of[i],
                                             has_16_bits(i) ? sizeof narrow : sizeof(int32_t), &written);
        settings.of[i] |= narrow;
    }
    /* A name cannot tell a split of 0 from one of 1. */
    settings.of[LT_SPLIT] += settings.of[LT_SPLIT] == 0;
    return settings;
}

uint64_t lt_arithmetic(const lt_algorithm *algorithm) {
    uint64_t flags = 0;
    size_t written = 0;
    cublasLtMatmulAlgoCapGetAttribute(&algorithm->opaque, CUBLASLT_ALGO_CAP_NUMERICAL_IMPL_FLAGS, &flags,
                                      sizeof flags, &written);
    return flags;
}

static void *address(const matrix *of) {
    return of->scattered ? (void *)of->items : of->data;
}

int lt_matmul_run(rl_call *call, const lt_matmul *self, const lt_algorithm *algorithm, void *workspace,
                  void *stream) {
    const product *core = &self->core;
    const matrix c = matrix_c(core);
    const scalar alpha = scalar_for(core, core->epilogue.alpha);
    const scalar beta = scalar_for(core, product_adds_vector(core) ? 0 : core->epilogue.beta);
    const cublasStatus_t status = cublasLtMatmul(
        handle, self->operation, &alpha, address(&core->b), self->b, address(&core->a), self->a, &beta,
        c.type == core->d.type ? address(&c) : NULL, self->c, address(&core->d), self->d, &algorithm->opaque,
        workspace, algorithm->workspace_bytes, stream);
    return status ? rl_fail(call, "cublasLtMatmul: %s", cublasGetStatusString(status)) : 0;
}
