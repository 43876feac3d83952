// How the wgmma kernel of b2b shares out its shared memory, and how long it should then take.
#pragma once

#include "sm90/b2b/parameters.cuh"

#include <optional>

namespace rl::sm90::b2b {

constexpr double multiply_add_rate = 2048; // of an SM, in a cycle
constexpr double gemm_launch_cycles = 4500;

// Nothing if the tile does not fit the card.
std::optional<Layout> plan_layout(const rl_call *call, const rl::b2b::Geometry &tile, bool with_tables);

double predict_cycles(const rl_call *call, const rl::b2b::Geometry &tile, const Layout &layout);

} // namespace rl::sm90::b2b
