// Takes a warp's sums to global memory, through shared memory of its own so that rows leave in whole lines.
#pragma once

#include "warp/partial_sum.cuh"
#include "warp/schedule.cuh"
#include "warp/swizzle.cuh"

namespace rl::warp {

// A lane's share of a warp's partial sums, in the layout of Schedule::partial: a quad of every 16 x 8.
class PartialQuads {
  public:
    // `row` and `column` are within the item's tile.
    PTX_DEVICE PartialQuads(const Schedule &schedule, const WorkItem &item, int row, int column)
        : band_floats(16 * schedule.tile.n) {
        row += ptx::lane_index() / 4;
        column += ptx::lane_index() % 4 * 2;
        first = schedule.partial(item.slot, row, column);
        rows = schedule.m - item.m - row;
        columns = schedule.n - item.n - column;
    }

    PTX_DEVICE Quad load(int band, int i) const {
        return is_inside(band, i) ? ptx::load_l2<Quad>(at(band, i)) : Quad{};
    }

    PTX_DEVICE void store(int band, int i, Pair upper, Pair lower) const {
        ptx::store_global_if(is_inside(band, i), at(band, i), Quad{{upper[0], upper[1], lower[0], lower[1]}});
    }

  private:
    float *first;
    int band_floats, rows, columns;

    PTX_DEVICE bool is_inside(int band, int i) const { return band * 16 < rows && i * 8 < columns; }
    PTX_DEVICE float *at(int band, int i) const { return first + band * band_floats + i * 16; }
};

// 16 x Columns fp32 sums in shared memory. The loops over them are not unrolled: that keeps kernels small.
template <int Columns>
class StagedBand {
  public:
    static constexpr uint32_t row_bytes = (Columns + 8) * 4; // padded against bank conflicts
    static constexpr uint32_t bytes = 16 * row_bytes;

    // `row` and `column` are within the item's tile.
    PTX_DEVICE StagedBand(uint32_t address, int row, int column)
        : address(address), row(row), column(column) {}

    template <class Mapping>
    PTX_DEVICE void write(const Output<Mapping> &output, const Schedule &schedule,
                          const WorkItem &item) const {
        if (item.turn > 0)
            add_partials(output, PartialQuads(schedule, item, row, column));
        if (!item.finishes)
            store_partials(PartialQuads(schedule, item, row, column));
        else if (output.run >= 4)
            finish<4>(output, schedule, item);
        else
            finish<1>(output, schedule, item);
    }

  private:
    static constexpr int quads_per_lane = Columns / 8;

    uint32_t address;
    int row, column;

    struct Place {
        int row, column; // in the tile
        uint32_t address;
        bool inside;
    };

    // Of a lane's run i, when the lanes go along the rows.
    template <int Width>
    PTX_DEVICE Place place(const Schedule &schedule, const WorkItem &item, int i) const {
        constexpr uint32_t row_runs = Columns / Width;
        constexpr bool whole_rows = 32 % row_runs == 0; // spelt out so that the column does not depend on i
        const uint32_t lane = ptx::lane_index(), run = i * 32 + lane;
        const int down = whole_rows ? i * (32 / row_runs) + lane / row_runs : run / row_runs;
        const int along = (whole_rows ? lane : run) % row_runs * Width;
        return {row + down, column + along, address + down * row_bytes + along * 4,
                row + down < schedule.m - item.m && column + along < schedule.n - item.n};
    }

    // Of one half of a lane's partial quad i.
    PTX_DEVICE uint32_t pair_address(int i, int half) const {
        const uint32_t lane = ptx::lane_index();
        return address + (lane / 4 + half * 8) * row_bytes + lane % 4 * 8 + i * 32;
    }

    template <class Mapping>
    PTX_DEVICE void add_partials(const Output<Mapping> &output, const PartialQuads &partials) const {
        constexpr int count = ptx::min(quads_per_lane, 4);
        static_assert(quads_per_lane % count == 0, "a warp has 16 columns, or a multiple of 32");
        PTX_NO_UNROLL
        for (int first = 0; first < quads_per_lane; first += count) {
            Quad earlier[count];
            PTX_UNROLL
            for (int i = 0; i < count; i++)
                earlier[i] = partials.load(0, first + i);
            PTX_UNROLL
            for (int i = 0; i < 2 * count; i++) {
                const uint32_t at = pair_address(first + i / 2, i % 2);
                const Pair sums = ptx::load_shared<Pair>(at);
                ptx::store_shared(at, Pair{{add_partial(output, sums[0], earlier[i / 2][i % 2 * 2]),
                                            add_partial(output, sums[1], earlier[i / 2][i % 2 * 2 + 1])}});
            }
        }
        ptx::sync_warp();
    }

    PTX_DEVICE void store_partials(const PartialQuads &partials) const {
        PTX_UNROLL
        for (int i = 0; i < quads_per_lane; i++)
            partials.store(0, i, ptx::load_shared<Pair>(pair_address(i, 0)),
                           ptx::load_shared<Pair>(pair_address(i, 1)));
    }

    template <int Width, class Mapping>
    PTX_DEVICE void finish(const Output<Mapping> &output, const Schedule &schedule,
                           const WorkItem &item) const {
        constexpr int per_lane = quads_per_lane * 4 / Width, count = per_lane % 4 == 0 ? 4 : 1;
        PTX_NO_UNROLL
        for (int first = 0; first < per_lane; first += count) {
            Runs<Width, count> runs;
            PTX_UNROLL
            for (int i = 0; i < count; i++) {
                const Place at = place<Width>(schedule, item, first + i);
                runs.values[i] = ptx::load_shared<ptx::Vector<float, Width>>(at.address);
                runs.row[i] = item.m + at.row;
                runs.column[i] = item.n + at.column;
                runs.inside[i] = at.inside;
            }
            output.finish(item.batch, runs);
        }
    }
};

// For any Sums that have `bands` of 16 x `n`, and can stage_band(band, address, row_bytes).
template <class Sums>
class BandEpilogue {
    using Staged = StagedBand<Sums::n>;

