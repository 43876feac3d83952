/* Calls Ridgeline's fastest kernel for a GEMM with a ReLU, and checks one result.
 *
 *     cc library.c $(pkg-config --cflags --libs ridgeline) -I$CUDA_HOME/include -L$CUDA_HOME/lib64 -lcudart
 *     ./a.out [WINNERS.csv] */
#include <cuda_runtime_api.h>
#include <ridgeline/ridgeline.h>
#include <stdlib.h>

enum { M = 512, N = 256, K = 1024 };

static rl_error error;

static void require(bool condition, const char *what) {
    if (!condition) {
        fprintf(stderr, "%s\n", what);
        exit(1);
    }
}

/* Every byte is 0x3c, which makes each fp16 value 1.05859375. */
static void *filled(size_t bytes) {
    void *memory = NULL;
    require(cudaMalloc(&memory, bytes) == cudaSuccess && cudaMemset(memory, 0x3c, bytes) == cudaSuccess,
            "cannot allocate on the card");
    return memory;
}

int main(int count, char **words) {
    rl_library *library = rl_open(RL_TARGET_CUDA, &error);
    require(library && (count < 2 || rl_load_winners(library, words[1], &error) >= 0), error.text);

    rl_problem problem = rl_default_problem(RL_OP_GEMM, RL_F16);
    problem.gemm.m = M, problem.gemm.n = N, problem.gemm.k = K;
    problem.out = RL_F32;
    problem.gemm.epilogue.act = RL_ACT_RELU;
    rl_plan *plan = rl_plan_problem(library, &problem, &error);
    require(plan, error.text);

    rl_arguments arguments = {.a.data = filled(sizeof(uint16_t[M][K])),
                              .b.data = filled(sizeof(uint16_t[N][K])),
                              .d.data = filled(sizeof(float[M][N])),
                              .workspace = filled(rl_workspace_bytes(plan) + 1)};
    require(rl_run(plan, &arguments, NULL, &error) == 0, error.text);

    float first = 0, expected = K * 1.05859375f * 1.05859375f;
    require(cudaMemcpy(&first, arguments.d.data, sizeof first, cudaMemcpyDeviceToHost) == cudaSuccess,
            "the kernel failed");
    printf("%s %s gives %g; expected %g\n", rl_plan_family(plan), rl_plan_config_name(plan), first, expected);
    rl_release(plan);
    rl_close(library);
    return first > 0.999f * expected && first < 1.001f * expected ? 0 : 1;
}
