/* What one call costs the host: rl_run beside cublasLtMatmul, in alternating rounds, with new addresses in
 * turn.
 *
 *     cc -O2 library_call.c $(pkg-config --cflags --libs ridgeline) -I$CUDA_HOME/include -L$CUDA_HOME/lib64
 * -lcublasLt -lcudart */
#include <cublasLt.h>
#include <ridgeline/ridgeline.h>
#include <stdlib.h>
#include <time.h>

/* Few enough calls that the driver's queue never fills. */
enum { ROUNDS = 21, CALLS = 100, BUFFER_BYTES = 128 << 20, WORKSPACE_BYTES = 64 << 20 };

typedef struct {
    char *a, *b, *d, *workspace;
    cudaStream_t stream;
    rl_plan *plan;
    cublasLtHandle_t handle;
    cublasLtMatmulDesc_t operation;
    cublasLtMatrixLayout_t weights, inputs, result;
    cublasLtMatmulHeuristicResult_t chosen;
} bench;

static void require(bool condition, const char *what) {
    if (!condition) {
        fprintf(stderr, "failed: %s\n", what);
        exit(1);
    }
}

static void call_ours(const bench *self, size_t shift) {
    rl_arguments arguments = {.workspace = self->workspace,
                              .a.data = self->a + shift,
                              .b.data = self->b,
                              .d.data = self->d + shift};
    require(rl_run(self->plan, &arguments, self->stream, NULL) == 0, "rl_run");
}

static void call_vendor(const bench *self, size_t shift) {
    const float one = 1, zero = 0;
    require(cublasLtMatmul(self->handle, self->operation, &one, self->b, self->weights, self->a + shift,
                           self->inputs, &zero, self->d + shift, self->result, self->d + shift, self->result,
                           &self->chosen.algo, self->workspace, WORKSPACE_BYTES,
                           self->stream) == CUBLAS_STATUS_SUCCESS,
            "cublasLtMatmul");
}

static double microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e6 * (double)now.tv_sec + 1e-3 * (double)now.tv_nsec;
}

static double time_calls(const bench *self, void (*call)(const bench *, size_t)) {
    double start = microseconds();
    for (size_t i = 0; i < CALLS; i++)
        call(self, 256 * i);
    double each = (microseconds() - start) / CALLS;
    require(cudaStreamSynchronize(self->stream) == cudaSuccess, "a kernel");
    return each;
}

static int ascending(const void *left, const void *right) {
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

static void plan_vendor(bench *self, const int size[3]) {
    const cublasOperation_t transposed = CUBLAS_OP_T;
    const size_t most = WORKSPACE_BYTES;
    cublasLtMatmulPreference_t preference;
    int found = 0;
    cublasLtMatmulDescCreate(&self->operation, CUBLAS_COMPUTE_32F, CUDA_R_32F);
    cublasLtMatmulDescSetAttribute(self->operation, CUBLASLT_MATMUL_DESC_TRANSA, &transposed,
                                   sizeof transposed);
    cublasLtMatrixLayoutCreate(&self->weights, CUDA_R_16F, size[2], size[1], size[2]);
    cublasLtMatrixLayoutCreate(&self->inputs, CUDA_R_16F, size[2], size[0], size[2]);
    cublasLtMatrixLayoutCreate(&self->result, CUDA_R_16F, size[1], size[0], size[1]);
    cublasLtMatmulPreferenceCreate(&preference);
    cublasLtMatmulPreferenceSetAttribute(preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, &most,
                                         sizeof most);
    cublasLtMatmulAlgoGetHeuristic(self->handle, self->operation, self->weights, self->inputs, self->result,
                                   self->result, preference, 1, &self->chosen, &found);
    require(found, "cuBLASLt's heuristic");
}

int main(void) {
    static const int sizes[][3] = {
        {16, 4096, 4096}, {256, 256, 256}, {1024, 1024, 1024}, {128, 128, 32768}, {4096, 4096, 4096}};
    rl_error error;
    bench self = {0};
    for (char ***buffer = (char **[]){&self.a, &self.b, &self.d, &self.workspace, NULL}; *buffer; buffer++)
        require(cudaMalloc((void **)*buffer, BUFFER_BYTES) == cudaSuccess &&
                    cudaMemset(**buffer, 0, BUFFER_BYTES) == cudaSuccess,
                "cudaMalloc");
    require(cudaStreamCreate(&self.stream) == cudaSuccess &&
                cublasLtCreate(&self.handle) == CUBLAS_STATUS_SUCCESS,
            "setting up");
    rl_library *library = rl_open(RL_TARGET_CUDA, &error);
    require(library, error.text);
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        char text[64];
        snprintf(text, sizeof text, "gemm m=%d n=%d k=%d", sizes[i][0], sizes[i][1], sizes[i][2]);
        self.plan = rl_plan_case(library, text, &error);
        require(self.plan, error.text);
        require(rl_workspace_bytes(self.plan) <= WORKSPACE_BYTES, "the workspace");
        plan_vendor(&self, sizes[i]);
        double ours[ROUNDS], vendor[ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
            ours[round] = time_calls(&self, call_ours);
            vendor[round] = time_calls(&self, call_vendor);
        }
        qsort(ours, ROUNDS, sizeof *ours, ascending);
        qsort(vendor, ROUNDS, sizeof *vendor, ascending);
        printf("%-28s rl_run %5.2f us   cublasLtMatmul %5.2f us\n", text, ours[ROUNDS / 2],
               vendor[ROUNDS / 2]);
        rl_release(self.plan);
    }
    rl_close(library);
    return 0;
}
