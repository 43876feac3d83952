#include "warp/conv/operands.cuh"

#include "core/channels_last.cuh"
#include "core/launches.cuh"
#include "ptx/thread.cuh"
#include "warp/conv/pixel.cuh"
#include "warp/conv/placement.cuh"

#include <algorithm>

namespace rl::warp::conv {

namespace {

constexpr int threads = 128;

using Words = ptx::Vector<uint32_t, 4>;

// Gathers dense matrices of whole 16-byte chunks, one for each y of the grid. A thread makes one chunk.
struct Packing {
    struct Part {
        int64_t first; // in the source
        Digits columns;
        int column_count, real_inner; // the rest of the row, and of each columns.inner, is zeros
    };

    const char *from;
    char *to;
    rl_type type;
    bool to_halves, lanes_go_down;
    Digits rows;
    int row_count, row_chunks;
    Part parts[most_phases];
};

template <bool Deep, int Count>
PTX_DEVICE void gather(const Packing &p, int row, int chunk, uint32_t (&bits)[Count]) {
    const Packing::Part &part = p.parts[ptx::block_index().y];
    const int64_t first = part.first + p.rows.offset<false>(row);
    PTX_UNROLL
    for (int i = 0; i < Count; i++) {
        const int column = chunk * Count + i;
        const bool inside =
            column < part.column_count && part.columns.inner.divide(column).remainder < part.real_inner;
        bits[i] = load_bits(p.from, first + part.columns.offset<Deep>(column), p.type, inside);
    }
}

template <bool Deep>
PTX_KERNEL(threads, 1)
void pack_rows(PTX_PARAMETERS(Packing) p) {
    ptx::allow_next_kernel();
    const uint32_t index = static_cast<uint32_t>(ptx::block_index().x) * threads + ptx::thread_index();
    const uint32_t lane_extent = p.lanes_go_down ? p.row_count : p.row_chunks;
    const auto near = static_cast<int>(index % lane_extent), far = static_cast<int>(index / lane_extent);
    const int row = p.lanes_go_down ? near : far, chunk = p.lanes_go_down ? far : near;
    if (row >= p.row_count || chunk >= p.row_chunks)
        return;
    Words words;
    if (p.to_halves) {
        uint32_t bits[8];
        gather<Deep>(p, row, chunk, bits);
        PTX_UNROLL
        for (int i = 0; i < 4; i++)
            words[i] = bits_to_pair(bits[2 * i], bits[2 * i + 1], p.type);
    } else {
        gather<Deep>(p, row, chunk, words.values);
        PTX_UNROLL
        for (int i = 0; i < 4; i++)
            words[i] = ptx::bit_cast<uint32_t>(bits_to_float(words[i], p.type));
    }
    const int64_t packed_row = int64_t{ptx::block_index().y} * p.row_count + row;
    ptx::store_global(p.to + (packed_row * p.row_chunks + chunk) * 16, words);
}

int plan_packing(rl_call *call, const Packing &packing, int64_t parts) {
    const int64_t blocks = divide_up<int64_t>(int64_t{packing.row_count} * packing.row_chunks, threads);
    const bool deep = std::any_of(packing.parts, packing.parts + parts,
                                  [](const Packing::Part &part) { return part.columns.deep.value > 1; });
    return add_launch(call, deep ? pack_rows<true> : pack_rows<false>, {"packing", {blocks, parts}, threads},
                      packing);
}

struct Widening {
    const char *from;
    float *to;
    int64_t count;
    rl_type type;
};

constexpr int widened_per_thread = 8;

PTX_KERNEL(threads, 1) void widen(PTX_PARAMETERS(Widening) p) {
    ptx::allow_next_kernel();
    const int64_t first =
        int64_t{ptx::block_index().x} * (threads * widened_per_thread) + ptx::thread_index();
    uint32_t bits[widened_per_thread];
    PTX_UNROLL
    for (int i = 0; i < widened_per_thread; i++)
        bits[i] = load_bits(p.from, first + i * threads, RL_F16, first + i * threads < p.count);
    PTX_UNROLL
    for (int i = 0; i < widened_per_thread; i++)
        if (first + i * threads < p.count)
            ptx::store_global(p.to + first + i * threads, bits_to_float(bits[i], p.type));
}

struct PairCopy {
    Planes from;
    char *to;
    Pairing pairing;
    Divisor row_chunks, rows;
    int chunks;
};

PTX_KERNEL(threads, 1) void pair_pixels(PTX_PARAMETERS(PairCopy) p) {
    ptx::allow_next_kernel();
    const Planes &from = p.from;
    const int chunk = ptx::block_index().x * threads + ptx::thread_index();
    if (chunk >= p.chunks)
        return;
    const auto [line, along] = p.row_chunks.divide(chunk);
    const auto [image, y] = p.rows.divide(line);
    const int x = p.pairing.first + along * p.pairing.spacing;
    const Pixel first(from, image, y, x), second(from, image, y, x + p.pairing.partner);
    const ptx::Vector<PackedPixel, 2> pair = {{first.packed(from.type), second.packed(from.type)}};
    ptx::store_global(p.to + int64_t{chunk} * 16, pair);
}

int copy_to_pairs(rl_call *call, const Activations &tensor) {
    const Planes &planes = tensor.planes;
    const int chunks = static_cast<int>(planes.positions());
    return add_launch(call, pair_pixels, {"pairing", {divide_up(chunks, threads)}, threads},
                      PairCopy{tensor.stored, planes.data, tensor.pairing, Divisor(planes.width),
                               Divisor(planes.height), chunks});
}

// The transposing copy pads a position's channels as a whole, so groups that need padding are gathered.
int copy_to_channels_last(rl_call *call, const Planes &stored, const Planes &planes) {
    if (stored.groups == 1 || stored.channels == planes.channels) {
        const StoredPlanes whole = {stored.images, stored.groups * stored.channels, stored.taps(),
                                    stored.type, call->problem->conv.layout};
        return whole.copy(call, stored.data, planes.data);
    }
    Packing packing = {};
    packing.from = stored.data;
    packing.to = planes.data;
    packing.type = stored.type;
    packing.to_halves = true;
    packing.lanes_go_down = stored.column_stride == 1;
    packing.rows = {stored.taps(), 1, stored.column_stride, 0, stored.image_stride};
    packing.row_count = static_cast<int>(stored.positions());
    packing.row_chunks = static_cast<int>(planes.column_stride / 8);
    packing.parts[0] = {0,
                        {planes.channels, 1, stored.channel_stride, 0, stored.group_stride},
                        static_cast<int>(planes.column_stride),
                        static_cast<int>(stored.channels)};
    return plan_packing(call, packing, 1);
}

size_t whole_lines(int64_t bytes) {
    return static_cast<size_t>(round_up<int64_t>(bytes, 256));
}

} // namespace

Activations::Activations(const Planes &stored, bool on_tensor_cores, int unit, Pairing pairing)
    : stored(stored), planes(stored), on_tensor_cores(on_tensor_cores), unit(unit), pairing(pairing) {
    if (!on_tensor_cores) {
        scratch_bytes = stored.type == RL_F32 ? 0 : whole_lines(stored.elements() * 4);
        return;
    }
    planes.channels = planes.group_stride = round_up<int64_t>(stored.channels, 8);
    planes.channel_stride = 1;
    if (pairing.chunks > 0)
        planes.width = pairing.chunks;
    planes.column_stride = planes.groups * planes.channels;
    planes.row_stride = planes.width * planes.column_stride;
    planes.plane_stride = planes.height * planes.row_stride;
    planes.image_stride = planes.depth * planes.plane_stride;
    const bool in_place =
        stored.type != RL_F32 && stored.channels == planes.channels && stored.channel_stride == 1;
    scratch_bytes = in_place ? 0 : whole_lines(planes.elements() * 2);
}

int Activations::copy(rl_call *call, char *scratch) {
    if (scratch_bytes == 0)
        return 0;
    planes.data = scratch;
    if (pairing.chunks > 0)
        return copy_to_pairs(call, *this);
    if (on_tensor_cores)
        return copy_to_channels_last(call, stored, planes);
    const int64_t count = stored.elements(), blocks = divide_up<int64_t>(count, threads * widened_per_thread);
    return add_launch(call, widen, {"widening", {blocks}, threads},
                      Widening{stored.data, reinterpret_cast<float *>(scratch), count, stored.type});
}

FilterRows::FilterRows(const rl_conv &conv, const Sweep &sweep, int64_t padded_channels, bool on_tensor_cores)
    : filter(sweep.filter), y(sweep.y), x(sweep.x), z(sweep.z), channels(padded_channels),
      to_halves(on_tensor_cores), taps_first(!on_tensor_cores && conv.layout == RL_NCHW) {
    const int64_t element_bytes = to_halves ? 2 : 4;
    row_bytes = round_up<int64_t>(std::max(sweep.most_taps(), 1) * channels * element_bytes, 16);
    for (const PhaseSet &set : sweep.sets)
        phases = std::max(phases, static_cast<int64_t>(set.size()));
    in_place = conv.pass == RL_FPROP && bytes_of(filter.type) == element_bytes &&
               (taps_first || filter.channel_stride == 1) && channels == filter.channels &&
               row_bytes == filter.image_stride * element_bytes;
}

size_t FilterRows::scratch_bytes() const {
    return in_place ? 0 : whole_lines(phases * filter.groups * filter.images * row_bytes);
}

int FilterRows::pack(rl_call *call, const PhaseSet &set, char *scratch, Matrix &matrix) const {
    matrix = {{in_place ? filter.data : scratch, filter.images * row_bytes},
              row_bytes,
              static_cast<int>(filter.images)};
    if (in_place)
        return 0;
    Packing packing = {};
    packing.from = filter.data;
    packing.to = scratch;
    packing.type = filter.type;
    packing.to_halves = to_halves;
    packing.lanes_go_down = filter.image_stride < filter.channel_stride;
    packing.rows = {filter.images, 1, filter.image_stride, 0, filter.group_stride};
    packing.row_count = static_cast<int>(filter.groups * filter.images);
    packing.row_chunks = static_cast<int>(row_bytes / 16);
    const int64_t down = filter.row_stride * y.tap_step, across = filter.column_stride * x.tap_step;
    const int64_t deep = filter.plane_stride * z.tap_step;
    for (size_t i = 0; i < set.size(); i++) {
        const Phase &phase = set[i];
        const int r = std::max(phase.y.taps, 1), s = std::max(phase.x.taps, 1), t = std::max(phase.z.taps, 1);
        packing.parts[i] = {
            phase.z.first_tap * filter.plane_stride + phase.y.first_tap * filter.row_stride +
                phase.x.first_tap * filter.column_stride,
            taps_first ? Digits(s, r, across, down, filter.channel_stride).with_depth(t, deep)
            : t == 1   ? Digits(channels, s, filter.channel_stride, across, down)
                       : Digits(channels, s, filter.channel_stride, across, deep).with_depth(r, down),
            static_cast<int>(phase.taps() * channels), taps_first ? s : static_cast<int>(filter.channels)};
    }
    return plan_packing(call, packing, static_cast<int64_t>(set.size()));
}

} // namespace rl::warp::conv
