// The epilogue of a row-major result.
//
// With so few warps an instruction in a branchy loop takes several cycles. So the usual cases are rounded by
// straight code and held in registers, to be stored during the next mainloop. The rest go chunk by chunk.
#pragma once

#include "sm90/epilogue/addends.cuh"
#include "sm90/epilogue/chunk_store.cuh"
#include "sm90/epilogue/staging.cuh"

namespace rl::sm90 {

constexpr int any_type = -1;

// Passes a chunk through staging as fp32, and calls finish(row, column, quad) in the tile's coordinates.
template <class Tile, class Finish>
PTX_DEVICE void for_each_quad(const Chunk<Tile> &chunk, const Seat &seat, int rows, Finish finish) {
    const int lane = late_lane_index();
    const FloatStaging<2> staging = {seat.staging};
    staging.write(chunk, lane);
    constexpr int row_quads = Chunk<Tile>::columns / 4;
    PTX_NO_UNROLL
    for (int done = 0; done < row_quads * ptx::min(16, rows - chunk.row); done += 32) {
        const uint32_t quad = done + lane;
        finish(chunk.row + quad / row_quads, chunk.column + quad % row_quads * 4,
               ptx::load_shared<Quad>(staging.address(quad / row_quads, quad % row_quads)));
        ptx::sync_warp();
    }
}

// With a `Type` other than any_type it is lean: only for that type, never for Rounding::general, and if the
// tile overlaps or is swapped, never for StorePath::halves. A lean one applies a curve always or never.
template <class Tile, int Type, bool Curved>
class RowMajorEpilogue {
  public:
    static constexpr bool is_general = Type == any_type;

    PTX_DEVICE RowMajorEpilogue(const Output &output, const Seat &seat)
        : output(output), seat(seat), addends(output, seat), store(output, seat) {
        if (output.path == StorePath::boxes && seat.warp == 0 && ptx::elect_one())
            ptx::prefetch_tensor_map(&output.map);
    }

    // Early in an item that finishes: starts to fetch C.
    PTX_DEVICE void begin(const Work &work) {
        if (output.d.pointers != nullptr)
            ptx::prefetch_l2(output.d.pointers + work.batch);
        if (output.epilogue.beta == 0)
            return;
        if (loads_vector_early)
            load_vector(work);
        else if (is_general && output.epilogue.bias == RL_BIAS_MATRIX)
            addends.prefetch_matrix(work);
        else
            addends.prefetch_vector(work);
    }

    // How many of the tile's rows lie inside the result. A swapped tile is stored by whole warpgroups.
    PTX_DEVICE int rows(const Work &work) const {
        const int inside = ptx::min(Tile::m, output.m - work.m);
        return Tile::swapped ? (inside + 63) & ~63 : inside;
    }

    // Takes the warp's whole result, to store it now or `later`. If it declines, `finish` gets each chunk.
    template <class Register>
    PTX_DEVICE bool take(const Work &work, const Sums<Tile, Register> &sums, bool later) {
        if (is_general && output.rounding == Rounding::general)
            return false;
        if constexpr (!is_general)
            hold_as<static_cast<rl_type>(Type)>(work, sums);
        else if (is<RL_BF16>(output.type))
            hold_as<RL_BF16>(work, sums);
        else
            hold_as<RL_F16>(work, sums);
        if (Tile::overlaps && later) {
            held_at = {work.batch, work.m + seat.row, work.n};
            next_held = 0;
        } else {
            store_all_held({work.batch, work.m + seat.row, work.n});
            hold_nothing();
        }
        return true;
    }

    // Tells the compiler that the held registers were free until now.
    PTX_DEVICE void hold_nothing() {
        PTX_UNROLL
        for (int i = 0; i < Tile::fragments * Tile::n / 4; i++)
            held[i] = 0;
    }

    PTX_DEVICE bool is_holding() const { return next_held < Part::total; }

    PTX_DEVICE void store_held_chunk() {
        const uint32_t buffer = open_buffer();
        write_held<0>(buffer);
        store.template send<1>(buffer, held_at, next_held);
        ptx::sync_warp();
        next_held++;
    }

    PTX_DEVICE void finish(const Work &work, Chunk<Tile> &chunk) {
        if (output.path == StorePath::general) {
            for_each_quad(chunk, seat, rows(work), [&](int row, int column, Quad quad) {
                output.finish_quad(work.batch, work.m + row, work.n + column, quad);
            });
            return;
        }
        if (output.rounding != Rounding::plain)
            addends.scale_and_add(work, chunk);
        uint32_t pairs[count / 2];
        if (is<RL_BF16>(output.type))
            round_values<RL_BF16>(pairs, chunk.values);
        else
            round_values<RL_F16>(pairs, chunk.values);
        const uint32_t buffer = open_buffer();
        store.write(buffer, pairs);
        store.template send<1>(buffer, {work.batch, work.m + chunk.row - chunk.index / across * 64, work.n},
                               chunk.index);
        ptx::sync_warp();
    }

