/* For library.bats: a program that uses libridgeline on the emulator, rightly and wrongly. */
#include <pthread.h>
#include <ridgeline/ridgeline.h>

enum { M = 8, N = 8, K = 16, THREADS = 4, HALF_ONE = 0x3c00 };

typedef struct {
    _Alignas(256) char workspace[1 << 16];
    uint16_t a[M][K], b[N][K];
    float d[M][N];
    const rl_plan *plan;
    int ones;
} job;

static rl_arguments arguments_of(job *self) {
    return (rl_arguments){
        .workspace = self->workspace, .a.data = self->a, .b.data = self->b, .d.data = self->d};
}

/* Each thread's rows of A hold a different number of ones. */
static void *multiply(void *context) {
    job *self = context;
    for (int i = 0; i < M * K; i++) {
        self->a[i / K][i % K] = i % K < self->ones ? HALF_ONE : 0;
        self->b[i / K][i % K] = HALF_ONE;
    }
    rl_arguments arguments = arguments_of(self);
    bool is_right =
        rl_run(self->plan, &arguments, NULL, NULL) == 0 && self->d[M - 1][N - 1] == (float)self->ones;
    return is_right ? self : NULL;
}

static job jobs[THREADS];

static int count_right_threads(const rl_plan *plan) {
    pthread_t threads[THREADS];
    int right = 0;
    for (int i = 0; i < THREADS; i++) {
        jobs[i].plan = plan;
        jobs[i].ones = i + 1;
        pthread_create(&threads[i], NULL, multiply, &jobs[i]);
    }
    for (int i = 0; i < THREADS; i++) {
        void *result = NULL;
        pthread_join(threads[i], &result);
        right += result != NULL;
    }
    return right;
}

static void make_mistakes(rl_library *library, const rl_plan *plan, rl_problem problem) {
    rl_error error;
    problem.gemm.k = -5;
    puts(rl_plan_problem(library, &problem, &error) ? "planned" : error.text);
    rl_arguments arguments = arguments_of(&jobs[0]);
    arguments.b.data = NULL;
    puts(rl_run(plan, &arguments, NULL, &error) == 0 ? "ran" : error.text);
    arguments.a.data = &jobs[0].a[0][1];
    puts(rl_run(plan, &arguments, NULL, &error) == 0 ? "ran" : error.text);
    puts(rl_plan_config(library, "gemm m=8 n=8 k=8", "sm80", "1x1", &error) ? "planned" : error.text);
}

int main(int count, char **words) {
    rl_error error = {"name a file of winners"};
    rl_library *library = count > 1 ? rl_open(RL_TARGET_EMULATED, &error) : NULL;
    int winners = library ? rl_load_winners(library, words[1], &error) : -1;
    rl_problem problem = rl_default_problem(RL_OP_GEMM, RL_F16);
    problem.gemm.m = M, problem.gemm.n = N, problem.gemm.k = K;
    problem.out = RL_F32;
    rl_plan *plan = winners >= 0 ? rl_plan_problem(library, &problem, &error) : NULL;
    rl_plan *outdated = plan ? rl_plan_case(library, "gemm m=9 n=8 k=16", &error) : NULL;
    if (outdated) {
        printf("%d winners\n%s %s\n", winners, rl_plan_family(plan), rl_plan_config_name(plan));
        printf("%d threads are right\n%s\n", count_right_threads(plan), rl_plan_family(outdated));
        make_mistakes(library, plan, problem);
    } else {
        puts(error.text);
    }
    int status = outdated ? 0 : 1;
    rl_release(outdated);
    rl_release(plan);
    rl_close(library);
    return status;
}
