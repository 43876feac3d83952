/* cuBLAS is column-major, so every call computes the transpose: D' = B' A'. */
#include "blas.h"

#include <limits.h>

/* The header declares the Hgemm functions for C++ alone, but they have C linkage. */
cublasStatus_t cublasHgemm(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int, const void *,
                           const void *, int, const void *, int, const void *, void *, int);
cublasStatus_t cublasHgemmBatched(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int,
                                  const void *, const void *, int, const void *, int, const void *,
                                  const void *, int, int);
cublasStatus_t cublasHgemmStridedBatched(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int,
                                         const void *, const void *, int, long long, const void *, int,
                                         long long, const void *, void *, int, long long, int);

static cublasHandle_t handle;

int blas_check_sizes(rl_call *call, const product *core) {
    const int64_t sizes[] = {core->m, core->n, core->k, core->d.batch, core->a.ld, core->b.ld, core->d.ld};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        if (sizes[i] > INT_MAX)
            return rl_fail(call, "cuBLAS takes sizes up to %d, and this needs %lld", INT_MAX,
                           (long long)sizes[i]);
    return 0;
}

int blas_open(rl_call *call) {
    const cublasStatus_t status = handle ? CUBLAS_STATUS_SUCCESS : cublasCreate(&handle);
    return status ? rl_fail(call, "cublasCreate: %s", cublasGetStatusString(status)) : 0;
}

/* cuBLAS refuses an ld of 0 even when k is 0. */
static int ld_of(const matrix *of) {
    return of->ld > 0 ? (int)of->ld : 1;
}

static cublasStatus_t multiply(const product *core, bool hgemm) {
    const cublasOperation_t op_a = core->a_transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
    const cublasOperation_t op_b = core->b_transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
    const matrix *a = &core->a, *b = &core->b, *d = &core->d;
    const int m = (int)core->m, n = (int)core->n, k = (int)core->k, batch = (int)d->batch;
    const int lda = ld_of(a), ldb = ld_of(b), ldd = ld_of(d);
    const scalar alpha = scalar_for(core, core->epilogue.alpha), beta = scalar_for(core, core->epilogue.beta);
    const cudaDataType_t in = cuda_type(a->type), out = cuda_type(d->type);
    const cublasComputeType_t compute = compute_type(core);

    if (d->scattered && hgemm)
        return cublasHgemmBatched(handle, op_b, op_a, n, m, k, &alpha, b->items, ldb, a->items, lda, &beta,
                                  d->items, ldd, batch);
    if (d->scattered)
        return cublasGemmBatchedEx(handle, op_b, op_a, n, m, k, &alpha, (const void *const *)b->items, in,
                                   ldb, (const void *const *)a->items, in, lda, &beta, d->items, out, ldd,
                                   batch, compute, CUBLAS_GEMM_DEFAULT);
    if (batch > 1 && hgemm)
        return cublasHgemmStridedBatched(handle, op_b, op_a, n, m, k, &alpha, b->data, ldb, b->batch_stride,
                                         a->data, lda, a->batch_stride, &beta, d->data, ldd, d->batch_stride,
                                         batch);
    if (batch > 1)
        return cublasGemmStridedBatchedEx(handle, op_b, op_a, n, m, k, &alpha, b->data, in, ldb,
                                          b->batch_stride, a->data, in, lda, a->batch_stride, &beta, d->data,
                                          out, ldd, d->batch_stride, batch, compute, CUBLAS_GEMM_DEFAULT);
    if (hgemm)
        return cublasHgemm(handle, op_b, op_a, n, m, k, &alpha, b->data, ldb, a->data, lda, &beta, d->data,
                           ldd);
    return cublasGemmEx(handle, op_b, op_a, n, m, k, &alpha, b->data, in, ldb, a->data, in, lda, &beta,
                        d->data, out, ldd, compute, CUBLAS_GEMM_DEFAULT);
}

cublasHandle_t blas_handle(rl_call *call, const product *core, void *workspace) {
    const cublasMath_t math =
        core->acc == RL_F16 ? CUBLAS_DEFAULT_MATH : CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION;
    /* Setting the stream resets the workspace, so it comes first. */
    cublasStatus_t status = cublasSetStream(handle, call->stream);
    if (!status)
        status = cublasSetWorkspace(handle, workspace, VENDOR_WORKSPACE_BYTES);
    if (!status)
        status = cublasSetMathMode(handle, math);
    if (status)
        rl_fail(call, "setting up cuBLAS: %s", cublasGetStatusString(status));
    return status ? NULL : handle;
}

int blas_multiply(rl_call *call, const product *core, bool hgemm, void *workspace) {
    if (!blas_handle(call, core, workspace))
        return -1;
    const cublasStatus_t status = multiply(core, hgemm);
    return status ? rl_fail(call, "%s: %s", product_blas_function(core, hgemm), cublasGetStatusString(status))
                  : 0;
}
