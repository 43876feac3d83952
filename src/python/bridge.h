/* Where the harness and Python meet. In a run with a Python plug-in, the user's interpreter is the worker: it
 * loads lib/modules/python.so and lends it its main thread. python/ridgeline/bridge/harness.py is the other
 * side. */
#ifndef RIDGELINE_PYTHON_BRIDGE_H
#define RIDGELINE_PYTHON_BRIDGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A request that is not fine is explained through ridgeline_python_explain. */
typedef enum { PYTHON_FINE, PYTHON_DECLINED, PYTHON_CRASHED, PYTHON_BROKE_RULE } python_outcome;

/* `handle` stands for a plug-in or a prepared launch, and `details` is JSON, or empty. */
typedef python_outcome python_server(const char *request, uintptr_t handle, const char *details);

#pragma GCC visibility push(default)

/* Serves the supervisor until it hangs up, and returns the exit status. */
int ridgeline_python_work(const char *executable, python_server *answering);

/* The rest is for the server to call while it has a request. */
void ridgeline_python_explain(const char *text, const char *cause);
/* An empty `accepts` stands for plain GEMM. */
void ridgeline_python_declare(const char *name, const char *accepts, const char *versions, uint64_t hash,
                              bool interpreted, bool is_baseline);
void ridgeline_python_offer(const char *name, const char *notes, unsigned flags, int choice, int tile_m,
                            int tile_n, int tile_k, size_t packed_bytes);
/* JSON for tensors laid out as the case's, which last until the request is answered. NULL if memory is short.
 */
const char *ridgeline_python_stand_ins(void);

/* May come from another thread. */
void ridgeline_python_set_compiling(bool compiling);

/* These do nothing on the host. */
void ridgeline_python_close_gate(double most_seconds);
void ridgeline_python_open_gate(void);
void ridgeline_python_wait(void);

#pragma GCC visibility pop

#endif
