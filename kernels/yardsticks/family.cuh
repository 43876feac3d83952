// Our GEMM families that can run a case on the card.
#pragma once

#include <ridgeline/kernel.h>

#include <vector>

namespace rl::unfused {

// Their names, the newest first. Empty after rl_fail.
std::vector<const char *> families_for(rl_call *call);

// From this plug-in's own folder, so that no kernel is compiled twice. Null after rl_fail.
const rl_kernel *load_family(rl_call *call, const char *name);

} // namespace rl::unfused