  public:
    static constexpr uint32_t warp_bytes = Staged::bytes;

    // `row` and `column` are those of the warp within the item's tile; `staging` has warp_bytes for it.
    template <class Mapping>
    PTX_DEVICE static void write(const Sums &sums, const Output<Mapping> &output, const Schedule &schedule,
                                 const WorkItem &item, int row, int column, uint32_t staging) {
        PTX_NO_UNROLL
        for (int band = 0; band < Sums::bands && row + band * 16 < schedule.m - item.m; band++) {
            PTX_UNROLL
            for (int constant = 0; constant < Sums::bands; constant++) // only constants can index registers
                if (constant == band)
                    sums.stage_band(constant, staging, Staged::row_bytes);
            ptx::sync_warp();
            Staged(staging, row + band * 16, column).write(output, schedule, item);
            ptx::sync_warp();
        }
    }
};

// For the Accumulators of warp_tile.cuh.
template <class Sums>
class WarpEpilogue {
    using Layout = Swizzle<Sums::n / 8>;

  public:
    static constexpr uint32_t warp_bytes =
        ptx::max<uint32_t>(BandEpilogue<Sums>::warp_bytes, Sums::m *Sums::n * 2);

    template <class Mapping>
    PTX_DEVICE static void write(const Sums &sums, const Output<Mapping> &output, const Schedule &schedule,
                                 const WorkItem &item, int row, int column, uint32_t staging) {
        if (!item.finishes && item.turn == 0) {
            store_partials(sums, PartialQuads(schedule, item, row, column));
            return;
        }
        if (item.turn > 0 || !output.only_rounds_to(Sums::operands)) {
            BandEpilogue<Sums>::write(sums, output, schedule, item, row, column, staging);
            return;
        }
        char *d = output.d.item(item.batch); // early, as it may be a load
        stage_rounded(sums, staging);
        const TileOrigin origin = {item.m + row, item.n + column, item.batch};
        if (output.run == 8)
            copy_chunks(output.mapping, d, origin, schedule.m - origin.m, schedule.n - origin.n, staging);
        else
            copy_elements(output.mapping, d, origin, schedule.m - origin.m, schedule.n - origin.n, staging);
        ptx::sync_warp();
    }

  private:
    PTX_DEVICE static void store_partials(const Sums &sums, const PartialQuads &partials) {
        PTX_UNROLL
        for (int i = 0; i < Sums::bands * Sums::columns; i++) {
            const int band = i / Sums::columns, column = i % Sums::columns;
            partials.store(band, column, sums.pair(band, column, 0), sums.pair(band, column, 1));
        }
    }

    // Sums that only need rounding are staged as 16 bits, which halves the traffic.
    PTX_DEVICE static void stage_rounded(const Sums &sums, uint32_t staging) {
        const uint32_t lane = ptx::lane_index(), first = Layout::offset(lane / 4, 0) + lane % 4 * 4;
        PTX_UNROLL
        for (int band = 0; band < 2 * Sums::bands; band++) {
            PTX_UNROLL
            for (int column = 0; column < Sums::columns; column++)
                ptx::store_shared(staging + Layout::step(first, band * 8, column),
                                  sums.rounded_pair(band / 2, column, band % 2));
        }
        ptx::sync_warp();
    }

    template <class Mapping>
    PTX_DEVICE static void copy_chunks(const Mapping &mapping, char *item, TileOrigin origin, int rows,
                                       int columns, uint32_t staging) {
        constexpr uint32_t row_lanes = Layout::period, pass_rows = 32 / row_lanes;
        constexpr int column_passes = Sums::columns / row_lanes, count = Sums::m / pass_rows * column_passes;
        const uint32_t lane = ptx::lane_index(), first = Layout::offset(lane / row_lanes, lane % row_lanes);
        const int row = lane / row_lanes, column = lane % row_lanes * 8;
        const Neighbours<Mapping> places(mapping, item, origin.batch, origin.m + row, origin.n + column);
        PTX_UNROLL
        for (int i = 0; i < count; i++) {
            const int down = i / column_passes * pass_rows, along = i % column_passes * row_lanes;
            ptx::store_global_if(
                down < rows - row && along * 8 < columns - column, places.at(down, along * 8),
                ptx::load_shared<ptx::Vector<uint32_t, 4>>(staging + Layout::step(first, down, along)));
        }
    }

    template <class Mapping>
    PTX_DEVICE static void copy_elements(const Mapping &mapping, char *item, TileOrigin origin, int rows,
                                         int columns, uint32_t staging) {
        PTX_NO_UNROLL
        for (int band = 0; band < ptx::min(rows, Sums::m); band += 8) {
            PTX_NO_UNROLL
            for (int column = ptx::lane_index(); column < ptx::min(columns, Sums::n); column += 32) {
                const uint32_t first =
                    Layout::offset(0, column / 8) + column % 8 * 2 + band * Layout::row_bytes;
                const Neighbours<Mapping> places(mapping, item, origin.batch, origin.m + band,
                                                 origin.n + column);
                PTX_UNROLL
                for (int i = 0; i < 8; i++)
                    ptx::store_global_if(i < rows - band, places.at(i, 0),
                                         ptx::load_shared<uint16_t>(staging + Layout::step(first, i, 0)));
            }
        }
    }
};

} // namespace rl::warp
