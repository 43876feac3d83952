// From a warp's chunks of sums to results of any type: the scales of rows and columns, then the usual
// epilogue.
//
// All of that is done in the accumulators' own layout, by steps that a launch skips as a whole. The results
// are then staged as rows of bytes, which ChunkStore sends as if they were 16-bit values.
#pragma once

#include "core/scaled_output.cuh"
#include "sm90/epilogue/row_major.cuh"
#include "sm90/low_precision/tile.cuh"

namespace rl::sm90::low_precision {

struct Results {
    Output staged; // D in units of 16 bits; with StorePath::general, `whole` does everything
    ScaledOutput whole;
    int m, n;
    int element_bytes;
    rl_act gate;
    bool of_integers; // the sums are
    bool by_rows;     // alpha or any scale
    bool by_columns, adds_vector, adds_matrix;
};

// Where a tile lies, and where the rows that it may store end.
struct Place {
    int batch, m, n, end_row;
};

template <class Tile>
class Epilogue {
  public:
    using Part = Chunk<Tile>;

    PTX_DEVICE Epilogue(const Results &results, const Seat &seat) : results(results), seat(seat) {
        if (results.staged.path == StorePath::boxes && seat.warp == 0 && ptx::elect_one())
            ptx::prefetch_tensor_map(&results.staged.map);
    }

    // Early in a tile: brings what it will read into L2.
    PTX_DEVICE void prefetch(const Place &place) const {
        const ScaledOutput &whole = results.whole;
        if (!results.by_rows && whole.epilogue.beta == 0)
            return;
        const int lane = late_lane_index(), column = column_of_b<Tile>(place.n, 8 * lane, results.n);
        const int row =
            ptx::min(place.m + seat.row + lane / 16 % Tile::fragments * 64 + lane % 16, results.m - 1);
        if (whole.rows.exist()) {
            ptx::prefetch_l2(scale_at(whole.rows, place, row));
            ptx::prefetch_l2(scale_at(whole.columns, place, column));
        }
        if (results.adds_vector)
            ptx::prefetch_l2(whole.c.first + int64_t{column} * element_bytes());
        if (!Tile::is_general || !results.adds_matrix || lane >= 16 * Tile::fragments)
            return;
        const char *const first = c_at(place.batch, row, place.n);
        PTX_NO_UNROLL
        for (int offset = 0; offset < ptx::min(Tile::n, results.n - place.n) * element_bytes(); offset += 64)
            ptx::prefetch_l2(first + offset);
    }

    // These two fetch what `finish` needs. Nothing waits for them until then.
    PTX_DEVICE void load_rows(const Place &place, int warp_row) {
        const ScaledOutput &whole = results.whole;
        PTX_UNROLL
        for (int i = 0; i < Tile::fragments; i++)
            row_scales[i] = {{1, 1}};
        tensor_scale = 1;
        if (!whole.rows.exist())
            return;
        const int row = place.m + warp_row + late_lane_index() / 4;
        PTX_UNROLL
        for (int i = 0; i < 2 * Tile::fragments; i++)
            row_scales[i / 2][i % 2] = ptx::load_global<float>(
                scale_at(whole.rows, place, ptx::min(row + i / 2 * 64 + i % 2 * 8, results.m - 1)));
        if (!results.by_columns) // any index will do; a uniform one would make the warp wait here
            tensor_scale = ptx::load_global<float>(scale_at(whole.columns, place, row));
    }

