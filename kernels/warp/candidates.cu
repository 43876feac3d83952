#include "warp/candidates.cuh"

#include "warp/cost_model.cuh"

#include <algorithm>

namespace rl::warp {

namespace {

// Leaves room for an index to run a tile past the end in 32 bits.
constexpr int64_t largest_extent = INT32_MAX - 4096;
constexpr int most_blocks = 1 << 30;
// Beyond each configuration's best. Tuning tries every candidate, so the unlikely ones are left out.
constexpr int most_extra_candidates = 16;

struct Option {
    const Config *config;
    Split split;
    double cycles;
};

const Shape &shape_with_most_tiles(const Demand &demand, TileShape tile) {
    const Shape *largest = &demand.shape;
    for (const Shape &later : demand.later_shapes)
        if (count_tiles(later, tile) > count_tiles(*largest, tile))
            largest = &later;
    return *largest;
}

// Collects the options, and leaves in the call's message why the last one was refused.
class Search {
  public:
    std::vector<Option> options;

    Search(rl_call *call, const Demand &demand) : call(call), demand(demand), shape(demand.shape) {}

    void add(const Config &config) {
        if (!fits(config))
            return;
        const rl_split_mode mode = demand.split.mode;
        const int64_t count = demand.split.count;
        if (count == 1 || (count == 0 && mode == RL_SPLIT_AUTO))
            keep(config, Split{});
        if (count == 1)
            return;
        if (mode == RL_SPLIT_STREAM || (count == 0 && mode == RL_SPLIT_AUTO))
            add_stream(config);
        if (mode == RL_SPLIT_STREAM)
            return;
        for (const int64_t slices : count > 0 ? std::vector<int64_t>{count} : likely_counts(config)) {
            if (mode != RL_SPLIT_SERIAL)
                add_slices(config, RL_SPLIT_PARALLEL, slices);
            if (mode == RL_SPLIT_SERIAL || (mode == RL_SPLIT_AUTO && count > 0))
                add_slices(config, RL_SPLIT_SERIAL, slices);
        }
    }

  private:
    rl_call *call;
    const Demand &demand;
    const Shape &shape;

    bool fits(const Config &config) const {
        const size_t needed = config.shared_bytes(INT32_MAX), allowed = call->device->shared_bytes_per_block;
        if (needed > allowed)
            rl_fail(call, "needs %zu KB of shared memory, the card allows %zu",
                    divide_up<size_t>(needed, 1024), allowed / 1024);
        return needed <= allowed && fits_grid(most_tiles(config));
    }

    int64_t most_tiles(const Config &config) const {
        return count_tiles(shape_with_most_tiles(demand, config.tile), config.tile);
    }

    bool fits_grid(int64_t blocks) const {
        if (blocks > most_blocks)
            rl_fail(call, "needs %lld blocks, and can count %d", static_cast<long long>(blocks), most_blocks);
        return blocks <= most_blocks;
    }

    int64_t wave_blocks(const Config &config) const {
        return int64_t{call->device->sm_count} * resident_blocks(*call->device, config, shape.k);
    }

    void keep(const Config &config, const Split &split) {
        options.push_back({&config, split, predict_cycles(*call->device, demand, config, split)});
    }

    // Counts that just fill a half, one, two... blocks an SM, and the smallest ones.
    std::vector<int64_t> likely_counts(const Config &config) const {
        const int64_t tiles = count_tiles(shape, config.tile),
                      iterations = divide_up<int64_t>(shape.k, config.tile.k);
        const bool must_split = demand.split.mode != RL_SPLIT_AUTO;
        if (!must_split && (tiles >= wave_blocks(config) || iterations < 4))
            return {};
        std::vector<int64_t> counts = {2};
        for (const int64_t halves : {1, 2, 4, 6, 8}) {
            const int64_t count = std::min(halves * call->device->sm_count / 2 / tiles, iterations / 2);
            if (count > counts.back())
                counts.push_back(count);
        }
        return counts;
    }

    // The coarsest unit that cuts k into at least `slices`, or 0.
    int unit_for(const Config &config, int64_t slices) const {
        const int finest = demand.finest_k_unit > 0 ? demand.finest_k_unit : config.tile.k;
        for (const int unit : {config.tile.k, finest})
            if (divide_up<int64_t>(shape.k, unit) >= slices)
                return unit;
        rl_fail(call, "cannot split k = %lld into %lld: slices begin at multiples of %d",
                static_cast<long long>(shape.k), static_cast<long long>(slices), finest);
        return 0;
    }

