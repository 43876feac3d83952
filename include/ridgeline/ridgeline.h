/* Ridgeline's kernels as a library. Link with `pkg-config --cflags --libs ridgeline`.
 *
 *     rl_error error;
 *     rl_library *library = rl_open(RL_TARGET_CUDA, &error);
 *     rl_plan *plan = rl_plan_case(library, "gemm m=4096 n=4096 k=4096 type=bf16", &error);
 *     cudaMalloc(&workspace, rl_workspace_bytes(plan));
 *     rl_run(plan, &(rl_arguments){.a.data = a, .b.data = b, .d.data = d, .workspace = workspace}, stream,
 * &error);
 *
 * A function that fails returns NULL or -1, and says why in `error` unless that is NULL. None prints or
 * exits. Any thread may call any of them, and threads may share a plan. */
#ifndef RIDGELINE_RIDGELINE_H
#define RIDGELINE_RIDGELINE_H

#include <ridgeline/kernel.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

typedef struct {
    char text[1024];
} rl_error;

/* ---- A card, and the winners that are known for it ---- */

typedef struct rl_library rl_library;

/* For the current CUDA device, which must be current again in every later call. With RL_TARGET_EMULATED the
 * kernels run on the CPU, on host memory. */
rl_library *rl_open(rl_target target, rl_error *error);

/* Reads what `ridgeline export --format winners` printed, for later plans. Returns how many are for this
 * card. */
int rl_load_winners(rl_library *library, const char *path, rl_error *error);

/* Its plans stay valid. */
void rl_close(rl_library *library);

/* ---- Plans ---- */

typedef struct rl_plan rl_plan;

/* A problem with every default for that type. Set its sizes, and whatever else differs. A leading dimension
 * or a padding at the end that is left at RL_FOLLOWS takes its default from the other members. */
enum { RL_FOLLOWS = -1 };
rl_problem rl_default_problem(rl_op op, rl_type type);

/* The loaded winner if there is one, or else the default of the newest family that takes the problem. */
rl_plan *rl_plan_problem(rl_library *library, const rl_problem *problem, rl_error *error);
rl_plan *rl_plan_case(rl_library *library, const char *text, rl_error *error);

/* Exactly this configuration, as `ridgeline list --configs` names it: "sm90" and "128x256_2x1/serial2". With
 * a NULL `config`, the family's default. */
rl_plan *rl_plan_config(rl_library *library, const char *text, const char *family, const char *config,
                        rl_error *error);

/* Work that is already queued or captured does not need it. */
void rl_release(rl_plan *plan);

const char *rl_plan_family(const rl_plan *plan);
const char *rl_plan_config_name(const rl_plan *plan);
size_t rl_workspace_bytes(const rl_plan *plan);
size_t rl_packed_bytes(const rl_plan *plan); /* if not 0, call rl_pack first */

/* The type, sizes and strides of a tensor, by its member of rl_arguments: "a", "b_scale". It spans
 * (item_count - 1) * batch_stride elements and item_bytes more. NULL if the problem does not use it. */
const rl_named_tensor *rl_plan_tensor(const rl_plan *plan, const char *member);

/* ---- Running ---- */

typedef struct {
    const void *data;   /* a multiple of 16 bytes, plus the case's `offset`; of the first item in a batch */
    void *const *items; /* only with batching=pointers: the address of every item, in device memory */
} rl_buffer;

/* kernel.h says what each tensor holds. D must not overlap the others. Later releases may append members. */
typedef struct {
    void *workspace; /* 256-byte aligned, with any contents; runs that can overlap need one each */
    void *packed;    /* 256-byte aligned */
    rl_buffer a, b, c, d, b1, c1, a_scale, b_scale, b_zero, offsets;
} rl_arguments;

/* Both only queue kernels on the cudaStream_t: they allocate nothing, do not synchronise, and can be
 * captured. rl_pack fills `packed` from B, its scales and its zero points, and is due again whenever those
 * change. */
int rl_pack(const rl_plan *plan, const rl_arguments *arguments, void *stream, rl_error *error);
int rl_run(const rl_plan *plan, const rl_arguments *arguments, void *stream, rl_error *error);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif
#endif
