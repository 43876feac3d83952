#include "groupwise/groupwise.cuh"

#include "groupwise/cost_model.cuh"
#include "groupwise/gradient.cuh"
#include "groupwise/sweep.cuh"

#include <algorithm>
#include <set>

namespace rl::groupwise {

namespace {

constexpr int most_shares = 16; // of a tile: its octets times its strips
constexpr int most_parts = 65535;
constexpr size_t most_candidates = 8;

struct Option {
    Tiling tiling;
    double clocks;
};

// Parts that fill each SM with 1, 2, ... blocks, and those near them that do not cut an image.
std::set<int> part_counts(const rl_call *call, const Geometry &whole, int resident) {
    const int most = std::min(whole.steps(), most_parts);
    if (whole.layer.pass == RL_WGRAD && call->problem->conv.split.count == 1)
        return whole.column_tiles == 1 ? std::set<int>{1} : std::set<int>{};
    std::set<int> counts;
    for (int blocks = 1; blocks <= resident; blocks++) {
        int parts =
            static_cast<int>(std::clamp<int64_t>(blocks * call->device->sm_count / whole.blocks(), 1, most));
        counts.insert(parts);
        while (whole.sets % parts != 0 && parts % whole.sets != 0)
            parts--;
        counts.insert(parts);
    }
    if (whole.sets <= most)
        counts.insert(whole.sets);
    return counts;
}

void add_options(const rl_call *call, const Layer &layer, Tiling tiling, std::vector<Option> &options) {
    const Geometry whole(layer, tiling);
    const int resident = (layer.pass == RL_WGRAD ? gradient_blocks_per_sm : sweep_blocks_per_sm)(call, whole);
    if (resident == 0)
        return;
    for (const int parts : part_counts(call, whole, resident)) {
        tiling.parts = parts;
        options.push_back({tiling, CostModel(*call->device, {layer, tiling}, resident).clocks()});
    }
}

// Whether a smaller tile would cover `size` with as many tiles.
bool is_wasteful(int size, int tile, int smaller) {
    return smaller > 0 && divide_up(size, smaller) == divide_up(size, tile);
}

std::vector<Option> options_for(const rl_call *call, const Layer &layer) {
    std::vector<Option> options;
    for (int octets = layer.group_octets; octets <= std::min(layer.octets, most_shares);
         octets += layer.group_octets) {
        if (octets % 4 != 0 && is_wasteful(layer.octets, octets, octets - layer.group_octets))
            continue;
        for (int columns = 8; columns * octets <= 16 * most_shares; columns += 8) {
            const int least_images = columns % 16 == 0 ? 1 : 2;
            if (is_wasteful(layer.output.width, columns, columns - 8 * (3 - least_images)))
                continue;
            for (int images = least_images; columns * images * octets <= 16 * most_shares &&
                                            images <= std::max(least_images, std::min(layer.images, 8));
                 images *= 2)
                add_options(call, layer, {octets, columns, images, 1}, options);
        }
    }
    std::stable_sort(options.begin(), options.end(),
                     [](const Option &a, const Option &b) { return a.clocks < b.clocks; });
    return options;
}

rl_candidate candidate_of(const Geometry &geometry) {
    const Tiling &tiling = geometry.tiling;
    rl_candidate candidate = {};
    snprintf(candidate.name, sizeof candidate.name, "groupwise_%dx%dx%d_p%d", tiling.octets * 8,
             tiling.columns, tiling.images, tiling.parts);
    candidate.instruction = RL_INSTRUCTION_MMA_M16N8K16;
    memcpy(candidate.data, &tiling, sizeof tiling);
    if (geometry.layer.pass == RL_WGRAD) {
        candidate.split_k = geometry.slices();
        candidate.split_mode = geometry.slices() > 1 ? RL_SPLIT_PARALLEL : RL_SPLIT_AUTO;
        candidate.scratch_bytes = sizeof(float) * geometry.slices() * geometry.slice_sums();
    }
    return candidate;
}

} // namespace

const char *unmet_need(const rl_problem &problem) {
    constexpr int64_t most_rows = 1 << 28, longest_row = 1 << 26, most_columns = 8 * 65535,
                      most_channels = 1 << 20;
    const rl_conv &conv = problem.conv;
    const int64_t channels = conv.c / conv.groups, taps = std::max(conv.r, conv.s);
    const int64_t width = std::max(conv.w + conv.pad_w, conv.q),
                  height = std::max(conv.h + conv.pad_h, conv.p);
    if (conv.groups == 1)
        return "more than one group";
    if (problem.type != RL_F16 && problem.type != RL_BF16)
        return "f16 or bf16 operands";
    if (conv.pass != RL_WGRAD && conv.filter_type != problem.type)
        return "a filter of the input's type";
    if (problem.acc != RL_F32)
        return "acc=f32";
    if (conv.layout != RL_NHWC)
        return "layout=nhwc";
    if (conv.d > 1 || conv.t > 1 || conv.z > 1 || conv.pad_d > 0 || conv.pad_d_end > 0)
        return "two dimensions";
    if (conv.dilation_h != 1 || conv.dilation_w != 1)
        return "no dilation";
    if (conv.stride_h != conv.stride_w || conv.stride_h > 2)
        return "stride=1 or stride=2";
    if (conv.c != conv.k || conv.c % 8 != 0)
        return "c equal to k, and a multiple of 8";
    if (channels > 64 || (channels % 8 != 0 && 8 % channels != 0))
        return "1, 2, 4 or a multiple of 8 up to 64 channels a group";
    if (taps > (channels <= 8 ? 7 : channels <= 16 ? 5 : 3))
        return "a filter of at most 7 x 7 up to 8 channels a group, 5 x 5 for 16 and 3 x 3 above";
    if (taps == 1 && channels > 16) // a batch of plain GEMMs, of which padding would make nine times the work
        return "a filter larger than 1 x 1 above 16 channels a group";
    if (conv.split.count > 1 || (conv.split.count == 0 && conv.split.mode != RL_SPLIT_AUTO))
        return "no demand for a split";
    if (conv.c > most_channels || width > std::min(most_columns, longest_row / conv.c) ||
        height + 16 > most_rows / conv.n)
        return "at most 2^20 channels, 2^26 elements and 524280 pixels in a row, and 2^28 rows in all";
    return nullptr;
}

std::vector<rl_candidate> candidates(const rl_call *call) {
    if (unmet_need(*call->problem) != nullptr)
        return {};
    const Layer layer(call->problem->conv);
    std::vector<rl_candidate> found;
    for (const Option &option : options_for(call, layer))
        if (found.size() < most_candidates)
            found.push_back(candidate_of({layer, option.tiling}));
    return found;
}

int plan(rl_call *call) {
    Tiling tiling;
    memcpy(&tiling, call->candidate->data, sizeof tiling);
    const Geometry geometry(Layer(call->problem->conv), tiling);
    for (const rl_tensor &tensor : {call->a, call->b, call->c, call->d})
        if (reinterpret_cast<uintptr_t>(tensor.data) % 16 != 0)
            return rl_fail(call, "%s needs tensors that are aligned to 16 bytes", call->candidate->name);
    return geometry.layer.pass == RL_WGRAD ? plan_gradient(call, geometry) : plan_sweep(call, geometry);
}

} // namespace rl::groupwise