    // Shared memory must outlive the stores that read it.
    PTX_DEVICE void end() const {
        if (ptx::elect_one())
            ptx::wait_stores_read<0>();
    }

  private:
    using Part = Chunk<Tile>;
    static constexpr int count = Part::count, across = Part::across;
    using Values = float[count];
    static constexpr int buffers = Tile::staging_bytes / chunk_bytes;
    static constexpr bool stages_all = !Tile::overlaps && buffers >= Part::total;

    // Even from L2, a vector C would hold up the last tile. The largest tiles have no registers to keep it
    // in.
    static constexpr int vector_parts = Tile::swapped ? Tile::fragments : across;
    static constexpr bool loads_vector_early = !is_general && vector_parts <= 2 && Tile::fragments <= 2;

    PTX_DEVICE void load_vector(const Work &work) {
        PTX_UNROLL
        for (int i = 0; i < vector_parts; i++)
            addends.load_vector(vector[i], work, Tile::swapped ? 64 * i : Part::column_of(i));
    }

    PTX_DEVICE static constexpr int held_index(int chunk) {
        return (chunk / across * Tile::n + Part::column_of(chunk)) / 4;
    }

    // Single chunks take turns on two buffers, if there are two. A tile that stages all may have just sent
    // them at once.
    PTX_DEVICE uint32_t open_buffer() {
        store.template wait<stages_all || buffers == 1 ? 0 : 1>();
        half ^= buffers > 1 ? chunk_bytes : 0;
        return seat.staging + half;
    }

    // Chunk by chunk keeps TMA busy where the staging memory holds only two.
    PTX_DEVICE void store_all_held(Corner corner) {
        if constexpr (!stages_all) {
            PTX_UNROLL
            for (int i = 0; i < Part::total; i++) {
                const uint32_t buffer = open_buffer();
                store.write(buffer, &held[held_index(i)]);
                store.template send<1>(buffer, corner, i);
                ptx::sync_warp();
            }
        } else {
            store.template wait<0>();
            PTX_UNROLL
            for (int i = 0; i < Part::total; i++)
                store.write(seat.staging + i * chunk_bytes, &held[held_index(i)]);
            store.template send<Part::total>(seat.staging, corner, 0);
            ptx::sync_warp();
        }
    }

    template <int Index>
    PTX_DEVICE void write_held(uint32_t buffer) {
        if constexpr (Index + 1 < Part::total) {
            if (next_held != Index)
                return write_held<Index + 1>(buffer);
        }
        store.write(buffer, &held[held_index(Index)]);
    }

    template <rl_type Result>
    PTX_DEVICE static void round_values(uint32_t *pairs, const Values &values) {
        round_pairs<Result, count / 2>(pairs, [&](int i) { return values[i]; });
    }

    template <rl_type Result, class Register, class Change>
    PTX_DEVICE void hold_changed(const Sums<Tile, Register> &sums, Change change) {
        PTX_UNROLL
        for (int index = 0; index < Part::total; index++) {
            Part chunk;
            chunk.place(seat.row, index);
            chunk.copy(sums, index);
            change(chunk);
            round_values<Result>(&held[held_index(index)], chunk.values);
        }
    }

    template <rl_type Result, class Register>
    PTX_DEVICE void hold_as(const Work &work, const Sums<Tile, Register> &sums) {
        if (!Curved && output.rounding == Rounding::plain)
            return hold_changed<Result>(sums, [](Part &) {});
        if constexpr (!loads_vector_early)
            load_vector(work);
        hold_changed<Result>(sums, [&](Part &chunk) {
            addends.add_vector(chunk.values,
                               vector[Tile::swapped ? chunk.index / across : chunk.index % across], Result);
            if constexpr (Curved) {
                PTX_UNROLL
                for (int i = 0; i < count; i++)
                    chunk.values[i] = curve(output.epilogue.act, chunk.values[i]);
            }
        });
    }

    const Output &output;
    const Seat &seat;
    Addends<Tile> addends;
    ChunkStore<Tile, is_general || !(Tile::overlaps || Tile::swapped)> store;
    uint16_t vector[vector_parts][2] = {};
    Corner held_at = {};
    uint32_t half = 0; // the offset of the buffer last opened

    uint32_t held[Tile::fragments * Tile::n / 4] = {};
    uint32_t next_held = Part::total;
};

} // namespace rl::sm90
