// Alpha, beta and C, applied to a warp's chunks on their way to a 16-bit result.
#pragma once

#include "sm90/epilogue/output.cuh"

namespace rl::sm90 {

template <class Tile>
class Addends {
  public:
    using Values = float[Chunk<Tile>::count];

    PTX_DEVICE Addends(const Output &output, const Seat &seat) : output(output), seat(seat) {}

    PTX_DEVICE void prefetch_vector(const Work &work) const {
        const int first = Tile::swapped ? work.m : work.n;
        const int end =
            Tile::swapped ? ptx::min(first + Tile::m, output.m) : ptx::min(first + Tile::n, output.n);
        const int column = first + 8 * late_lane_index();
        if (seat.warp == 0 && column < end)
            ptx::prefetch_l2(output.c.first + int64_t{column} * element_bytes(output.type));
    }

    PTX_DEVICE void prefetch_matrix(const Work &work) const {
        const int row = work.m + seat.row + late_lane_index() / 16 * 64 + late_lane_index() % 16;
        if (row >= output.m || late_lane_index() >= 16 * Tile::fragments)
            return;
        const int bytes = element_bytes(output.type);
        const char *const first = output.c.item(work.batch) + (row * output.ld + work.n) * bytes;
        PTX_NO_UNROLL
        for (int offset = 0; offset < ptx::min(Tile::n, output.n - work.n) * bytes; offset += 64)
            ptx::prefetch_l2(first + offset);
    }

    // This lane's two values of a vector C for a chunk, or zeros without a C. In a swapped tile the vector
    // runs down the rows, and they are those of the lane's own. The chunk begins `offset` after the warp's
    // first.
    PTX_DEVICE void load_vector(uint16_t (&bits)[2], const Work &work, int offset) const {

        constexpr int apart = Tile::swapped ? 8 : 1;
        const int index = Tile::swapped ? work.m + seat.row + offset + late_lane_index() / 4
                                        : work.n + offset + 2 * late_lane_index();
        const char *const first = output.c.first + 2 * int64_t{index};
        PTX_UNROLL
        for (int i = 0; i < 2; i++)
            bits[i] = output.epilogue.beta != 0 && index + i * apart < (Tile::swapped ? output.m : output.n)
                          ? ptx::load_read_only<uint16_t>(first + 2 * i * apart)
                          : 0;
    }

    PTX_DEVICE void add_vector(Values &values, const uint16_t (&bits)[2], rl_type type) const {
        const float own[2] = {addend_of(output.epilogue, half_to_float(bits[0], type)),
                              addend_of(output.epilogue, half_to_float(bits[1], type))};
        const int source = late_lane_index() % 4;
        PTX_UNROLL
        for (int i = 0; i < count / 2; i++) {
            const float upper = Tile::swapped ? own[0] : ptx::shuffle(own[i % 2], i / 2 * 4 + source);
            float *const value = &values[i / 2 * 4 + i % 2];
            value[0] = scale_onto(output.epilogue, value[0], upper);
            value[2] = scale_onto(output.epilogue, value[2], Tile::swapped ? own[1] : upper);
        }
    }

    // With a vector C or a matrix.
    PTX_DEVICE void scale_and_add(const Work &work, Chunk<Tile> &chunk) const {
        if (output.rounding == Rounding::affine) {
            uint16_t bits[2];
            load_vector(bits, work, Tile::swapped ? chunk.row - seat.row : chunk.column);
            add_vector(chunk.values, bits, output.type);
            return;
        }
        PTX_UNROLL
        for (int i = 0; i < count; i++)
            chunk.values[i] = scale(output.epilogue, chunk.values[i]);
        add_matrix(chunk.values, work.batch, work.m + chunk.row, work.n + chunk.column);
    }

  private:
    static constexpr int count = Chunk<Tile>::count;

    // Only with pairs aligned. Rows past the end read the last one again, and are dropped later.
    PTX_DEVICE void add_matrix(Values &values, int batch, int row, int column) const {
        row += late_lane_index() / 4;
        column += late_lane_index() % 4 * 2;
        const char *const item = output.c.item(batch) + 2 * int64_t{column};
        const char *const rows[2] = {item + 2 * output.ld * ptx::min(row, output.m - 1),
                                     item + 2 * output.ld * ptx::min(row + 8, output.m - 1)};
        uint32_t pairs[count / 2];
        PTX_UNROLL
        for (int i = 0; i < count / 2; i++)
            pairs[i] =
                i / 2 * 8 < output.n - column ? ptx::load_read_only<uint32_t>(rows[i % 2] + i / 2 * 16) : 0;
        if (is<RL_BF16>(output.type))
            add_pairs<RL_BF16>(values, pairs);
        else
            add_pairs<RL_F16>(values, pairs);
    }

    template <rl_type Result>
    PTX_DEVICE void add_pairs(Values &values, const uint32_t *pairs) const {
        PTX_UNROLL
        for (int i = 0; i < count; i++) {
            const uint16_t bits = i % 2 == 0 ? ptx::low_half(pairs[i / 2]) : ptx::high_half(pairs[i / 2]);
            values[i] = add_c(output.epilogue, values[i], Element<Result>::widen(bits));
        }
    }

    const Output &output;
    const Seat &seat;
};

} // namespace rl::sm90
