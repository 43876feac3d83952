// Stores a warp's chunks of 16-bit results through its own staging memory, so it meets no other warp.
// Only in a swapped tile do the warps of a warpgroup write each other's staging, which keeps rows 128 bytes
// long.
#pragma once

#include "sm90/epilogue/output.cuh"

namespace rl::sm90 {

// Of a warp's results in a tile.
struct Corner {
    int batch, row, column;
};

// Without `Ragged` it has no code for StorePath::halves.
template <class Tile, bool Ragged>
class ChunkStore {
  public:
    PTX_DEVICE ChunkStore(const Output &output, const Seat &seat) : output(output), seat(seat) {}

    // Until all but the newest `Pending` sends have left their buffers.
    template <int Pending>
    PTX_DEVICE void wait() const {
        if (ptx::elect_one())
            ptx::wait_stores_read<Pending>();
        meet_writers();
    }

    // Activates, and writes the buffer as TMA's swizzle wants it.
    PTX_DEVICE void write(uint32_t buffer, const uint32_t *pairs) const {
        const uint32_t address = buffer + lane_offset();
        const uint32_t floor = packed_floor(output.epilogue.act);
        PTX_UNROLL
        for (int i = 0; i < width / 16; i++) {
            uint32_t active[4];
            PTX_UNROLL
            for (int j = 0; j < 4; j++)
                active[j] = ptx::max_halves(pairs[4 * i + j], floor);
            if constexpr (Tile::swapped)
                ptx::store_matrices<4, true>(address + (i - quarter()) * Tile::staging_bytes, active);
            else
                ptx::store_matrices<4>(address ^ 32 * i, active);
        }
    }

    // Sends chunks `first` and on from consecutive buffers.
    template <int Count>
    PTX_DEVICE void send(uint32_t buffers, Corner corner, uint32_t first) const {
        if (!Tile::overlaps && output.path == StorePath::lanes)
            return send_by_lanes<Count>(buffers, corner, first, Tile::swapped ? output.n : output.m);
        if (Ragged && output.path != StorePath::boxes)
            return send_by_halves(buffers, corner, first, Count);
        const ptx::Coordinates origin = item_origin(output.d, corner.batch);
        ptx::fence_async_proxy();
        meet_writers();
        if (!ptx::elect_one())
            return;
        PTX_UNROLL
        for (uint32_t i = 0; i < Count; i++) {
            const Corner at = chunk_corner(corner, first + i);
            if (!repeats_rows(first + i))
                ptx::store_box(&output.map, {at.column, at.row, origin.z, origin.w},
                               buffers + i * chunk_bytes);
        }
        ptx::commit_stores();
    }

    // The same without TMA, and only above row `rows` of the result.
    template <int Count>
    PTX_DEVICE void send_by_lanes(uint32_t buffers, Corner corner, uint32_t first, int rows) const {
        constexpr int row_lanes = width / 8, pass_rows = 32 / row_lanes;
        const int lane = late_lane_index(), row = lane / row_lanes, piece = lane % row_lanes;
        const int columns = Tile::swapped ? output.m : output.n;
        char *const item = output.d.item(corner.batch);
        meet_writers();
        PTX_UNROLL
        for (uint32_t i = 0; i < Count; i++) {
            const Corner at = chunk_corner(corner, first + i);
            const bool is_new = Tile::swapped ? !repeats_rows(first + i) : 8 * piece >= overlap_of(first + i);
            const int rows_left = is_new && at.column + 8 * piece < columns ? rows - at.row - row : 0;
            char *const address = item + 2 * ((at.row + row) * output.ld + at.column + 8 * piece);
            Quad pieces[16 / pass_rows];
            PTX_UNROLL
            for (int down = 0; down < 16; down += pass_rows)
                pieces[down / pass_rows] = ptx::load_shared<Quad>(
                    buffers + i * chunk_bytes + (row + down) * pitch + (piece ^ swizzle_of(row + down)) * 16);
            PTX_UNROLL
            for (int down = 0; down < 16; down += pass_rows)
                ptx::store_global_if(down < rows_left, address + 2 * down * output.ld,
                                     pieces[down / pass_rows]);
        }
    }

