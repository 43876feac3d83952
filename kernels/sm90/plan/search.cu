#include "sm90/plan/search.cuh"

#include "core/family.cuh"

#include <algorithm>
#include <map>
#include <set>

namespace rl::sm90 {

namespace {

// Leaves room for an index to run a patch past the end in 32 bits.
constexpr int64_t largest_extent = INT32_MAX - 4096;
constexpr int largest_cluster = 8;
constexpr int band_height = 2048; // rows; makes a wave of large tiles about square

constexpr int64_t spare_scratch_bytes = int64_t{64} << 20;

constexpr size_t least_best_few = 32; // with more tiles than this, as many as there are tiles
constexpr int most_candidates_a_tile = 8;

class Search {
  public:
    std::vector<Option> options;

    Search(rl_call *call, const Demand &demand) : call(call), demand(demand), product(demand.product) {}

    void add_tile(int index) {
        static constexpr int teams[][2] = {{1, 1}, {2, 1}, {1, 2}, {2, 2}, {4, 1}, {1, 4}};
        const TileShape &tile = demand.tiles[static_cast<size_t>(index)];
        for (const auto &[team_m, team_n] : teams) {
            Plan plan = {product.as_seen_by(tile), {index, tile, team_m, team_n}};
            if (team_fits(plan) && fill_ring(plan))
                add_splits(plan);
        }
    }

  private:
    rl_call *call;
    const Demand &demand;
    const Product &product;
    std::map<std::pair<int, int>, int> residents;

    bool team_fits(const Plan &plan) const {
        const Choice &choice = plan.choice;
        if (choice.team_size() == 1)
            return true;
        if (choice.tile.n % (8 * choice.team_m) != 0) // each block fetches whole groups of 8 rows
            return false;
        return demand.multicasts && choice.team_size() <= demand.largest_team &&
               plan.product.m > (choice.team_m - 1) * choice.tile.m &&
               plan.product.n > (choice.team_n - 1) * choice.tile.n;
    }

    bool fill_ring(Plan &plan) const {
        const size_t allowed = std::min<size_t>(call->device->shared_bytes_per_block, most_shared_bytes);
        for (plan.choice.stages = max_stages; plan.choice.stages >= 3; plan.choice.stages--)
            if (plan.shared_bytes() <= allowed)
                return true;
        rl_fail(call, "needs %zu KB of shared memory, the card allows %zu",
                (plan.shared_bytes() + plan.stage_bytes()) / 1024, allowed / 1024);
        return false;
    }

    // Teams that run at once, one block to an SM.
    int resident_teams(const Plan &plan) {
        const Choice &choice = plan.choice;
        const auto [entry, is_new] = residents.try_emplace({choice.tile_index, choice.cluster_size()});
        if (is_new)
            entry->second =
                demand.resident_clusters(choice.tile_index, plan.launch("")) * choice.cluster_size();
        return std::min({entry->second, call->device->sm_count, most_resident_blocks}) / choice.team_size();
    }

    void add_splits(const Plan &plan) {
        const int wave = resident_teams(plan);
        const int64_t count = demand.split.count;
        const rl_split_mode mode = demand.split.mode;
        const bool is_free = count == 0 && mode == RL_SPLIT_AUTO;
        if (wave == 0)
            return;
        if (count == 1 || is_free)
            keep(plan, wave);
        if (count == 1)
            return;
        if (mode == RL_SPLIT_STREAM || is_free)
            add_streams(plan, wave);
        if (mode == RL_SPLIT_STREAM)
            return;
        for (const int64_t slices : count > 0 ? std::set<int64_t>{count} : likely_counts(plan, wave))
            add_slices(plan, slices, wave);
    }

    // Counts that fill one wave or most of it.
    std::set<int64_t> likely_counts(const Plan &plan, int wave) const {
        const int64_t most = std::min({wave / plan.patches(), product.steps() / 2});
        std::set<int64_t> counts;
        for (const int64_t count :
             {most, most * 7 / 8, most * 3 / 4, most / 2, std::min<int64_t>(most, largest_cluster)})
            if (count > 1)
                counts.insert(count);
        if (counts.empty() && demand.split.mode != RL_SPLIT_AUTO)
            counts.insert(2);
        return counts;
    }

    bool can_cut(int64_t slices) const {
        if (slices > product.steps())
            rl_fail(call, "cannot split k = %lld into %lld: slices begin at multiples of %d",
                    static_cast<long long>(product.k), static_cast<long long>(slices), step_k);
        return slices <= product.steps();
    }

