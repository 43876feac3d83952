// One call of a plug-in's function, during which the runtime's calls are served.
#pragma once

#include "interpreter/errors.h"
#include "interpreter/machine/doubts.h"
#include "interpreter/machine/regions.h"
#include "interpreter/runtime/stream_order.h"

#include <ridgeline/kernel.h>

namespace interpreter {

struct Session {
    rl_call *call; // null outside a call, as in a plug-in's constructors
    Doubts &doubts;
    bool is_launch;

    // After the first of these nothing more runs. The plug-in is told nothing, so that it returns normally.
    std::string fault = {}, unsupported = {};

    // A launch that CUDA would refuse. It is forgiven if the plug-in reads the error and launches another
    // way.
    std::string refusal = {};
    Status last_error = success;
    int64_t bank_conflicts = -1;
    StreamOrder streams = {};

    bool has_stopped() const { return !fault.empty() || !unsupported.empty(); }
};

Session &session();

// Runs one of the plug-in's functions in `within`, and returns what it does.
int run_in_session(Session &within, int (*function)(rl_call *));

// The emulated card, even outside a call.
const rl_device &device();

// The tensors and the candidate's buffers.
std::vector<Region> regions_of(const rl_call &call);

// Throws Fault if work of a launch is on a stream that nothing orders with the harness's.
void check_stream(Stream stream, const std::string &work);

// Keeps the first reason why a call of the runtime stopped, and returns what the plug-in is told.
Status note_stop(std::string &first, const std::string &reason);

// Serves a call of the runtime: notes its error for cudaGetLastError, and what it throws in the session.
template <class Serve>
Status serve(Serve body) {
    Session &current = session();
    try {
        const Status status = body();
        current.last_error = status == success ? current.last_error : status;
        return status;
    } catch (const Fault &fault) {
        return note_stop(current.fault, fault.message);
    } catch (const Unsupported &unsupported) {
        return note_stop(current.unsupported, unsupported.reason);
    }
}

} // namespace interpreter