  private:
    static constexpr int width = Chunk<Tile>::columns, pitch = 2 * width;
    static_assert(width == 32 || width == 64, "a box's rows are as wide as one of TMA's swizzles");
    static_assert(!Tile::swapped || (width == 64 && !Ragged), "a swapped tile stores boxes of 64 columns");

    PTX_DEVICE static constexpr int swizzle_of(int row) { return (row & 7) / (128 / pitch); }

    PTX_DEVICE int quarter() const { return seat.warp % 4; }

    PTX_DEVICE void meet_writers() const {
        if constexpr (Tile::swapped)
            ptx::sync_named(first_staging_barrier + seat.warpgroup, 128);
        else
            ptx::sync_warp();
    }

    // Of the 16 bytes that this lane names to stmatrix.
    PTX_DEVICE uint32_t lane_offset() const {
        const int lane = late_lane_index();
        if constexpr (Tile::swapped)
            return (lane / 16 * 8 + lane % 8) * pitch +
                   ((2 * quarter() + lane / 8 % 2) ^ swizzle_of(lane)) * 16;
        return lane % 16 * pitch + (lane / 16 ^ swizzle_of(lane)) * 16;
    }

    // Where this warp's buffer of a chunk goes in the result.
    PTX_DEVICE Corner chunk_corner(Corner corner, uint32_t index) const {
        const int row = corner.row + static_cast<int>(index / Chunk<Tile>::across) * 64;
        const int column = corner.column + Chunk<Tile>::column_of(index);
        if constexpr (Tile::swapped)
            return {corner.batch, column + 16 * quarter(), row - 16 * quarter()};
        return {corner.batch, row, column};
    }

    // The columns that a chunk shares with the one before.
    PTX_DEVICE static int overlap_of(uint32_t index) {
        return static_cast<int>(index % Chunk<Tile>::across) * 64 - Chunk<Tile>::column_of(index);
    }

    PTX_DEVICE bool repeats_rows(uint32_t index) const {
        return Tile::swapped && 16 * (quarter() + 1) <= overlap_of(index);
    }

    PTX_DEVICE void send_by_halves(uint32_t buffer, Corner corner, uint32_t first, uint32_t count) const {
        char *const item = output.d.item(corner.batch);
        ptx::sync_warp();
        PTX_NO_UNROLL
        for (uint32_t index = first; index < first + count; index++, buffer += chunk_bytes) {
            const Corner at = chunk_corner(corner, index);
            send_halves(buffer, item + 2 * (at.row * output.ld + at.column), output.m - at.row,
                        ptx::min(width, output.n - at.column));
        }
    }

    PTX_DEVICE void send_halves(uint32_t buffer, char *first, int rows, int columns) const {
        const int lane = late_lane_index();
        char *address = first + 2 * lane;
        PTX_NO_UNROLL
        for (int row = 0; row < ptx::min(rows, 16); row += 4) {
            const uint32_t source = buffer + row * pitch + (2 * lane ^ swizzle_of(row) * 16);
            uint16_t values[8] = {};
            PTX_UNROLL
            for (int i = 0; i < 8; i++)
                if (i % 2 * 32 < width)
                    values[i] = ptx::load_shared<uint16_t>((source ^ (i % 2 * 64 ^ swizzle_of(i / 2) * 16)) +
                                                           i / 2 * pitch);
            PTX_UNROLL
            for (int i = 0; i < 8; i++) {
                if (i / 2 < rows - row && i % 2 * 32 + lane < columns)
                    ptx::store_global(address + i % 2 * 64, values[i]);
                address += i % 2 * 2 * output.ld;
            }
        }
    }

    const Output &output;
    const Seat &seat;
};

} // namespace rl::sm90
