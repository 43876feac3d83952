// Stands between the harness and a CUDA plug-in's functions.
#include "emulator/size_limit.h"
#include "interpreter/interface.h"
#include "interpreter/runtime/experiment.h"
#include "interpreter/runtime/registry.h"
#include "interpreter/runtime/session.h"

#include <array>
#include <dlfcn.h>

namespace interpreter {

namespace {

struct Wrapped {
    rl_kernel kernel;
    std::string missing_calls;
    bool may_launch_clusters;
};

constexpr size_t most_plugins = 64;
std::vector<Wrapped> wrapped;

int decline(rl_call *call, const std::string &reason) {
    return rl_fail(call, "cannot be emulated: %s", reason.c_str());
}

// A fault in prepare would read as a mere skip, so it is kept for the launch.
std::map<const rl_call *, std::string> faults_in_prepare;

int run_plainly(rl_call *call, int (*function)(rl_call *), std::string &fault) {
    Doubts doubts;
    Session within = {call, doubts, false};
    const int result = run_in_session(within, function);
    fault = within.fault;
    return within.unsupported.empty() ? result : decline(call, within.unsupported);
}

int list(const Wrapped &plugin, rl_call *call) {
    if (!plugin.missing_calls.empty())
        return decline(call, "it calls " + plugin.missing_calls);
    if (emulator::decline_if_too_big(call) != 0)
        return -1;
    std::string fault;
    return run_plainly(call, plugin.kernel.list, fault);
}

void release(const Wrapped &plugin, rl_call *call) {
    static void (*function)(rl_call *);
    function = plugin.kernel.release;
    std::string fault;
    if (function != nullptr)
        run_plainly(
            call, [](rl_call *released) { return function(released), 0; }, fault);
    faults_in_prepare.erase(call);
}

// Only list and prepare can decline, and only a launch shows which kernels a case needs. So where some kernel
// is unsupported, prepare makes a trial launch, and heeds nothing else of it.
std::string find_unsupported(const Wrapped &plugin, rl_call *call) {
    if (!plugin.may_launch_clusters && all_kernels_are_supported())
        return "";
    Doubts doubts;
    doubts.junk_for_new_causes = 0;
    Session trial = {call, doubts, false};
    if (call->packed != nullptr)
        run_in_session(trial, plugin.kernel.pack);
    run_in_session(trial, plugin.kernel.launch);
    return trial.unsupported;
}

int prepare(const Wrapped &plugin, rl_call *call) {
    std::string fault;
    if (plugin.kernel.prepare != nullptr && run_plainly(call, plugin.kernel.prepare, fault) != 0)
        return -1;
    faults_in_prepare[call] = fault;
    const std::string unsupported = find_unsupported(plugin, call);
    if (unsupported.empty())
        return 0;
    release(plugin, call);
    return decline(call, unsupported);
}

int launch(const Wrapped &plugin, rl_call *call) {
    if (const std::string &fault = faults_in_prepare[call]; !fault.empty())
        return rl_fail(call, "in prepare: %s", fault.c_str());
    return launch_and_examine(call, plugin.kernel.launch);
}

int pack(const Wrapped &plugin, rl_call *call) {
    std::string fault;
    const int result = run_plainly(call, plugin.kernel.pack, fault);
    return fault.empty() ? result : rl_fail(call, "%s", fault.c_str());
}

// A call does not say which plug-in it is for, so each gets functions of its own.
template <size_t index>
void redirect(rl_kernel &kernel) {
    kernel.list = [](rl_call *call) { return list(wrapped[index], call); };
    kernel.prepare = [](rl_call *call) { return prepare(wrapped[index], call); };
    kernel.launch = [](rl_call *call) { return launch(wrapped[index], call); };
    kernel.release = [](rl_call *call) { release(wrapped[index], call); };
    if (kernel.pack != nullptr)
        kernel.pack = [](rl_call *call) { return pack(wrapped[index], call); };
}

template <size_t... index>
constexpr auto redirections(std::index_sequence<index...>) {
    return std::array{redirect<index>...};
}

bool is_provided(const char *name) {
    Dl_info own = {};
    Dl_info found = {};
    dladdr(&wrapped, &own);
    return dladdr(dlsym(RTLD_DEFAULT, name), &found) != 0 && found.dli_fbase == own.dli_fbase;
}

} // namespace

} // namespace interpreter

bool ridgeline_emulate(rl_kernel *kernel, const char *const *imports, size_t import_count) {
    using namespace interpreter;
    if (wrapped.size() == most_plugins)
        return false;
    Wrapped plugin = {*kernel, "", false};
    size_t missing = 0;
    for (const std::string_view name : std::vector(imports, imports + import_count)) {
        plugin.may_launch_clusters |= name.find("cudaLaunchKernelEx") == 0;
        if (!is_provided(name.data()) && missing++ < 6)
            plugin.missing_calls.append(missing == 1 ? "" : ", ").append(name);
    }
    redirections(std::make_index_sequence<most_plugins>{})[wrapped.size()](*kernel);
    kernel->target = RL_TARGET_EMULATED;
    if (missing != 0)
        kernel->versions = nullptr;
    wrapped.push_back(plugin);
    return true;
}
