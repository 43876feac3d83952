// The epilogue of an implicit GEMM. As in GEMM's, each warp stores its own chunks.
// Only a plain 16-bit result gets straight code, since a long kernel starts slowly.
#pragma once

#include "sm90/conv/output.cuh"
#include "sm90/epilogue/staging.cuh"

namespace rl::sm90 {

template <class Tile>
class ConvEpilogue {
    static_assert(Tile::n % 64 == 0, "a chunk must not straddle two of wgrad's taps");

  public:
    PTX_DEVICE ConvEpilogue(const ConvOutput &output, const Seat &seat) : output(output), seat(seat) {
        if (output.route == StoreRoute::boxes && seat.warp == 0 && ptx::elect_one())
            ptx::prefetch_tensor_map(&output.map);
    }

    PTX_DEVICE void begin(const Work &work) const {
        if (output.clears_gaps)
            clear_gaps(work);
    }

    PTX_DEVICE void store_plain(const Work &work, const Sums<Tile, float> &sums) {
        PTX_UNROLL
        for (int fragment = 0; fragment < Tile::fragments; fragment++) {
            const int row = seat.row + 64 * fragment, runs = first_run(work, row);
            PTX_UNROLL
            for (int across = 0; across < Part::across; across++) {
                Part chunk;
                chunk.copy(sums, fragment * Part::across + across);
                store_halves(work, row, 64 * across, runs, chunk.values);
            }
        }
    }

    PTX_DEVICE void finish(const Work &work, Chunk<Tile> &chunk) {
        if (output.route == StoreRoute::general)
            return finish_generally(work, chunk);
        if (!output.is_plain)
            scale_and_add(work, chunk);
        if (output.route == StoreRoute::floats)
            store_floats(work, chunk);
        else
            store_halves(work, chunk.row, chunk.column, first_run(work, chunk.row), chunk.values);
    }

    // Shared memory must outlive the stores that read it.
    PTX_DEVICE void end() const {
        if (ptx::elect_one())
            ptx::wait_stores_read<0>();
    }

  private:
    using Part = Chunk<Tile>;
    using Run = ptx::Vector<uint32_t, 4>;
    static constexpr int count = Part::count, buffer_bytes = 16 * row_bytes;

    PTX_DEVICE int64_t row_offset(const Work &work, int row) const {
        return output.row_offset<Tile::deep>(work.batch, work.m + row);
    }

    // Where row lane % 16 begins, in runs of 16 bytes, so that 32 bits reach 32 GiB.
    PTX_DEVICE int first_run(const Work &work, int row) const {
        return output.route == StoreRoute::runs
                   ? static_cast<int>(row_offset(work, row + late_lane_index() % 16) >> 3)
                   : 0;
    }

    // Writes zeros to the rest of each pixel's cell of the stride.
    PTX_DEVICE void clear_gaps(const Work &work) const {
        const int lane = late_lane_index(), column = work.n + 8 * lane;
        const Phase phase = output.window.phase<false>(0);
        const int own = static_cast<int>(row_offset(work, seat.row + lane / 16 * 64 + lane % 16) >> 3);
        const int pixel_runs = output.columns / 8;
        const bool is_inside = column < ptx::min(work.n + Tile::n, output.columns);
        PTX_NO_UNROLL
        for (int cell = 0; cell < output.stride_h * output.stride_w; cell++) {
            const auto [down, across] = output.window.phases_across.divide(cell);
            const int64_t pixels = (down - phase.y.origin) * output.width + across - phase.x.origin;
            if (pixels == 0)
                continue;
            char *const first = output.d + 16 * pixels * pixel_runs + 2 * int64_t{column};
            PTX_UNROLL_BY(8)
            for (int row = 0; row < 16 * Tile::fragments; row++) {
                const int run = ptx::shuffle(own, row);
                if (run >= 0 && is_inside)
                    ptx::store_global(first + 16 * int64_t{run}, Run{});
            }
        }
    }

    PTX_DEVICE void scale_and_add(const Work &work, Part &chunk) const {
        const int lane = late_lane_index();
        const rl_epilogue &epilogue = output.epilogue;
        const ConvOutput::Columns run = output.columns_from(work.n + chunk.column + lane % 4 * 2);
        PTX_UNROLL
        for (int half = 0; half < 2; half++) {
            const int row = chunk.row + lane / 4 + 8 * half;
            const float of_row = output.adds_to_rows && work.m + row < output.m
                                     ? addend_of(epilogue, output.load_c(work.m + row))
                                     : 0;
            PTX_UNROLL
            for (int i = 0; i < count / 2; i++) {
                float &value = chunk.values[i / 2 * 4 + 2 * half + i % 2];
                value = scale_onto(epilogue, value, of_row);
            }
            if (epilogue.beta != 0 && !output.adds_to_rows)
                add_pairs(&chunk.values[2 * half],
                          epilogue.bias == RL_BIAS_VECTOR ? 0 : row_offset(work, row), run);
        }
    }

