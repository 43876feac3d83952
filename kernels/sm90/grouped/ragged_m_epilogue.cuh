// The epilogues of a swapped tile whose rows end anywhere. A warp's sums are 16 columns of the result, and a
// chunk is 64 of its rows.
#pragma once

#include "sm90/epilogue/row_major.cuh"
#include "sm90/pipeline/group_schedule.cuh"

namespace rl::sm90 {

// For a result of the operands' type with aligned rows, and any epilogue but a matrix C. It holds the rounded
// results in registers, to be stored during the next mainloop.
template <class Tile, int Type>
class RaggedEpilogue {
  public:
    PTX_DEVICE RaggedEpilogue(const Output &output, const Seat &seat) : output(output), seat(seat) {}

    // Early in a tile: starts to fetch C.
    PTX_DEVICE void begin(const GroupTile &tile) const {
        if (output.epilogue.beta != 0 && column_of(tile) < output.n)
            ptx::prefetch_l2(output.c.first + 2 * int64_t{column_of(tile)});
    }

    // sum(i) is the lane's accumulator i.
    template <class Sum>
    PTX_DEVICE void take(const GroupTile &tile, Sum sum) {
        const float addends[2] = {addend(column_of(tile)), addend(column_of(tile) + 8)};
        const auto affine = [&](int i) { return scale_onto(output.epilogue, sum(i), addends[i / 2 % 2]); };
        if constexpr (Tile::gated)
            hold(tile.rows, sum);
        else if (is_curve(output.epilogue.act))
            hold(tile.rows, [&](int i) { return curve(output.epilogue.act, affine(i)); });
        else
            hold(tile.rows, affine);
        const int column = tile.column * Tile::m + 64 * seat.warpgroup + late_lane_index() % 8 * 8;
        const int row = 16 * (seat.warp % 4) + late_lane_index() / 8;
        address = output.d.first + 2 * ((tile.row + row) * output.ld + column);
        lane_rows = column < output.n ? tile.rows - row : 0;
        next_held = 0;
        held_chunks = (tile.rows + 63) / 64;
    }

    PTX_DEVICE bool is_holding() const { return next_held < held_chunks; }

    // By a whole warpgroup. Its buffers take turns, so one barrier a chunk keeps readers and writers apart.
    PTX_DEVICE void store_held_chunk() {
        half ^= chunk_bytes;
        const uint32_t buffer = seat.staging + half;
        write_held<0>(buffer);
        ptx::sync_named(first_staging_barrier + seat.warpgroup, 128);
        const int row = late_lane_index() / 8, piece = late_lane_index() % 8;
        Quad pieces[4];
        PTX_UNROLL
        for (int i = 0; i < 4; i++)
            pieces[i] =
                ptx::load_shared<Quad>(buffer + (row + 4 * i) * row_bytes + (piece ^ (row + 4 * i) % 8) * 16);
        PTX_UNROLL
        for (int i = 0; i < 4; i++)
            ptx::store_global_if(4 * i < lane_rows, address + 8 * i * output.ld, pieces[i]);
        address += 128 * output.ld;
        lane_rows -= 64;
        next_held++;
    }

    PTX_DEVICE static void end() {}

  private:
    static constexpr auto type = static_cast<rl_type>(Type);
    static constexpr int chunks = (Tile::n + 63) / 64, pairs = Tile::n / 4;

    PTX_DEVICE int column_of(const GroupTile &tile) const {
        return tile.column * Tile::m + seat.row + late_lane_index() / 4;
    }

    PTX_DEVICE float addend(int column) const {
        if (Tile::gated || output.epilogue.beta == 0 || column >= output.n)
            return 0;
        const auto bits = ptx::load_read_only<uint16_t>(output.c.first + 2 * int64_t{column});
        return addend_of(output.epilogue, Element<type>::widen(bits));
    }

    template <int First = 0, class Value>
    PTX_DEVICE void hold(int rows, Value value) {
        constexpr int count = ptx::min(16, pairs - First);
        uint32_t chunk[count] = {}; // the zeros end the registers' old lives
        if (First == 0 || 4 * First < rows)
            round_pairs<type, count>(chunk, [&](int i) { return value(2 * First + i); });
        ptx::pin_registers(chunk);
        PTX_UNROLL
        for (int i = 0; i < count; i++)
            held[First + i] = chunk[i];
        if constexpr (First + count < pairs)
            hold<First + count>(rows, value);
    }

    template <int Index>
    PTX_DEVICE void write_held(uint32_t buffer) const {
        if constexpr (Index + 1 < chunks) {
            if (next_held != Index)
                return write_held<Index + 1>(buffer);
        }
        uint32_t chunk[16] = {};
        PTX_UNROLL
        for (int i = 0; i < ptx::min(16, pairs - 16 * Index); i++)
            chunk[i] = held[16 * Index + i];
        ChunkStore<Tile, false>(output, seat).write(buffer, chunk);
    }

    const Output &output;
    const Seat &seat;
    char *address = nullptr; // of this lane's first 16 bytes of the next chunk
    int lane_rows = 0;       // from there to the end of the tile
    int next_held = 0, held_chunks = 0;
    uint32_t half = 0;
    uint32_t held[pairs] = {};
};

// For any result. It stores at once, through each warp's own staging as fp32.
template <class Tile>
class RaggedEpilogue<Tile, any_type> {
  public:
    PTX_DEVICE RaggedEpilogue(const Output &output, const Seat &seat) : output(output), seat(seat) {}

    PTX_DEVICE static void begin(const GroupTile &) {}
    PTX_DEVICE static bool is_holding() { return false; }
    PTX_DEVICE static void store_held_chunk() {}
    PTX_DEVICE static void end() {}

    template <class Sum>
    PTX_DEVICE void take(const GroupTile &tile, Sum sum) const {
        const int lane = late_lane_index(), column = tile.column * Tile::m + seat.row + lane % 4 * 4;
        PTX_NO_UNROLL
        for (int first = 0; first < tile.rows; first += 64) {
            write<0>(first, seat.staging + lane % 4 * 2 * pitch + lane / 4 * 4, sum);
            ptx::sync_warp();
            PTX_NO_UNROLL
            for (int row = lane / 4; row < ptx::min(64, tile.rows - first); row += 8)
                output.finish_quad(0, tile.row + first + row, column,
                                   ptx::load_shared<Quad>(seat.staging + row * pitch + lane % 4 * 16));
            ptx::sync_warp();
        }
    }

  private:
    static_assert(Tile::n % 64 == 0, "it writes whole chunks");
    static constexpr int pitch = 16 * sizeof(float);

    template <int First, class Sum>
    PTX_DEVICE static void write(int first, uint32_t address, Sum sum) {
        if constexpr (First + 64 < Tile::n) {
            if (first != First)
                return write<First + 64>(first, address, sum);
        }
        PTX_UNROLL
        for (int i = 0; i < 32; i++)
            ptx::store_shared(address + (i / 4 * 8 + i % 2) * pitch + i / 2 % 2 * 32, sum(First / 2 + i));
    }

    const Output &output;
    const Seat &seat;
};

} // namespace rl::sm90
