// TF32 with n contiguous in B. wgmma cannot transpose 32-bit values, but it takes its first operand from
// registers. So the tile is swapped, and the warps fetch B from the stage themselves, where it lies in slabs
// of 32 k by 32 n.
#pragma once

#include "sm90/low_precision/epilogue.cuh"

namespace rl::sm90::low_precision {

// A lane's two rows of the swapped tile stand for neighbouring columns, so one access serves both. This is
// the first, for the warp at `warp_row`. The order keeps loads free of bank conflicts, and stores in whole
// sectors.
PTX_DEVICE int turned_column(int warp_row) {
    const int pair = late_lane_index() / 4;
    return warp_row / 32 * 32 + warp_row / 16 % 2 * 8 + pair / 2 % 2 * 16 + pair / 4 * 4 + pair % 2 * 2;
}

template <class Tile>
PTX_DEVICE void multiply_turned(float (&sums)[Tile::n / 2], Ring &ring, const Seat &seat, int steps) {
    const int column = turned_column(seat.row), k = late_lane_index() % 4;
    const uint32_t offset =
        (column / step_words * step_words + k) * row_bytes + (column % step_words * 4 ^ k * 16);
    ptx::mainloop_begins();
    ring.wait_until_full();
    PTX_NO_UNROLL
    for (int step = 0; step < steps; step++) {
        // Loaded any earlier, they would share registers with those that the wgmmas are still reading.
        uint32_t words[16];
        PTX_UNROLL
        for (int i = 0; i < 8; i++) {
            const auto pair = ptx::load_shared<ptx::Vector<uint32_t, 2>>(
                ring.address() + (offset ^ i % 2 * 64) + 4 * i * row_bytes);
            words[2 * i] = pair[0];
            words[2 * i + 1] = pair[1];
        }
        const uint32_t rows = Descriptors::low_word(ring.address() + Tile::m * row_bytes);
        ptx::wgmma_fence();
        PTX_UNROLL
        for (int quarter = 0; quarter < 4; quarter++)
            ptx::wgmma_tf32_from_registers<Tile::n>(sums, &words[4 * quarter],
                                                    Descriptors::whole(rows + 2 * quarter), true);
        ptx::wgmma_commit();
        const int stage = ring.stage();
        ring.advance();

        if (step + 1 < steps)
            ring.wait_until_full();
        ptx::wgmma_wait<0>();
        ptx::sync_warp();
        ring.release(stage);
    }
    ptx::mainloop_ends();
    ptx::pin_registers(sums);
}

// Stands in for Epilogue. Lanes store their own pairs, which must be aligned.
template <class Tile>
class TurnedEpilogue {
  public:
    PTX_DEVICE TurnedEpilogue(const Results &results, const Seat &) : results(results) {}

    PTX_DEVICE static void prefetch(const Place &) {}
    PTX_DEVICE static void load_rows(const Place &, int) {}
    PTX_DEVICE static void load_columns(const Place &) {}
    PTX_DEVICE static void end() {}

    // 32 rows at a time.
    PTX_DEVICE void finish(const Place &place, Chunk<Tile> &chunk) const {
        const int column = place.m + turned_column(chunk.row);
        PTX_NO_UNROLL
        for (int first = 0; first < chunk.columns; first += 32) {
            Runs<2, 8> runs;
            PTX_UNROLL
            for (int i = 0; i < 8; i++) {
                runs.values[i] = {{chunk.values[i / 2 * 4 + i % 2], chunk.values[i / 2 * 4 + i % 2 + 2]}};
                runs.row[i] = place.n + chunk.column + first + late_lane_index() % 4 * 2 + i / 2 * 8 + i % 2;
                runs.column[i] = column;
                runs.inside[i] = runs.row[i] < results.m && column < results.n;
            }
            results.whole.finish_scaled(place.batch, runs);
            PTX_UNROLL
            for (int i = 16; i < chunk.count; i++)
                chunk.values[i - 16] = chunk.values[i];
        }
    }

  private:
    const Results &results;
};

} // namespace rl::sm90::low_precision