    void add_slices(Plan plan, int64_t slices, int wave) {
        if (!can_cut(slices))
            return;
        Choice &choice = plan.choice;
        choice.slices = static_cast<int>(slices);
        const auto keep_as = [&](Reduction reduction) {
            choice.reduction = reduction;
            const int teams = reduction == Reduction::cluster ? resident_teams(plan) : wave;
            if (reduction != Reduction::cluster || plan.items() <= teams)
                keep(plan, teams);
        };
        if (demand.split.mode == RL_SPLIT_SERIAL ||
            (demand.split.mode == RL_SPLIT_AUTO && demand.split.count > 0))
            keep_as(Reduction::serial);
        if (demand.split.mode == RL_SPLIT_SERIAL)
            return;
        keep_as(Reduction::gather);
        keep_as(Reduction::global);
        if (!choice.tile.pingpong && slices <= largest_cluster && choice.team_size() == 1)
            keep_as(Reduction::cluster);
    }

    // The last wave alone, in up to four pieces a tile, or with the wave before it, in up to two.
    void add_streams(const Plan &plan, int wave) {
        const int64_t last = (plan.patches() - 1) % wave + 1;
        const size_t before = options.size();
        if (demand.split.count == 0 && last < wave && product.steps() >= 8) {
            add_stream(plan, last, std::min<int64_t>(wave, 4 * last), wave);
            if (plan.patches() > wave && 2 * last < wave)
                add_stream(plan, last + wave, wave, wave);
        }
        if (demand.split.mode == RL_SPLIT_STREAM && options.size() == before) {
            const int64_t pieces = std::max<int64_t>(demand.split.count, 2);
            if (can_cut(pieces))
                add_stream(plan, last, last * pieces, wave);
        }
    }

    void add_stream(Plan plan, int64_t patches, int64_t teams, int wave) {
        if (!fits_index(patches * product.steps()))
            return;
        plan.choice.reduction = Reduction::stream;
        plan.choice.stream_patches = static_cast<int>(patches);
        plan.choice.stream_teams = static_cast<int>(teams);
        keep(plan, wave);
    }

    bool fits_index(int64_t count) const {
        if (count > largest_extent)
            rl_fail(call, "has %lld work items, more than %lld", static_cast<long long>(count),
                    static_cast<long long>(largest_extent));
        return count <= largest_extent;
    }

    bool fits_scratch(const Plan &plan) const {
        const int64_t operands = 2 * product.batch * (product.m + product.n) * product.k;
        const int64_t allowed =
            std::max<int64_t>(operands - demand.own_scratch_bytes, 0) + spare_scratch_bytes;
        const auto needed = static_cast<int64_t>(plan.scratch_bytes());
        if (needed > allowed)
            rl_fail(call, "the partial sums need %lld MiB, more than the operands plus 64 MiB",
                    static_cast<long long>(needed >> 20));
        return needed <= allowed;
    }

    // Low bands give the blocks of a GPC the fewest rows to read. Operands that L2 cannot hold need a square
    // wave.
    int band_rows_of(const Plan &plan) const {
        const Choice &choice = plan.choice;
        const int low = choice.tile.m >= 2 * choice.tile.n ? 2 : 4;
        const double operands =
            2 * static_cast<double>(product.m + product.n) * static_cast<double>(product.k);
        const bool reads_once = operands <= 0.8 * static_cast<double>(call->device->l2_bytes) ||
                                plan.patches() <= choice.teams || 8 * plan.patch_columns() <= choice.teams;
        return choice.cluster_size() == 1 && reads_once
                   ? low
                   : std::max(1, band_height / (choice.tile.m * choice.team_m));
    }

