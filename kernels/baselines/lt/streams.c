#include "streams.h"

#include <cuda_runtime_api.h>

#include "choice.h"

static cudaStream_t streams[LT_MOST_STREAMS];
static cudaEvent_t events[LT_MOST_STREAMS];

static int outcome(rl_call *call, cudaError_t error) {
    return error ? rl_fail(call, "spreading calls over streams: %s", cudaGetErrorString(error)) : 0;
}

int streams_open(rl_call *call, int count) {
    cudaError_t error = cudaSuccess;
    for (int i = 0; count > 1 && i < count && !error; i++) {
        if (i > 0 && !streams[i])
            error = cudaStreamCreateWithFlags(&streams[i], cudaStreamNonBlocking);
        if (!error && !events[i])
            error = cudaEventCreateWithFlags(&events[i], cudaEventDisableTiming);
    }
    return outcome(call, error);
}

void *stream_at(const rl_call *call, int index) {
    return index == 0 ? call->stream : streams[index];
}

int streams_fork(rl_call *call, int count) {
    cudaError_t error = count > 1 ? cudaEventRecord(events[0], call->stream) : cudaSuccess;
    for (int i = 1; i < count && !error; i++)
        error = cudaStreamWaitEvent(streams[i], events[0], 0);
    return outcome(call, error);
}

int streams_join(rl_call *call, int count) {
    cudaError_t error = cudaSuccess;
    for (int i = 1; i < count && !error; i++) {
        error = cudaEventRecord(events[i], streams[i]);
        if (!error)
            error = cudaStreamWaitEvent(call->stream, events[i], 0);
    }
    return outcome(call, error);
}
