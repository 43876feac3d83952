// From transposed sums to results. Warps write them into a row-major tile in shared memory, where the slices
// of k meet too, and the block stores that tile in runs of four columns.
#pragma once

#include "core/output.cuh"
#include "int4_weights/problem.cuh"

namespace rl::int4_weights {

// Of a row of the tile. The padding keeps the lanes of a store in different banks.
PTX_HOST_DEVICE constexpr int sums_pitch(int across) {
    return 4 * (across * record_columns + 4);
}

// Calls visit(address, two sums) for a warp's accumulators of 16 columns, whose first is at `corner`.
template <int Count, class Visit>
PTX_DEVICE void for_each_pair(const float (&sums)[Count], uint32_t corner, int pitch, Visit visit) {
    const uint32_t first = corner + ptx::lane_index() % 4 * 2 * pitch + ptx::lane_index() / 4 * 8;
    PTX_UNROLL
    for (int i = 0; i < Count / 2; i++)
        visit(first + (i / 2 * 8 + i % 2) * pitch,
              Pair{{sums[i / 2 * 4 + i % 2], sums[i / 2 * 4 + i % 2 + 2]}});
}

struct Results {
    Output<RowMajor> output;
    int m, n;
    Divisor row_quads; // of a tile

    PTX_DEVICE int quads_of(const Work &work, int rows) const {
        return ptx::min(rows, m - work.row) * row_quads.value;
    }

    // Finishes the tile's quads from `begin` to `end`, by `threads` threads. add_up(runs) gives the runs
    // their values, while their rows and columns still count in the tile.
    template <int Count, class AddUp>
    PTX_DEVICE void finish(const Work &work, int begin, int end, int threads, AddUp add_up) const {
        PTX_NO_UNROLL
        for (int quad = begin + ptx::thread_index(); quad < end; quad += Count * threads) {
            Runs<4, Count> runs = {};
            PTX_UNROLL
            for (int i = 0; i < Count; i++) {
                const auto [row, along] = row_quads.divide(ptx::min(quad + i * threads, end - 1));
                runs.row[i] = row;
                runs.column[i] = 4 * along;
            }
            add_up(runs);
            PTX_UNROLL
            for (int i = 0; i < Count; i++) {
                runs.row[i] += work.row;
                runs.column[i] += work.across * record_columns;
                runs.inside[i] = quad + i * threads < end && runs.column[i] < n;
            }
            if (output.run >= 4)
                output.finish(work.batch, runs);
            else
                finish_singly(work.batch, runs);
        }
    }

  private:
    template <int Count>
    PTX_DEVICE void finish_singly(int batch, Runs<4, Count> &runs) const {
        PTX_NO_UNROLL
        for (int j = 0; j < 4; j++) {
            Runs<1, Count> singles;
            PTX_UNROLL
            for (int i = 0; i < Count; i++) {
                Quad &quad = runs.values[i];
                singles.values[i][0] = quad[0];
                quad = {{quad[1], quad[2], quad[3], 0}};
                singles.row[i] = runs.row[i];
                singles.column[i] = runs.column[i] + j;
                singles.inside[i] = runs.inside[i] && singles.column[i] < n;
            }
            output.finish(batch, singles);
        }
    }
};

inline Results results_of(const Output<RowMajor> &output, const rl_gemm &gemm, const Tiling &tiling) {
    return {output, static_cast<int>(gemm.m), static_cast<int>(gemm.n), Divisor(tiling.columns() / 4)};
}

// Adds `parts` partial sums in order, several loads at a time. load(part, i) is that of run i.
template <int Count, class Load>
PTX_DEVICE void add_parts(Runs<4, Count> &runs, int parts, Load load) {
    constexpr int together = Count == 1 ? 4 : 2;
    PTX_NO_UNROLL
    for (int first = 0; first < parts; first += together) {
        Quad loaded[together][Count] = {};
        PTX_UNROLL
        for (int i = 0; i < together * Count; i++)
            if (first + i / Count < parts)
                loaded[i / Count][i % Count] = load(first + i / Count, i % Count);
        PTX_UNROLL
        for (int part = 0; part < together; part++)
            runs.transform([&](float sum, int i, int j) { return sum + loaded[part][i][j]; });
    }
}

} // namespace rl::int4_weights
