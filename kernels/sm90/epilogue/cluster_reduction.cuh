// Split-K inside a cluster. A block has one work item, so its stages are free to hold its partial sums.
// The chunks of the tile are then dealt out to the warps of all blocks, which add them up and finish them.
#pragma once

#include "ptx/cluster_shared.cuh"
#include "sm90/epilogue/partials.cuh"

namespace rl::sm90 {

template <class Tile>
PTX_DEVICE uint32_t shared_partials(int warp) {
    return ptx::shared_base() + Tile::stages_offset + warp * Partials<Tile>::warp_quads * sizeof(Quad) +
           late_lane_index() * sizeof(Quad);
}

// `rows` of the tile lie inside the result.
template <class Tile, class Register>
PTX_DEVICE void share_partials(const Sums<Tile, Register> &sums, const Seat &seat, int rows) {
    ptx::sync_named(consumers_barrier, 32 * Tile::warps); // others may still be reading the stages
    const uint32_t first = shared_partials<Tile>(seat.warp);
    if (seat.row < rows)
        Partials<Tile>::write(
            sums, [&](int quad, Quad value) { ptx::store_shared(first + quad * sizeof(Quad), value); });
    ptx::cluster_arrive_sharing();
}

template <class Tile, class Add = AddFloats>
PTX_DEVICE void add_shared_chunk(Chunk<Tile> &chunk, uint32_t address, int slices, Add plus = {}) {
    constexpr int quads = Chunk<Tile>::count / 4;
    PTX_NO_UNROLL
    for (int slice = 0; slice < slices; slice += 2) {
        Quad loaded[2][quads] = {};
        PTX_UNROLL
        for (int i = 0; i < 2 * quads; i++)
            if (i < quads || slice + 1 < slices)
                loaded[i / quads][i % quads] = ptx::load_cluster<Quad>(
                    ptx::cluster_address(address, slice + i / quads) + i % quads * 32 * sizeof(Quad));
        PTX_UNROLL
        for (int i = 0; i < chunk.count; i++)
            chunk.values[i] = plus(chunk.values[i], plus(loaded[0][i / 4][i % 4], loaded[1][i / 4][i % 4]));
    }
}

template <class Tile, class Finish, class Add = AddFloats>
PTX_DEVICE void reduce_in_cluster(const Seat &seat, int slices, int rows, Finish finish, Add plus = {}) {
    using Part = Chunk<Tile>;
    ptx::cluster_wait();
    PTX_NO_UNROLL
    for (uint32_t unit = seat.warp * slices + ptx::cluster_rank(); unit < Tile::warps * Part::total;
         unit += Tile::warps * slices) {
        const int warp = unit / Part::total;
        Part chunk = {};
        chunk.place(first_row_of<Tile>(warp), unit % Part::total);
        if (chunk.row >= rows)
            continue;
        add_shared_chunk(chunk,
                         shared_partials<Tile>(warp) + Partials<Tile>::first_quad(chunk) * sizeof(Quad),
                         slices, plus);
        finish(chunk);
    }
}

} // namespace rl::sm90
