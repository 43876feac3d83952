/* A product, ready to run: its passes, and its calls of cuBLASLt on one stream or several. */
#ifndef RIDGELINE_BASELINES_LT_STEP_H
#define RIDGELINE_BASELINES_LT_STEP_H

#include "calls.h"
#include "matmul.h"

typedef struct lt_step lt_step;

/* Takes the workspace of a choice from `memory`, and then all that its sequence needs. */
sequence lt_step_plan(const product *whole, const lt_choice *choice, arena *memory, char **workspace);

/* NULL after rl_fail. */
lt_step *lt_step_open(rl_call *call, const product *whole, const lt_choice *given, arena *memory);
void lt_step_close(lt_step *self);

int lt_step_pack(rl_call *call, const lt_step *self);
int lt_step_launch(rl_call *call, const lt_step *self);

#endif