    PTX_DEVICE void load_columns(const Place &place, int first = 0, int end = Part::across) {
        const int column = place.n + 2 * late_lane_index();
        const auto for_each_column = [&](auto load) {
            PTX_UNROLL
            for (int i = 2 * first; i < 2 * end; i++) {
                const int along = Part::column_of(i / 2 % result_chunks) + i % 2;
                if (along < results.n - column)
                    load(columns[i / 2], i % 2, along + i / 2 / result_chunks * results.n);
            }
        };
        PTX_UNROLL
        for (int i = first; i < end; i++)
            columns[i] = {};
        if (results.by_columns) {
            const char *const scales = scale_at(results.whole.columns, place, column);
            for_each_column([&](Columns &to, int i, int at) {
                to.scales[i] = ptx::load_global<float>(scales + int64_t{4} * at);
            });
        }
        if (Tile::is_gated || !results.adds_vector)
            return;
        const char *const c = results.whole.c.first + int64_t{column} * element_bytes();
        if (element_bytes() == 2)
            for_each_column(
                [&](Columns &to, int i, int at) { to.c[i] = ptx::load_global<uint16_t>(c + 2 * at); });
        else if (!has_bytes())
            for_each_column(
                [&](Columns &to, int i, int at) { to.c[i] = ptx::load_global<uint32_t>(c + 4 * at); });
        else
            for_each_column([&](Columns &to, int i, int at) { to.c[i] = ptx::load_byte(c + at); });
    }

    PTX_DEVICE void finish(const Place &place, Part &chunk) {
        const rl_act act = results.whole.epilogue.act;
        if (Tile::is_general && results.staged.path == StorePath::general)
            return finish_singly(place, chunk);

        scale_and_add_vector(chunk);
        if (Tile::is_general && results.adds_matrix)
            add_matrix(place, chunk);
        if (Tile::is_general && is_curve(act))
            change(chunk, [&](float x, int) { return curve(act, x); });
        if (element_bytes() == 2) {
            const uint32_t buffer = open_buffer();
            write_halves(buffer, chunk);
            return send<2 * Part::columns>(buffer, place, chunk.row, place.n + chunk.column);
        }
        if (rectifies(act))
            change(chunk, [](float x, int) { return relu(x); });
        if (has_bytes())
            store_bytes(place, chunk);
        else
            store_words(place, chunk);
    }

    // Finishes several chunks with one wait and one fence, in straight code. Only for 16-bit results.
    template <class Register>
    PTX_DEVICE void finish_together(const Place &place, const Sums<Tile, Register> &sums, int first,
                                    int end) const {
        const auto buffer_of = [&](int index) { return seat.staging + index % Tile::buffers * chunk_bytes; };
        PTX_UNROLL
        for (int index = first; index < end; index++) {
            Part chunk;
            chunk.place(seat.row, index);
            chunk.copy(sums, index);
            scale_and_add_vector(chunk);
            if (index % Tile::buffers == 0)
                wait_for_buffers<0>();
            write_halves(buffer_of(index), chunk);
        }
        if (ends_early(place, seat.row)) {
            PTX_NO_UNROLL
            for (int index = first; index < end; index++)
                send_by_lanes<row_bytes>(buffer_of(index), place, seat.row, place.n + Part::column_of(index));
            return;
        }
        send_boxes([&] {
            PTX_UNROLL
            for (int index = first; index < end; index++)
                store_box(buffer_of(index), place, seat.row + index / Part::across * 64,
                          place.n + Part::column_of(index));
        });
    }

    // The same in two halves, for a tile that has a buffer for each chunk.
    PTX_DEVICE void stage(const Sums<Tile, float> &sums, int first, int end) const {
        Part chunks[Part::total];
        const auto for_each = [&](auto visit) {
            PTX_UNROLL
            for (int index = first; index < end; index++)
                visit(chunks[index], index);
        };
        for_each([&](Part &chunk, int index) {
            chunk.place(seat.row, index);
            chunk.copy(sums, index);
        });
        if (results.by_rows || results.adds_vector)
            for_each([&](Part &chunk, int) { scale_and_add_vector(chunk); });
        if (first == 0)
            wait_for_buffers<0>();
        for_each([&](Part &chunk, int index) { write_halves(seat.staging + index * chunk_bytes, chunk); });
    }

    PTX_DEVICE void send_staged(const Place &place, int index) const {
        if (index == 0) {
            ptx::fence_async_proxy();
            ptx::sync_warp();
        }
        if (ptx::elect_one()) {
            store_box(seat.staging + index * chunk_bytes, place, seat.row, place.n + Part::column_of(index));
            ptx::commit_stores();
        }
        ptx::sync_warp();
    }

