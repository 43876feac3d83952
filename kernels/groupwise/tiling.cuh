// How a layer is shared out among blocks, and all the sizes that follow.
#pragma once

#include "groupwise/layer.cuh"

#include <algorithm>

namespace rl::groupwise {

constexpr int stages = 3;

// A block walks down a tile: some octets of some columns, in a set of images side by side. Set follows set
// in one long walk, which is cut into parts. A warp takes one or two octets of a strip of 16 of the tile's
// pixels.
struct Tiling {
    int octets;  // whole groups
    int columns; // of output, a multiple of 8
    int images;
    int parts;
};

struct Geometry {
    Layer layer;
    Tiling tiling;
    int strips, threads;
    int channel_tiles, column_tiles, sets;

    // An image's first step begins `lead` rows above its input and `lag` rows above its output.
    int lead, lag, image_steps;
    int warm_steps; // that a part repeats of the one before it, to fill its window

    // A row of a stage has `down` runs of slots for each image: all its columns, or the even then the odd.
    int run_slots;
    int input_row_bytes, output_row_bytes, stage_bytes;

    // The filter in shared memory, in 16-byte chunks. A line is a channel, or an octet if groups fit in one.
    int filter_lines, filter_chunks, filter_pitch;

    int octet_sums; // of wgrad

    Geometry(const Layer &layer, const Tiling &tiling);

    int steps() const { return sets * image_steps; }
    int64_t blocks() const { return int64_t{channel_tiles} * column_tiles * tiling.parts; }
    size_t shared_bytes() const;

    // Of wgrad, whose blocks leave partial sums.
    int slices() const { return column_tiles * tiling.parts; }
    int64_t slice_sums() const { return int64_t{layer.octets} * octet_sums; }
};

inline Geometry::Geometry(const Layer &layer, const Tiling &tiling) : layer(layer), tiling(tiling) {
    const Form &form = layer.form;
    const bool is_gradient = layer.pass == RL_WGRAD;
    strips = tiling.columns * tiling.images / 16;
    threads = 32 * strips * tiling.octets / form.warp_octets();
    channel_tiles = divide_up(layer.octets, tiling.octets);
    column_tiles = divide_up(layer.output.width, tiling.columns);
    sets = divide_up(layer.images, tiling.images);

    // Form::window_row holds if lag * down - lead * up is this. Images are so far apart that no row of one
    // meets a row of the next.
    const int offset = form.taps - 1 - layer.pad_top;
    if (is_gradient) {
        lead = layer.pad_top;
        lag = form.carried();
        const int reach = (layer.output.height - 1) * form.down + form.taps - lead;
        image_steps = divide_up(std::max(layer.input.height + lead, reach), form.rows_in());
        warm_steps = divide_up(form.carried(), form.rows_out());
    } else {
        lead = offset < 0 ? divide_up(-offset, form.up) : offset % form.down;
        lag = (offset + lead * form.up) / form.down;
        const int reach = ((layer.input.height - 1) * form.up + layer.pad_top) / form.down + 1;
        image_steps = divide_up(std::max(layer.output.height + lag, reach), form.rows_out());
        warm_steps = divide_up((form.taps - 1) / form.up, form.rows_in());
    }

    run_slots = tiling.columns + (form.taps - 1) / form.down;
    input_row_bytes = round_up(tiling.images * form.down * run_slots * tiling.octets * 16, 128);
    output_row_bytes = 16 * strips * tiling.octets * 16;
    stage_bytes = form.rows_in() * input_row_bytes + (is_gradient ? form.rows_out() * output_row_bytes : 0);

    const int taps = layer.filter.height * layer.filter.width;
    filter_lines = form.span == 1 ? tiling.octets : tiling.octets * 8;
    filter_chunks = taps * (form.span == 1 ? layer.group_channels : layer.group_octets);
    filter_pitch = filter_chunks | 1;
    octet_sums = form.taps * form.units() * 8 * std::min(layer.group_channels, 8);
}

// wgrad's sums replace its stages. The other passes' two buffers of results replace their filter.
inline size_t Geometry::shared_bytes() const {
    const int fetched = stages * stage_bytes;
    if (layer.pass == RL_WGRAD)
        return std::max(fetched, strips * tiling.octets * octet_sums * 4);
    return fetched + std::max(2 * layer.form.rows_out() * output_row_bytes, filter_lines * filter_pitch * 16);
}

} // namespace rl::groupwise
