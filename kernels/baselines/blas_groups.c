#include "blas_groups.h"

#include <stdlib.h>

#include "group_runs.h"
#include "staging.h"

#define HAS_GROUPS (CUBLAS_VERSION >= 120500)

/* The function takes an array of each, with a value for every run. */
enum { M, N, K, LDA, LDB, LDD, ITEMS, OP_A, OP_B, INTEGER_ARRAYS };

struct blas_groups {
    product core;
    group_run *runs;
    int64_t run_count;
    int count; /* of the runs that have a sum */
    int *integers[INTEGER_ARRAYS];
    float *alphas, *betas;
    void **a, **b, **d; /* in device memory */
};

int blas_check_groups(rl_call *call, const product *core) {
    if (!HAS_GROUPS)
        return rl_fail(call, "cuBLAS has a grouped GEMM from CUDA 12.5 on");
    if (core->d.type != core->type)
        return rl_fail(call, "cuBLAS's grouped GEMM writes only the type of its operands");
    /* It cannot see pointers that are in device memory, so it assumes their alignment. */
    const bool cuts_rows =
        core->ragged == RL_RAGGED_M ? core->a_transposed : !core->a_transposed || core->b_transposed;
    if (cuts_rows || !matrix_is_aligned(&core->a, 16) || !matrix_is_aligned(&core->b, 16) ||
        !matrix_is_aligned(&core->d, 16))
        return rl_fail(call, "cuBLAS needs every group to start on a multiple of 16 bytes");
    return 0;
}

void blas_groups_close(blas_groups *self) {
    if (!self)
        return;
    free(self->runs);
    free(self->integers[0]);
    free(self->alphas);
    free(self);
}

static void add_run(blas_groups *self, const product *part) {
    const int64_t values[INTEGER_ARRAYS] = {
        [M] = part->m,
        [N] = part->n,
        [K] = part->k,
        [LDA] = part->a.ld,
        [LDB] = part->b.ld,
        [LDD] = part->d.ld,
        [ITEMS] = part->d.batch,
        [OP_A] = part->a_transposed ? CUBLAS_OP_T : CUBLAS_OP_N,
        [OP_B] = part->b_transposed ? CUBLAS_OP_T : CUBLAS_OP_N,
    };
    for (int i = 0; i < INTEGER_ARRAYS; i++)
        self->integers[i][self->count] = (int)values[i];
    self->alphas[self->count] = part->epilogue.alpha;
    self->betas[self->count++] = part->epilogue.beta;
}

static void describe(blas_groups *self, void **pointers) {
    const int64_t groups = self->core.groups;
    for (const group_run *run = self->runs; run < self->runs + self->run_count; run++) {
        const product part = product_of_run(&self->core, *run);
        if (part.k == 0)
            continue;
        add_run(self, &part);
        for (int64_t item = 0; item < run->count; item++, pointers++) {
            const product one = product_item(&part, item);
            pointers[0] = one.a.data;
            pointers[groups] = one.b.data;
            pointers[2 * groups] = one.d.data;
        }
    }
}

static bool allocate(blas_groups *self, size_t groups) {
    self->runs = calloc(groups, sizeof *self->runs);
    self->alphas = calloc(2 * groups, sizeof(float));
    self->integers[0] = calloc(INTEGER_ARRAYS * groups, sizeof(int));
    if (!self->runs || !self->alphas || !self->integers[0])
        return false;
    self->betas = self->alphas + groups;
    for (int i = 1; i < INTEGER_ARRAYS; i++)
        self->integers[i] = self->integers[i - 1] + groups;
    return true;
}

blas_groups *blas_groups_open(rl_call *call, const product *core, void **pointers) {
    const size_t groups = (size_t)core->groups;
    blas_groups *self = calloc(1, sizeof *self);
    void **on_host = calloc(3 * groups, sizeof *on_host);
    int failed = -1;
    if (self && on_host && allocate(self, groups)) {
        self->core = *core;
        self->a = pointers;
        self->b = pointers + groups;
        self->d = pointers + 2 * groups;
        self->run_count = find_runs(core, call->host_offsets, true, self->runs);
        describe(self, on_host);
        failed = upload(call, pointers, on_host, 3 * groups * sizeof *on_host);
    } else {
        rl_fail(call, "out of host memory");
    }
    free(on_host);
    if (failed)
        blas_groups_close(self);
    return failed ? NULL : self;
}

static cublasStatus_t multiply(cublasHandle_t handle, const blas_groups *self) {
#if HAS_GROUPS
    int *const *of = self->integers;
    const cudaDataType_t type = cuda_type(self->core.type);
    return cublasGemmGroupedBatchedEx(
        handle, (cublasOperation_t *)of[OP_B], (cublasOperation_t *)of[OP_A], of[N], of[M], of[K],
        self->alphas, (const void *const *)self->b, type, of[LDB], (const void *const *)self->a, type,
        of[LDA], self->betas, self->d, type, of[LDD], self->count, of[ITEMS], compute_type(&self->core));
#else
    (void)handle, (void)self;
    return CUBLAS_STATUS_NOT_SUPPORTED;
#endif
}

int blas_groups_multiply(rl_call *call, const blas_groups *self, void *workspace) {
    for (const group_run *run = self->runs; run < self->runs + self->run_count; run++) {
        const product part = product_of_run(&self->core, *run);
        if (part.k == 0 && finish_empty_sum(call, &part))
            return -1;
    }
    if (self->count == 0)
        return 0;
    cublasHandle_t handle = blas_handle(call, &self->core, workspace);
    if (!handle)
        return -1;
    const cublasStatus_t status = multiply(handle, self);
    return status ? rl_fail(call, "cublasGemmGroupedBatchedEx: %s", cublasGetStatusString(status)) : 0;
}
