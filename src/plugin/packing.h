/* What a kernel's `pack` may see: B, its scales and its zero points, or both B of a b2b. */
#ifndef RIDGELINE_PLUGIN_PACKING_H
#define RIDGELINE_PLUGIN_PACKING_H

#include "device/workload.h"

/* Takes every other tensor out of the call, until packing_widen_call. */
typedef struct {
    rl_call whole;
    const rl_named_tensor *visible[MOST_TENSORS];
} narrowed_call;

void packing_narrow_call(rl_call *call, const workload *work, narrowed_call *saved);
void packing_widen_call(rl_call *call, const narrowed_call *saved);

/* Poisons the other inputs, whose addresses `prepare` saw, so that no part of the product can be done
 * untimed. Returns their copy; NULL, with nothing hidden, if memory is short. */
char *packing_hide_inputs(const workload *work);
void packing_restore_inputs(const workload *work, char *copy);

#endif
