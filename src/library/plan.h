/* A candidate of a family, prepared for any addresses. */
#ifndef RIDGELINE_LIBRARY_PLAN_H
#define RIDGELINE_LIBRARY_PLAN_H

#include <ridgeline/ridgeline.h>

#include "ops/tensor.h"
#include "plugin/label.h"

typedef struct {
    const char *member;
    size_t in_call, in_arguments; /* its offsets */
    bool is_used, is_scattered, is_packed;
    size_t misalignment;
} tensor_slot;

struct rl_plan {
    const rl_kernel *family;
    rl_problem problem;
    rl_device card;
    rl_candidate candidate;
    char label[CANDIDATE_LABEL_SIZE];
    int tensor_count;
    tensor_slot slots[MOST_TENSORS];
    rl_named_tensor tensors[MOST_TENSORS];
    rl_call call; /* as it was prepared, with stand-ins for the addresses */
};

#endif