    // Adds a 16-bit C to one of the lane's two rows.
    PTX_DEVICE void add_pairs(float *values, int64_t row_at, ConvOutput::Columns run) const {
        const char *const first = output.c + 2 * (row_at + run.offset);
        uint32_t pairs[count / 4];
        PTX_UNROLL
        for (int i = 0; i < count / 4; i++)
            pairs[i] = row_at >= 0 && 8 * i < run.count ? ptx::load_read_only<uint32_t>(first + 16 * i) : 0;
        PTX_UNROLL
        for (int i = 0; i < count / 2; i++) {
            const uint16_t bits = i % 2 == 0 ? ptx::low_half(pairs[i / 2]) : ptx::high_half(pairs[i / 2]);
            float &value = values[i / 2 * 4 + i % 2];
            value = add_c(output.epilogue, value, half_to_float(bits, output.type));
        }
    }

    PTX_DEVICE void store_halves(const Work &work, int row, int column, int runs,
                                 const float (&values)[count]) {
        uint32_t pairs[count / 2];
        if (is<RL_BF16>(output.type))
            round_pairs<RL_BF16, count / 2>(pairs, [&](int i) { return values[i]; });
        else
            round_pairs<RL_F16, count / 2>(pairs, [&](int i) { return values[i]; });
        const uint32_t buffer = stage(pairs);
        if (output.route == StoreRoute::runs)
            return send_runs(buffer, runs, work.n + column);
        ptx::fence_async_proxy();
        ptx::sync_warp();
        if (ptx::elect_one()) {
            ptx::store_box(&output.map, {work.n + column, work.m + row, work.batch, 0}, buffer,
                           ptx::cache_policy(ptx::Eviction::normal));
            ptx::commit_stores();
        }
    }

    // Activates, and writes the next of two buffers as TMA's swizzle wants it.
    PTX_DEVICE uint32_t stage(uint32_t (&pairs)[count / 2]) {
        if (rectifies(output.epilogue.act)) {
            PTX_UNROLL
            for (int i = 0; i < count / 2; i++)
                pairs[i] = ptx::max_halves(pairs[i], 0);
        }
        turn ^= buffer_bytes;
        if (ptx::elect_one())
            ptx::wait_stores_read<1>();
        ptx::sync_warp();
        const uint32_t first = matrix_address(seat.staging + turn);
        PTX_UNROLL
        for (int i = 0; i < 4; i++)
            ptx::store_matrices<4>(first ^ 32 * i, &pairs[4 * i]);
        return seat.staging + turn;
    }

    PTX_DEVICE void send_runs(uint32_t buffer, int runs, int column) const {
        const int lane = late_lane_index();
        const ConvOutput::Columns run = output.columns_from(column + lane % 8 * 8);
        char *const first = output.d + 2 * run.offset;
        const uint32_t source = buffer + lane / 8 * row_bytes + (lane % 8 ^ lane / 8) * 16;
        ptx::sync_warp();
        Run words[4];
        PTX_UNROLL
        for (int i = 0; i < 4; i++)
            words[i] = ptx::load_shared<Run>((source ^ i % 2 * 64) + 4 * i * row_bytes);
        PTX_UNROLL
        for (int i = 0; i < 4; i++) {
            const int row_at = ptx::shuffle(runs, 4 * i + lane / 8);
            if (row_at >= 0 && run.count > 0)
                ptx::store_global(first + 16 * int64_t{row_at}, words[i]);
        }
    }

    PTX_DEVICE void store_floats(const Work &work, const Chunk<Tile> &chunk) const {
        const int lane = late_lane_index();
        const ConvOutput::Columns run = output.columns_from(work.n + chunk.column + lane % 4 * 2);
        PTX_UNROLL
        for (int half = 0; half < 2; half++) {
            const int64_t row_at = row_offset(work, chunk.row + lane / 4 + 8 * half);
            char *const first = output.d + 4 * (row_at + run.offset);
            const int columns = row_at < 0 ? 0 : run.count;
            PTX_UNROLL
            for (int i = 0; i < count / 4; i++) {
                const float *const pair = &chunk.values[4 * i + 2 * half];
                if (8 * i < columns)
                    ptx::store_global(first + 32 * i, ptx::Vector<float, 2>{{pair[0], pair[1]}});
            }
        }
    }

    // Lanes take different rows, which are neighbours under NCHW.
    PTX_DEVICE void finish_generally(const Work &work, const Chunk<Tile> &chunk) const {
        const int lane = late_lane_index();
        const FloatStaging<1> staging = {seat.staging};
        ptx::sync_warp();
        staging.write(chunk, lane);
        const int row = chunk.row + lane % 16;
        const int64_t row_at = row_offset(work, row);
        PTX_NO_UNROLL
        for (int quad = lane / 16; quad < 16; quad += 2)
            output.finish_in_row(row_at, work.m + row, work.n + chunk.column + 4 * quad,
                                 ptx::load_shared<Quad>(staging.address(lane % 16, quad)));
    }

    const ConvOutput &output;
    const Seat &seat;
    uint32_t turn = 0; // the offset of the buffer last staged
};

} // namespace rl::sm90