    // Only for 16-bit results.
    PTX_DEVICE void finish_gated(const Place &place, const Sums<Tile, float> &sums) {
        PTX_UNROLL
        for (int index = 0; index < result_chunks; index++) {
            Part halves[2];
            PTX_UNROLL
            for (int half = 0; half < 2; half++) {
                halves[half].place(seat.row, index + half * result_chunks);
                halves[half].copy(sums, index + half * result_chunks);
                scale_and_add_vector(halves[half]);
            }
            change(halves[0], [&](float x, int i) { return gated(results.gate, x, halves[1].values[i]); });
            const uint32_t buffer = open_buffer();
            write_halves(buffer, halves[0]);
            send<row_bytes>(buffer, place, seat.row, place.n + halves[0].column);
        }
    }

    // Until all but the newest `Pending` sends have left their buffers.
    template <int Pending>
    PTX_DEVICE void wait_for_buffers() const {
        if (ptx::elect_one())
            ptx::wait_stores_read<Pending>();
        ptx::sync_warp();
    }

    // Shared memory must outlive the stores that read it.
    PTX_DEVICE void end() const {
        if (ptx::elect_one())
            ptx::wait_stores_read<0>();
    }

  private:
    static constexpr int count = Part::count;
    static constexpr int result_chunks = Tile::is_gated ? Part::across / 2 : Part::across; // in a row

    // What ChunkStore is to see: one chunk, whose rows have `Bytes`.
    template <int Bytes>
    struct Box : sm90::Tile<1, 1, Bytes / 2> {
        static constexpr bool overlaps = true; // leaves the choice of the lanes to `send`
    };

    // A lane has two of a chunk's columns, and shuffles pass them round.
    struct Columns {
        float scales[2];
        uint32_t c[2];
    };

    PTX_DEVICE int element_bytes() const {
        return Tile::promotes && !Tile::is_general ? 2 : results.element_bytes;
    }
    PTX_DEVICE bool has_bytes() const { return Tile::is_general && results.element_bytes == 1; }

    // Of a tensor, a row or a column.
    PTX_DEVICE static const char *scale_at(const Scales &scales, const Place &place, int index) {
        const Batched &items = scales.items;
        const char *const item =
            Tile::is_general ? items.item(place.batch) : items.first + place.batch * items.stride_bytes;
        return item + 4 * int64_t{index * static_cast<int>(scales.mn_stride)};
    }

    template <class Change>
    PTX_DEVICE static void change(Part &chunk, Change changed) {
        PTX_UNROLL
        for (int i = 0; i < count; i++)
            chunk.values[i] = changed(chunk.values[i], i);
    }

    template <class Change>
    PTX_DEVICE static void change_by_column(Part &chunk, const float (&own)[2], Change changed) {
        const int source = late_lane_index() % 4;
        PTX_UNROLL
        for (int i = 0; i < count / 2; i++) {
            const float of_column = ptx::shuffle(own[i % 2], i / 2 * 4 + source);
            float *const value = &chunk.values[i / 2 * 4 + i % 2];
            value[0] = changed(value[0], of_column);
            value[2] = changed(value[2], of_column);
        }
    }

    // Registers have no index at run time.
    template <class T, int Count>
    PTX_DEVICE static T choose(const T (&all)[Count], int index) {
        T chosen = all[0];
        PTX_UNROLL
        for (int i = 1; i < Count; i++)
            if (index == i)
                chosen = all[i];
        return chosen;
    }

    PTX_DEVICE float widen_c(uint32_t bits) const {
        if (has_bytes())
            return Element<RL_E4M3>::widen(static_cast<uint8_t>(bits));
        return bits_to_float(bits, results.whole.type);
    }

