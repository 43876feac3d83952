#include "core/channels_last.cuh"

#include "core/conv_axes.cuh"
#include "core/element.cuh"
#include "core/integers.cuh"
#include "core/launches.cuh"
#include "ptx/thread.cuh"

#include <algorithm>

namespace rl {

namespace {

constexpr int threads = 256, filter_taps = 9;

using Words = ptx::Vector<uint32_t, 4>;

// A thread moves 8 channels of a run of positions, and transposes them in its registers. Neighbouring lanes
// take neighbouring chunks of channels and then of positions, so both sides move whole sectors.
struct Copy {
    const char *from;
    char *to;
    int64_t outer_bytes, channel_bytes, position_bytes; // in the source
    int channels, positions, chunks;
    int run_count;     // in all images
    int chunk_bits;    // 2^this lanes share a run
    bool rounds, wide; // the source is fp32; a run is 16 bytes, and not one position
    bool by_taps;      // a run is a whole 3 x 3 filter
    Divisor runs, blocks_across;
    int64_t blocks;
};

struct Copies {
    Copy copies[2];
};

template <class T, int Run>
PTX_DEVICE void copy_run(const Copy &copy, int run, int chunk) {
    const auto [outer, in_image] = copy.runs.divide(run);
    const int position = in_image * Run;
    const char *const from = copy.from + outer * copy.outer_bytes + position * copy.position_bytes +
                             8 * chunk * copy.channel_bytes;
    ptx::Vector<T, Run> values[8] = {};
    PTX_UNROLL
    for (int i = 0; i < 8; i++)
        if (8 * chunk + i < copy.channels)
            values[i] = ptx::load_read_only<ptx::Vector<T, Run>>(from + i * copy.channel_bytes);
    char *const to = copy.to + ((int64_t{outer} * copy.positions + position) * copy.chunks + chunk) * 16;
    PTX_UNROLL
    for (int j = 0; j < Run; j++) {
        Words words;
        PTX_UNROLL
        for (int i = 0; i < 4; i++)
            words[i] = pack_pair(values[2 * i][j], values[2 * i + 1][j]);
        ptx::store_global(to + int64_t{copy.chunks} * 16 * j, words);
    }
}

// Eight channels of a 16-bit 3 x 3 filter lie together, in nine chunks.
PTX_DEVICE void copy_taps(const Copy &copy, int outer, int chunk) {
    const int64_t first = int64_t{outer} * copy.chunks * filter_taps;
    ptx::Vector<uint16_t, 8> values[filter_taps];
    PTX_UNROLL
    for (int i = 0; i < filter_taps; i++)
        values[i] =
            ptx::load_read_only<ptx::Vector<uint16_t, 8>>(copy.from + 16 * (first + chunk * filter_taps + i));
    PTX_UNROLL
    for (int tap = 0; tap < filter_taps; tap++) {
        ptx::Vector<uint16_t, 8> channels;
        PTX_UNROLL
        for (int i = 0; i < 8; i++)
            channels[i] = values[(i * filter_taps + tap) / 8][(i * filter_taps + tap) % 8];
        ptx::store_global(copy.to + 16 * (first + tap * copy.chunks + chunk), channels);
    }
}

PTX_DEVICE void copy_block(const Copy &copy, int block) {
    const auto [down, across] = copy.blocks_across.divide(block);
    const int chunk = (across << copy.chunk_bits) + (ptx::thread_index() & ((1 << copy.chunk_bits) - 1));
    const int run = down * (threads >> copy.chunk_bits) + (ptx::thread_index() >> copy.chunk_bits);
    if (chunk >= copy.chunks || run >= copy.run_count)
        return;
    if (copy.by_taps)
        copy_taps(copy, run, chunk);
    else if (copy.rounds && copy.wide)
        copy_run<float, 4>(copy, run, chunk);
    else if (copy.rounds)
        copy_run<float, 1>(copy, run, chunk);
    else if (copy.wide)
        copy_run<uint16_t, 8>(copy, run, chunk);
    else
        copy_run<uint16_t, 1>(copy, run, chunk);
}

PTX_KERNEL(threads, 1) void to_channels_last(PTX_PARAMETERS(Copies) p) {
    ptx::allow_next_kernel();
    const int block = ptx::block_index().x, second_blocks = static_cast<int>(p.copies[1].blocks);
    // The filter's narrow loads are slow, so they go first.
    copy_block(p.copies[block < second_blocks], block < second_blocks ? block : block - second_blocks);
}

Copy plan_copy(const StoredPlanes &stored, const void *&data, char *scratch) {
    Copy copy = {};
    if (!stored.needs_copy())
        return copy;
    require_runtime_type(stored.type);
    const int64_t bytes = bytes_of(stored.type);
    const bool planar = stored.layout == RL_NCHW;
    copy.from = static_cast<const char *>(data);
    data = copy.to = scratch;
    copy.outer_bytes = stored.channels * stored.positions * bytes;
    copy.channel_bytes = planar ? stored.positions * bytes : bytes;
    copy.position_bytes = planar ? bytes : stored.channels * bytes;
    copy.channels = static_cast<int>(stored.channels);
    copy.positions = static_cast<int>(stored.positions);
    copy.chunks = static_cast<int>(stored.padded_channels() / 8);
    copy.rounds = stored.type == RL_F32;
    copy.wide = planar && copy.channel_bytes % 16 == 0;
    copy.by_taps = planar && !copy.rounds && stored.positions == filter_taps && stored.channels % 8 == 0;
    copy.runs = Divisor(copy.by_taps ? 1 : copy.wide ? copy.channel_bytes / 16 : stored.positions);
    copy.run_count = static_cast<int>(stored.outer * copy.runs.value);
    while (copy.chunk_bits < (planar && !copy.wide && !copy.by_taps ? 1 : 3) &&
           (1 << copy.chunk_bits) < copy.chunks)
        copy.chunk_bits++;
    copy.blocks_across = Divisor(divide_up(copy.chunks, 1 << copy.chunk_bits));
    copy.blocks = int64_t{copy.blocks_across.value} * divide_up(copy.run_count, threads >> copy.chunk_bits);
    return copy;
}

StoredPlanes stored_operand(const rl_problem &problem, bool is_a) {
    const rl_conv &conv = problem.conv;
    if (is_a && conv.pass != RL_FPROP)
        return {conv.n, conv.k, y_positions(conv), problem.type, conv.layout};
    if (is_a || conv.pass == RL_WGRAD)
        return {conv.n, conv.c, x_positions(conv), problem.type, conv.layout};
    return {conv.k, conv.c / conv.groups, filter_positions(conv), conv.filter_type, conv.layout};
}

} // namespace

bool StoredPlanes::needs_copy() const {
    return outer > 0 && (type == RL_F32 || channels % 8 != 0 || (layout == RL_NCHW && positions > 1));
}

int64_t StoredPlanes::padded_channels() const {
    return round_up<int64_t>(channels, 8);
}

size_t StoredPlanes::scratch_bytes() const {
    return needs_copy()
               ? static_cast<size_t>(round_up<int64_t>(outer * positions * padded_channels() * 2, 256))
               : 0;
}

int StoredPlanes::copy(rl_call *call, const void *data, char *scratch) const {
    const Copies copies = {{plan_copy(*this, data, scratch), {}}};
    return add_launch(call, to_channels_last, {"channels_last", {copies.copies[0].blocks}, threads}, copies);
}

ChannelsLast::ChannelsLast(const rl_problem &problem)
    : a(stored_operand(problem, true)), b(stored_operand(problem, false)) {}

double ChannelsLast::seconds(const rl_device &device) const {
    constexpr double launch_seconds = 2e-6, share_of_bandwidth = 0.8;
    const auto moved = [](const StoredPlanes &stored) {
        return static_cast<double>(stored.scratch_bytes()) * (stored.type == RL_F32 ? 3 : 2);
    };
    if (scratch_bytes() == 0)
        return 0;
    return launch_seconds + (moved(a) + moved(b)) / (share_of_bandwidth * device.memory_bytes_per_second);
}

int ChannelsLast::copy(rl_call *call, void *scratch, const void *&a_data, const void *&b_data) const {
    constexpr int64_t most_positions = INT32_MAX - threads;
    if (std::max(a.outer * a.positions, b.outer * b.positions) > most_positions)
        return rl_fail(call, "an operand has more than %lld positions",
                       static_cast<long long>(most_positions));
    char *const bytes = static_cast<char *>(scratch);
    a_data = call->a.data;
    b_data = call->b.data;
    const Copies copies = {{plan_copy(a, a_data, bytes), plan_copy(b, b_data, bytes + a.scratch_bytes())}};
    const int64_t blocks = copies.copies[0].blocks + copies.copies[1].blocks;
    return blocks > 0 ? add_launch(call, to_channels_last, {"channels_last", {blocks}, threads}, copies) : 0;
}

} // namespace rl
