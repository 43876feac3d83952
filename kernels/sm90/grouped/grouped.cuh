// The grouped operation.
#pragma once

#include <ridgeline/kernel.h>

namespace rl::sm90 {

int list_grouped(rl_call *call);
int plan_grouped(rl_call *call);

} // namespace rl::sm90