    PTX_DEVICE void scale_and_add_vector(Part &chunk) const {
        const rl_epilogue &epilogue = results.whole.epilogue;
        if (!Tile::promotes && results.of_integers && results.whole.type != RL_I32)
            change(chunk, [](float bits, int) { return static_cast<float>(ptx::bit_cast<int32_t>(bits)); });
        if (results.by_rows) {
            const Pair own = choose(row_scales, chunk.index / Part::across);
            const float factors[2] = {scale(epilogue, own[0] * tensor_scale),
                                      scale(epilogue, own[1] * tensor_scale)};
            change(chunk, [&](float sum, int i) { return sum * factors[i / 2 % 2]; });
        }
        const Columns own = choose(columns, chunk.index % Part::across);
        if (results.by_columns)
            change_by_column(chunk, own.scales, [](float x, float factor) { return x * factor; });
        if (!Tile::is_gated && results.adds_vector)
            change_by_column(chunk, {widen_c(own.c[0]), widen_c(own.c[1])},
                             [&](float x, float c) { return add_c(epilogue, x, c); });
    }

    PTX_DEVICE const char *c_at(int batch, int row, int column) const {
        return results.whole.c.item(batch) +
               results.whole.mapping.c_offset(batch, row, column) * results.element_bytes;
    }

    // Pairs are aligned. Rows past the end read the last one again, and are dropped later.
    PTX_DEVICE void add_matrix(const Place &place, Part &chunk) const {
        const int row = place.m + chunk.row + late_lane_index() / 4;
        const int column = place.n + chunk.column + late_lane_index() % 4 * 2;
        const char *const rows[2] = {c_at(place.batch, ptx::min(row, results.m - 1), column),
                                     c_at(place.batch, ptx::min(row + 8, results.m - 1), column)};
        const auto add = [&](auto element) {
            using Bits = ptx::Vector<typename decltype(element)::Bits, 2>;
            Bits pairs[count / 2];
            PTX_UNROLL
            for (int i = 0; i < count / 2; i++)
                pairs[i] = i / 2 * 8 < results.n - column
                               ? ptx::load_read_only<Bits>(rows[i % 2] + i / 2 * 4 * sizeof(Bits))
                               : Bits{};
            change(chunk, [&](float x, int i) {
                return add_c(results.whole.epilogue, x, element.widen(pairs[i / 2][i % 2]));
            });
        };
        if (is<RL_F32>(results.whole.type))
            add(Element<RL_F32>{});
        else if (is<RL_BF16>(results.whole.type))
            add(Element<RL_BF16>{});
        else
            add(Element<RL_F16>{});
    }

    PTX_DEVICE uint32_t open_buffer() {
        wait_for_buffers<Tile::buffers - 1>();
        offset = offset == (Tile::buffers - 1) * chunk_bytes ? 0 : offset + chunk_bytes;
        return seat.staging + offset;
    }

    // A box cannot stop at the end of a group.
    PTX_DEVICE static bool ends_early(const Place &place, int row) {
        return Tile::is_grouped && place.m + row + 16 > place.end_row;
    }

    // Here and below, `row` counts in the tile, and `column` in the result and in units of 16 bits.
    PTX_DEVICE void store_box(uint32_t buffer, const Place &place, int row, int column) const {
        ptx::store_box(&results.staged.map, {column, place.m + row, Tile::is_grouped ? 0 : place.batch, 0},
                       buffer);
    }

    template <class Store>
    PTX_DEVICE static void send_boxes(Store store) {
        ptx::fence_async_proxy();
        ptx::sync_warp();
        if (ptx::elect_one()) {
            store();
            ptx::commit_stores();
        }
        ptx::sync_warp();
    }

    template <int Bytes>
    PTX_DEVICE void send_by_lanes(uint32_t buffer, const Place &place, int row, int column) const {
        ChunkStore<Box<Bytes>, false>(results.staged, seat)
            .template send_by_lanes<1>(buffer, {place.batch, place.m + row, column}, 0, place.end_row);
        if (Tile::is_grouped && ptx::elect_one())
            ptx::commit_stores(); // open_buffer counts one for each use
        ptx::sync_warp();
    }

