// Lists the ways to run a product, and offers those that the cost model likes best.
#pragma once

#include "sm90/plan/cost_model.cuh"

#include <functional>
#include <vector>

namespace rl::sm90 {

struct Demand {
    Product product;
    rl_split split;
    std::vector<TileShape> tiles;
    size_t own_scratch_bytes; // a multiple of 256; the plan's scratch follows it
    bool multicasts;          // whether the loaders can
    // How many of a launch's clusters the card holds at once, with the kernel of this tile.
    std::function<int(int tile_index, const ptx::Launch &)> resident_clusters;
    int largest_team = 2;
    bool follows_gpcs = false; // wherever that pays
    int tile_k = step_k;       // of operands that the product counts in units of 16 bits
    std::function<double(const rl_device &, const Plan &)> predict = predict_seconds;
};

struct Option {
    Choice choice;
    double seconds;
};

// The quickest first. If there is none, the call's message says why.
std::vector<Option> find_options(rl_call *call, const Demand &demand);

rl_candidate describe(const Demand &demand, const Choice &choice);

// Tuning times every candidate, so beyond the best few only the best of each tile is kept.
struct Shortlist {
    size_t best_few;
    int most_a_tile;
};

// Those that are worth timing, and any that is wanted by name.
std::vector<Option> shortlist(const rl_call &call, const Demand &demand, const std::vector<Option> &options,
                              Shortlist limits);

// Offers the shortlist.
void offer_options(rl_call *call, const Demand &demand, const std::vector<Option> &options);

Choice choice_of(const rl_candidate &candidate);

} // namespace rl::sm90
