// The time that a tiling is expected to take.
#pragma once

#include "groupwise/tiling.cuh"

#include <algorithm>
#include <cmath>

namespace rl::groupwise {

// `resident` blocks fit on an SM.
inline double expected_seconds(const rl_device &device, const Geometry &g, int resident) {
    const Layer &layer = g.layer;
    const Form &form = layer.form;
    const Tiling &tiling = g.tiling;
    const bool is_gradient = layer.pass == RL_WGRAD;
    const double blocks = std::ceil(1.0 * g.blocks() / device.sm_count), waves = std::ceil(blocks / resident);
    const double warps = blocks * g.threads / 32;
    const bool aligned = g.sets % tiling.parts == 0;
    const double own = divide_up(g.steps(), tiling.parts), steps = own + (aligned ? 0 : g.warm_steps);
    const double live = 1.0 * layer.input.height / g.image_steps;
    const double rows = own * live + (aligned || is_gradient ? 0 : (form.taps - 1.0) / form.up);
    const double tensor = warps * rows * form.taps * form.units() / 2 / form.down * 1.7;
    const double issue = warps * (steps * 45 + 150);
    const double halo = std::min(1.0 * g.run_slots / tiling.columns, 1.0 * g.column_tiles);
    const double narrow = tiling.octets >= layer.octets ? 1
                          : tiling.octets % 2 != 0      ? 1.6
                          : tiling.octets % 4 != 0      ? 1.25
                          : tiling.octets % 8 != 0      ? 1.05
                                                        : 1;
    const double bytes =
        narrow * blocks * tiling.octets * 16 * tiling.images * layer.output.width / g.column_tiles *
        (rows * form.down / form.up * std::sqrt(halo) + own * layer.output.height / g.image_steps);
    const double memory = bytes / (device.memory_bytes_per_second / device.clock_hz / device.sm_count);
    const double latency = waves * (2000 + steps * (300 + 1200.0 / (tiling.stages - 1)));
    const double sums = is_gradient ? g.slices() * 4.0 * g.slice_sums() / device.sm_count / 10 : 0;
    return (std::sqrt(std::pow(tensor + issue / 2, 2) + memory * memory + latency * latency) + sums) /
           device.clock_hz;
}

} // namespace rl::groupwise
