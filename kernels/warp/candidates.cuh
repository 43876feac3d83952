// Lists the ways to run a problem, configurations times splits, with the cost model's favourite first.
#pragma once

#include "warp/schedule.cuh"

#include <vector>

namespace rl::warp {

// One compiled kernel, as the host sees it.
struct Config {
    int id;           // the caller's own; comes back in Choice
    const char *kind; // starts the name, if not empty
    rl_instruction instruction;
    TileShape tile;
    int warp_m, warp_n, warp_k, threads, stages;
    size_t stage_bytes, epilogue_bytes;
    int register_blocks;    // how many blocks an SM holds, shared memory aside
    bool starts_early;      // the next item's loads overlap the epilogue
    int fragment_bytes = 2; // of an operand on the tensor cores

    size_t epilogue_offset(int64_t k) const { return starts_early ? bytes_of_stages(stages - 1, k) : 0; }

    size_t shared_bytes(int64_t k) const {
        const size_t ring =
            starts_early && warp_k == tile.k ? bytes_of_stages(stages, k) : stages * stage_bytes;
        return ptx::max(ring, epilogue_offset(k) + epilogue_bytes);
    }

    // A short sum fills only some of the stages, which leaves room for more blocks.
    size_t bytes_of_stages(int count, int64_t k) const {
        return static_cast<size_t>(
                   ptx::min<int64_t>(count, divide_up<int64_t>(ptx::max<int64_t>(k, 1), tile.k))) *
               stage_bytes;
    }
};

template <class Mainloop>
constexpr Config config_of(int id, const char *kind = "") {
    using T = typename Mainloop::Tile;
    return {id,
            kind,
            Mainloop::instruction,
            {T::m, T::n, T::k},
            T::warp_m,
            T::warp_n,
            T::warp_k,
            T::threads,
            T::stages,
            Mainloop::stage_bytes,
            T::slice_warps * Mainloop::Epilogue::warp_bytes,
            T::min_blocks,
            Mainloop::starts_early};
}

struct Demand {
    Shape shape;
    rl_split split;
    int64_t operand_bytes, result_bytes; // of one element
    size_t own_scratch_bytes;            // a multiple of 256; the schedule's scratch follows it
    int finest_k_unit; // if the loaders can start at any multiple of this; 0 if only at whole tiles
    std::vector<Shape> later_shapes = {}; // of further launches, which take the same split and scratch
};

// Kept in rl_candidate::data.
struct Choice {
    int config_id;
    Split split;
};

// Declines sizes that a kernel's 32-bit indices cannot hold.
int require_extents(rl_call *call, const Shape &shape);

// Offers the candidates, or declines with the reason.
int offer_candidates(rl_call *call, const Demand &demand, const std::vector<Config> &configs);

Choice choice_of(const rl_candidate &candidate);

// Declines unless a kernel's ptx::code_architecture has the family's instructions.
int require_code(rl_call *call, int architecture, int least_capability);

} // namespace rl::warp