    void add_slices(const Config &config, rl_split_mode mode, int64_t slices) {
        const int unit = unit_for(config, slices);
        if (unit > 0 && fits_grid(most_tiles(config) * slices))
            keep(config, {mode, static_cast<int>(slices), unit});
    }

    void add_stream(const Config &config) {
        const int64_t all_tiles = count_tiles(shape, config.tile), wave = wave_blocks(config);
        const int64_t tiles = (all_tiles - 1) % wave + 1,
                      iterations = divide_up<int64_t>(shape.k, config.tile.k);
        int64_t blocks =
            demand.split.count > 0 ? tiles * demand.split.count : std::min(wave, tiles * (iterations / 4));
        if (blocks <= tiles && demand.split.mode != RL_SPLIT_STREAM)
            return;
        if (blocks <= tiles)
            blocks = 2 * tiles;
        const int64_t count = divide_up(blocks, tiles);
        const int unit = unit_for(config, count);
        if (unit == 0 || !fits_grid(most_tiles(config) + blocks))
            return;
        const int64_t units = tiles * divide_up<int64_t>(shape.k, unit);
        if (units > INT32_MAX)
            rl_fail(call, "a stream of %lld steps is longer than %d", static_cast<long long>(units),
                    INT32_MAX);
        else
            keep(config, {RL_SPLIT_STREAM, static_cast<int>(count), unit, static_cast<int>(tiles),
                          static_cast<int>(blocks)});
    }
};

void offer(rl_call *call, const Demand &demand, const Option &option) {
    const Config &config = *option.config;
    const TileShape tile = config.tile;
    rl_candidate candidate = {};
    snprintf(candidate.name, sizeof candidate.name, "%s%s%dx%dx%d_s%d", config.kind,
             *config.kind != '\0' ? "_" : "", tile.m, tile.n, tile.k, config.stages);
    snprintf(candidate.notes, sizeof candidate.notes, "%d warps of %dx%dx%d", config.threads / 32,
             config.warp_m, config.warp_n, config.warp_k);
    candidate.split_k = option.split.count;
    candidate.split_mode = option.split.mode;
    candidate.instruction = config.instruction;
    candidate.scratch_bytes =
        demand.own_scratch_bytes +
        make_schedule(shape_with_most_tiles(demand, tile), tile, option.split, nullptr).scratch_bytes();
    candidate.tile_m = tile.m;
    candidate.tile_n = tile.n;
    candidate.tile_k = tile.k;
    const Choice choice = {config.id, option.split};
    static_assert(sizeof choice <= sizeof candidate.data, "a Choice must fit in a candidate");
    memcpy(candidate.data, &choice, sizeof choice);
    rl_offer(call, &candidate);
}

} // namespace

int require_extents(rl_call *call, const Shape &shape) {
    const int64_t extent = std::max({shape.m, shape.n, shape.k, shape.batch});
    if (extent > largest_extent)
        return rl_fail(call, "m, n, k and batch may be up to %lld, not %lld",
                       static_cast<long long>(largest_extent), static_cast<long long>(extent));
    return 0;
}

int offer_candidates(rl_call *call, const Demand &demand, const std::vector<Config> &configs) {
    if (require_extents(call, demand.shape) != 0)
        return -1;
    rl_fail(call, "this build has no configuration for the case");
    Search search(call, demand);
    for (const Config &config : configs)
        search.add(config);
    std::vector<Option> &options = search.options;
    if (options.empty())
        return -1;
    call->message[0] = '\0';
    std::stable_sort(options.begin(), options.end(),
                     [](const Option &a, const Option &b) { return a.cycles < b.cycles; });
    std::vector<bool> offered(configs.size());
    int extras = 0;
    for (const Option &option : options) {
        const auto index = static_cast<size_t>(option.config - configs.data());
        if (!offered[index] || option.split.mode == RL_SPLIT_AUTO || extras++ < most_extra_candidates)
            offer(call, demand, option);
        offered[index] = true;
    }
    return 0;
}

Choice choice_of(const rl_candidate &candidate) {
    Choice choice;
    memcpy(static_cast<void *>(&choice), candidate.data, sizeof choice);
    return choice;
}

int require_code(rl_call *call, int architecture, int least_capability) {
    if (architecture >= ptx::max(least_capability, 1))
        return 0;
    return rl_fail(call, "this build has no code for compute capability %d; add it to CUDA_ARCHS",
                   call->device->compute_capability);
}

} // namespace rl::warp
