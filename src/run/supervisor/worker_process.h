/* The supervisor's hold on a worker process. */
#ifndef RIDGELINE_RUN_SUPERVISOR_WORKER_PROCESS_H
#define RIDGELINE_RUN_SUPERVISOR_WORKER_PROCESS_H

#include <sys/types.h>

#include "run/protocol.h"

typedef struct {
    pid_t pid; /* 0 if there is none */
    int socket;
    watch_page *page;
    double timeout_s;

    /* How the last one was lost. */
    bool timed_out;
    watch_subject suspect;
} worker_process;

/* The worker is this program, unless there is an `interpreter` command. It dies with this process, however
 * this process dies. */
bool worker_process_start(worker_process *self, const char *const *interpreter, double timeout_s,
                          failure *why);

/* Lets it end by itself, or kills it if it will not. */
void worker_process_stop(worker_process *self);

/* A worker that has gone shows at the next worker_process_receive. */
void worker_process_send(const worker_process *self, message_type type, const void *payload, size_t size);

void worker_process_send_entry(const worker_process *self, const entry_order *order);

/* False if the worker crashed or hung (EXIT_KERNEL), or the run was interrupted; it is then gone. */
bool worker_process_receive(worker_process *self, message *received, failure *why);

/* Sends a request and copies the payload of its DONE. TEXT goes to standard output. */
bool worker_process_ask(worker_process *self, message_type type, const void *request, size_t request_size,
                        void *reply, size_t reply_size, failure *why);

#endif
