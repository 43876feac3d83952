// The time that a tiling is expected to take. Only the order of the tilings matters, and the constants, which
// are clocks unless they say otherwise, are fitted to that on an H200.
#pragma once

#include "groupwise/tiling.cuh"

#include <algorithm>
#include <cmath>

namespace rl::groupwise {

class CostModel {
  public:
    // `resident` blocks fit on an SM.
    CostModel(const rl_device &device, const Geometry &geometry, int resident)
        : device(device), g(geometry), layer(g.layer), form(layer.form), is_gradient(layer.pass == RL_WGRAD) {
        blocks = std::ceil(1.0 * g.blocks() / device.sm_count);
        waves = std::ceil(blocks / resident);
        const bool cuts_images = g.sets % g.tiling.parts != 0;
        own_steps = divide_up(g.steps(), g.tiling.parts);
        steps = own_steps + (cuts_images ? g.warm_steps : 0);
        fetched_rows = own_steps * layer.input.height / g.image_steps +
                       (cuts_images && !is_gradient ? (form.taps - 1.0) / form.up : 0);
        multiplied_rows = form.skips_padding() ? fetched_rows : steps * form.rows_in();
        products = multiplied_rows * form.taps * form.warp_octets() / form.down *
                   (is_gradient ? form.pairs() : form.units() / 2.0);
        weights = is_gradient ? 0 : form.taps * form.units() * form.warp_octets();
    }

    // Issuing, waiting and moving overlap, though not fully.
    double clocks() const {
        const auto power = [](double clocks) { return std::pow(clocks, 1.5); };
        return std::pow(power(issuing()) + power(waiting()) + power(moving()), 1 / 1.5) + ends();
    }

  private:
    // The fewer blocks share an SM, the more their barriers leave it idle.
    double issuing() const {
        const double warps = waves == 1 ? 4 * std::ceil(blocks * g.threads / 128) : blocks * g.threads / 32;
        const double step = 3.7 + 1.4 * form.rows_out() * form.warp_octets();
        return warps *
               (35 + 0.25 * weights + 0.92 * products + 1.2 * multiplied_rows * form.pairs() + step * steps) *
               (1 + 0.48 * waves / blocks);
    }

    // One warp's way from start to end.
    double waiting() const { return waves * (2900 + 11 * weights + 350 * steps + 4.4 * products); }

    // Tiles that split the 32, 64 or 128 bytes in which memory moves are slower to fetch.
    double moving() const {
        const auto area = [](const Plane &plane) { return 1.0 * plane.height * plane.width; };
        const double least_bytes =
            16.0 * layer.images * layer.octets * (area(layer.input) + area(layer.output));
        const auto splits = [&](int octets) {
            return g.channel_tiles > 1 && g.tiling.octets % octets != 0 ? 1 : 0;
        };
        const double stored_rows = own_steps * layer.output.height / g.image_steps;
        const double pixels =
            fetched_rows * fetched_columns() + stored_rows * std::min(g.tiling.columns, layer.output.width);
        return 0.73 * least_bytes / device.memory_bytes_per_second * device.clock_hz +
               blocks * column_bytes() * pixels *
                   (0.00093 + 0.018 * splits(2) + 0.009 * splits(4) + 0.0018 * splits(8));
    }

    // Filling the stages, and then fetching the filter or adding up the slices.
    double ends() const {
        const double stage_pixels =
            form.rows_in() * fetched_columns() + (is_gradient ? form.rows_out() * g.tiling.columns : 0);
        const double filling =
            0.018 * blocks / waves * std::min(stages - 1.0, steps) * column_bytes() * stage_pixels;
        if (is_gradient)
            return filling + 0.049 * blocks * g.tiling.octets * g.octet_sums * 4 + 4.8 * g.slices();
        return filling + 0.019 * blocks * g.filter_lines * g.filter_chunks * 16;
    }

    double fetched_columns() const {
        const double columns = 1.0 * (g.tiling.columns * form.down + form.taps - form.down) / form.up;
        return g.column_tiles == 1 ? std::min(columns, 1.0 * layer.input.width) : columns;
    }

    double column_bytes() const { return 16.0 * layer.octets / g.channel_tiles * g.tiling.images; }

    const rl_device &device;
    const Geometry &g;
    const Layer &layer;
    const Form &form;
    const bool is_gradient;
    double blocks, waves;                                   // of the busiest SM
    double own_steps, steps, fetched_rows, multiplied_rows; // of a block
    double products, weights; // of a warp: instructions, and registers of the filter
};

} // namespace rl::groupwise