    template <int Bytes>
    PTX_DEVICE void send(uint32_t buffer, const Place &place, int row, int column) const {
        if (Tile::is_grouped ? ends_early(place, row)
                             : !Tile::overlaps && results.staged.path == StorePath::lanes) {
            send_by_lanes<Bytes>(buffer, place, row, column);
        } else if constexpr (Tile::is_general && !Tile::is_grouped) {
            ChunkStore<Box<Bytes>, true>(results.staged, seat)
                .template send<1>(buffer, {place.batch, place.m + row, column}, 0);
            ptx::sync_warp();
        } else {
            send_boxes([&] { store_box(buffer, place, row, column); });
        }
    }

    PTX_DEVICE void write_halves(uint32_t buffer, const Part &chunk) const {
        const auto value = [&](int i) { return chunk.values[i]; };
        uint32_t pairs[count / 2];
        if (is<RL_BF16>(results.whole.type))
            round_pairs<RL_BF16, count / 2>(pairs, value);
        else
            round_pairs<RL_F16, count / 2>(pairs, value);
        ChunkStore<Box<2 * Part::columns>, false>(results.staged, seat).write(buffer, pairs);
    }

    // 32 columns at a time.
    PTX_DEVICE void store_words(const Place &place, Part &chunk) {
        const int lane = late_lane_index(), row = lane / 4;
        PTX_NO_UNROLL
        for (int first = 0; first < Part::columns; first += 32) {
            const uint32_t buffer = open_buffer();
            const uint32_t address = buffer + row * row_bytes + (lane % 4 / 2 ^ row) * 16 + lane % 2 * 8;
            PTX_UNROLL
            for (int i = 0; i < 8; i++)
                ptx::store_shared((address ^ i / 2 * 32) + i % 2 * 8 * row_bytes,
                                  Pair{{chunk.values[2 * i], chunk.values[2 * i + 1]}});
            send<row_bytes>(buffer, place, chunk.row, 2 * (place.n + chunk.column + first));
            PTX_UNROLL
            for (int i = 16; i < count; i++)
                chunk.values[i - 16] = chunk.values[i];
        }
    }

    // Only general kernels come here.
    PTX_DEVICE void store_bytes(const Place &place, const Part &chunk) {
        static_assert(!Tile::is_general || Part::columns == 64, "a box has rows of 64 bytes or more");
        if constexpr (Tile::is_general) {
            const int lane = late_lane_index(), row = lane / 4;
            const uint32_t buffer = open_buffer(), address = buffer + row * 64 + row / 2 * 16 + lane % 4 * 2;
            PTX_UNROLL
            for (int i = 0; i < count / 2; i++)
                ptx::store_shared((address ^ i / 2 * 8) + i % 2 * 8 * 64,
                                  Element<RL_E4M3>::round_pair(chunk.values[2 * i], chunk.values[2 * i + 1]));
            send<64>(buffer, place, chunk.row, (place.n + chunk.column) / 2);
        }
    }

    PTX_DEVICE void finish_singly(const Place &place, const Part &chunk) const {
        for_each_quad(chunk, seat, place.end_row - place.m, [&](int row, int column, Quad quad) {
            const int inside = place.m + row < place.end_row ? ptx::min(4, results.n - place.n - column) : 0;
            PTX_NO_UNROLL
            for (int i = 0; i < inside; i++) {
                Runs<1, 1> one = {
                    {{{choose(quad.values, i)}}}, {place.m + row}, {place.n + column + i}, {true}};
                if (!Tile::promotes && results.of_integers)
                    results.whole.finish_integers(place.batch, one);
                else
                    results.whole.finish(place.batch, one);
            }
        });
    }

    const Results &results;
    const Seat &seat;
    uint32_t offset = 0; // of the buffer last opened
    Pair row_scales[Tile::fragments] = {};
    float tensor_scale = 0; // B's
    Columns columns[Part::across] = {};
};

} // namespace rl::sm90::low_precision
