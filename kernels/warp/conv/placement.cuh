// Where the rows and columns of a convolution's GEMM go in the result, and its vector C.
#pragma once

#include "core/output.cuh"
#include "warp/conv/elements.cuh"
#include "warp/conv/geometry.cuh"

namespace rl::warp::conv {

// An index of three digits, or four with a depth, each with a stride. The first two strides have 32 bits.
struct Digits {
    Divisor inner, middle;
    int inner_stride = 0, middle_stride = 0;
    int64_t outer_stride = 0;
    Divisor deep; // between the middle and the outer digit
    int64_t deep_stride = 0;

    Digits() = default;

    Digits(int64_t inner, int64_t middle, int64_t inner_stride, int64_t middle_stride, int64_t outer_stride)
        : inner(inner), middle(middle), inner_stride(static_cast<int>(inner_stride)),
          middle_stride(static_cast<int>(middle_stride)), outer_stride(outer_stride) {}

    PTX_DEVICE int64_t offset(int index) const {
        const Division low = inner.divide(index), high = middle.divide(low.quotient);
        const int64_t within =
            int64_t{low.remainder} * inner_stride + int64_t{high.remainder} * middle_stride;
        if (deep.value == 1)
            return within + static_cast<uint32_t>(high.quotient) * outer_stride;
        const Division top = deep.divide(high.quotient);
        return within + static_cast<uint32_t>(top.remainder) * deep_stride +
               static_cast<uint32_t>(top.quotient) * outer_stride;
    }

    Digits with_depth(int64_t size, int64_t stride) const {
        Digits deeper = *this;
        deeper.deep = Divisor(size);
        deeper.deep_stride = stride;
        return deeper;
    }
};

// One side of the GEMM is channels, and the other has digits. A batch item is one group of one phase.
struct Placement {
    bool rows_are_channels;
    int channel_stride;
    Digits digits;
    Divisor groups;
    int64_t group_stride, phase_offsets[most_phases];
    int group_channels; // of a vector C; 0 for a matrix

    PTX_DEVICE int64_t offset(int batch, int row, int column) const {
        const auto [phase, group] = groups.divide(batch);
        return phase_offsets[phase] + group * group_stride +
               int64_t{rows_are_channels ? row : column} * channel_stride +
               digits.offset(rows_are_channels ? column : row);
    }

    PTX_DEVICE int64_t c_offset(int batch, int row, int column) const {
        if (group_channels == 0)
            return offset(batch, row, column);
        return channel(batch, rows_are_channels ? digits.inner.divide(column).remainder : column);
    }

    PTX_DEVICE int channel(int batch, int in_group) const {
        return groups.divide(batch).remainder * group_channels + in_group;
    }
};

struct PaddedPlacement : Placement {};

} // namespace rl::warp::conv

namespace rl {

// Adds what a matrix does not have: columns that are only padding, and a vector C that runs down the rows.
template <>
struct Output<warp::conv::PaddedPlacement> : Output<warp::conv::Placement> {
    int real_inner, real_middle; // of the columns' digits; 0 if none is padding
    float row_alpha, row_beta;   // if the latter is not 0, they stand in for those of `epilogue`

    PTX_DEVICE bool only_rounds_to(rl_type rounded) const {
        return real_inner == 0 && row_beta == 0.0f && Output<warp::conv::Placement>::only_rounds_to(rounded);
    }

    template <int Width, int Count>
    PTX_DEVICE void finish(int batch, Runs<Width, Count> &runs) const {
        if (real_inner > 0) {
            PTX_UNROLL
            for (int i = 0; i < Count; i++) {
                const Division low = mapping.digits.inner.divide(runs.column[i]);
                runs.inside[i] &= (low.remainder < real_inner) &
                                  (mapping.digits.middle.divide(low.quotient).remainder < real_middle);
            }
        }
        if (row_beta != 0.0f) {
            uint32_t bits[Count];
            PTX_UNROLL
            for (int i = 0; i < Count; i++)
                bits[i] =
                    warp::conv::load_bits(c.first, mapping.channel(batch, runs.row[i]), type, runs.inside[i]);
            const rl_epilogue of_rows = {row_alpha, row_beta, RL_BIAS_VECTOR, RL_ACT_NONE};
            runs.transform([&](float sum, int i, int) {
                return scale_and_add_c(of_rows, sum, bits_to_float(bits[i], type));
            });
        }
        Output<warp::conv::Placement>::finish(batch, runs);
    }
};

} // namespace rl

namespace rl::warp::conv {

using Result = Output<PaddedPlacement>;

// A sweep's result: positions by channels, or channels by positions if `planar`.
Result sweep_result(const rl_call *call, const Sweep &sweep, const PhaseSet &set, bool planar);

// How wgrad's GEMM lies over the filter.
struct FilterOrder {
    bool rows_are_k; // else they are c, and the columns have k
    bool taps_first; // columns are (s, r, t, channel), not (channel, s, r, t); inner first
    int64_t column_channels, column_taps; // channels and s, with padding
};

Result filter_result(const rl_call *call, const Planes &filter, FilterOrder order);

} // namespace rl::warp::conv
