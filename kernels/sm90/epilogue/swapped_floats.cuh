// The epilogue of a swapped tile with an fp32 result, without a curve or a matrix C. For each accumulator,
// eight lanes hold neighbouring columns of the result, which fill a sector. So lanes store their own sums,
// with no staging.
#pragma once

#include "sm90/epilogue/output.cuh"

namespace rl::sm90 {

// For the interface, see RowMajorEpilogue.
template <class Tile>
class SwappedFloatEpilogue {
  public:
    static_assert(Tile::swapped && Tile::fragments == 1, "a lane has two columns of the result");
    static constexpr bool is_general = false;

    PTX_DEVICE SwappedFloatEpilogue(const Output &output, const Seat &seat) : output(output), seat(seat) {}

    PTX_DEVICE void begin(const Work &work) {
        PTX_UNROLL
        for (int i = 0; i < 2; i++)
            c[i] = output.epilogue.beta != 0 && column(work, i) < output.m
                       ? ptx::load_read_only<float>(output.c.first + 4 * int64_t{column(work, i)})
                       : 0;
    }

    PTX_DEVICE int rows(const Work &work) const { return ptx::min(Tile::m, output.m - work.m); }

    PTX_DEVICE bool take(const Work &work, const Sums<Tile, float> &sums, bool) const {
        const rl_epilogue &epilogue = output.epilogue;
        const int first_row = work.n + late_lane_index() % 4 * 2;
        const int rows_left[2] = {column(work, 0) < output.m ? output.n - first_row : 0,
                                  column(work, 1) < output.m ? output.n - first_row : 0};
        char *const first = output.d.item(work.batch) + 4 * (first_row * output.ld + column(work, 0));
        PTX_UNROLL
        for (int i = 0; i < Tile::n / 2; i++) {
            const int down = i / 4 * 8 + i % 2, side = i / 2 % 2;
            const float value = scale_and_add_c(epilogue, sums.at(0, i), c[side]);
            ptx::store_global_if(down < rows_left[side], first + 4 * (down * output.ld + 8 * side),
                                 rectifies(epilogue.act) ? relu(value) : value);
        }
        return true;
    }

    PTX_DEVICE static void hold_nothing() {}
    PTX_DEVICE static bool is_holding() { return false; }
    PTX_DEVICE static void store_held_chunk() {}
    PTX_DEVICE static void end() {}

  private:
    PTX_DEVICE int column(const Work &work, int side) const {
        return work.m + seat.row + late_lane_index() / 4 + 8 * side;
    }

    const Output &output;
    const Seat &seat;
    float c[2] = {};
};

template <class Plain>
struct Unstaged : Swapped<Plain> {
    static constexpr int staging_bytes = 0, stages_offset = barrier_bytes;
};

} // namespace rl::sm90