    void keep(Plan plan, int wave) {
        if ((plan.choice.tile.reductions & bit_of(plan.choice.reduction)) == 0)
            return;
        if (!fits_index(plan.patches()) || !fits_index(plan.items()) || !fits_scratch(plan))
            return;
        Choice &choice = plan.choice;
        choice.teams = std::max(static_cast<int>(std::min<int64_t>(plan.items(), wave)), choice.stream_teams);
        if (choice.reduction ==
            Reduction::global) // leaves room for the second kernel to wait beside the first
            while (choice.stages > 4 &&
                   plan.shared_bytes() + 20 * 1024 > call->device->shared_bytes_per_block)
                choice.stages--;
        choice.band_rows = band_rows_of(plan);
        // A team in one row shares A by multicast, and then B with the teams above and below it. Slices that
        // wait for each other must keep their order.
        choice.follows_gpcs = demand.follows_gpcs && choice.team_m == 1 && choice.team_n > 1 &&
                              choice.reduction == Reduction::none;
        options.push_back({choice, demand.predict(*call->device, plan)});
    }
};

const char *name_suffix(const Choice &choice) {
    switch (choice.reduction) {
    case Reduction::gather:
        return "_gather";
    case Reduction::cluster:
        return "_cluster";
    default:
        return choice.stream_patches > choice.stream_teams ? "_two_waves" : "";
    }
}

} // namespace

std::vector<Option> find_options(rl_call *call, const Demand &demand) {
    const Product &product = demand.product;
    const int64_t extent = std::max({product.m, product.n, product.k, product.batch});
    if (extent > largest_extent) {
        rl_fail(call, "m, n, k and batch may be up to %lld, not %lld", static_cast<long long>(largest_extent),
                static_cast<long long>(extent));
        return {};
    }
    rl_fail(call, "this build has no code for the card; add 90 to CUDA_ARCHS");
    Search search(call, demand);
    for (size_t index = 0; index < demand.tiles.size(); index++)
        search.add_tile(static_cast<int>(index));
    std::stable_sort(search.options.begin(), search.options.end(),
                     [](const Option &a, const Option &b) { return a.seconds < b.seconds; });
    return search.options;
}

rl_candidate describe(const Demand &demand, const Choice &choice) {
    const TileShape &tile = choice.tile;
    const Plan plan = {demand.product.as_seen_by(tile), choice};
    rl_candidate candidate = {};
    // Names and reports speak of the result's rows and columns.
    candidate.tile_m = tile.swapped ? tile.n : tile.m;
    candidate.tile_n = tile.swapped ? tile.m : tile.n;
    const int team_rows = tile.swapped ? choice.team_n : choice.team_m;
    char team[32] = "";
    if (choice.team_size() > 1)
        snprintf(team, sizeof team, "_%dx%d", team_rows, choice.team_size() / team_rows);
    snprintf(candidate.name, sizeof candidate.name, "%dx%d%s%s%.8s%s", candidate.tile_m, candidate.tile_n,
             tile.swapped ? "_swapped" : "", tile.pingpong ? "_pingpong" : "", team, name_suffix(choice));
    snprintf(candidate.notes, sizeof candidate.notes, "%d blocks, %d stages",
             choice.teams * choice.team_size(), choice.stages);
    const bool streams = choice.reduction == Reduction::stream;
    candidate.split_k = choice.pieces();
    candidate.split_mode = streams                                 ? RL_SPLIT_STREAM
                           : choice.reduction == Reduction::none   ? RL_SPLIT_AUTO
                           : choice.reduction == Reduction::serial ? RL_SPLIT_SERIAL
                                                                   : RL_SPLIT_PARALLEL;
    candidate.instruction = RL_INSTRUCTION_WGMMA;
    candidate.scratch_bytes = demand.own_scratch_bytes + plan.scratch_bytes();
    candidate.tile_k = demand.tile_k;
    static_assert(sizeof choice <= sizeof candidate.data, "a Choice must fit in a candidate");
    memcpy(candidate.data, &choice, sizeof choice);
    return candidate;
}

std::vector<Option> shortlist(const rl_call &call, const Demand &demand, const std::vector<Option> &options,
                              Shortlist limits) {
    const char *const wanted = wanted_name(call);
    std::vector<Option> kept;
    std::vector<int> counts(demand.tiles.size());
    size_t total = 0;
    for (const Option &option : options) {
        int &count = counts[static_cast<size_t>(option.choice.tile_index)];
        if (count == 0 || (count < limits.most_a_tile && total < limits.best_few)) {
            kept.push_back(option);
            count++;
            total++;
        } else if (wanted != nullptr && strcmp(describe(demand, option.choice).name, wanted) == 0) {
            kept.push_back(option);
        }
    }
    return kept;
}

void offer_options(rl_call *call, const Demand &demand, const std::vector<Option> &options) {
    const Shortlist limits = {std::max(least_best_few, demand.tiles.size()), most_candidates_a_tile};
    for (const Option &option : shortlist(*call, demand, options, limits)) {
        const rl_candidate candidate = describe(demand, option.choice);
        rl_offer(call, &candidate);
    }
}

Choice choice_of(const rl_candidate &candidate) {
    Choice choice;
    memcpy(static_cast<void *>(&choice), candidate.data, sizeof choice);
    return choice;
}

} // namespace rl::sm90
