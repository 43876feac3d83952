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

    template <bool Deep>
    PTX_DEVICE int64_t offset(int index) const {
        const Division low = inner.divide(index), high = middle.divide(low.quotient);
        const int64_t within =
            int64_t{low.remainder} * inner_stride + int64_t{high.remainder} * middle_stride;
        if (!Deep)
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
struct ResultLayout {
    int channel_stride;
    Digits digits;
    Divisor groups;
    int64_t group_stride, phase_offsets[most_phases];
    int group_channels; // of a vector C; 0 for a matrix
};

// Each kernel knows which side is which, so that neighbouring results share the arithmetic.
template <bool RowsAreChannels, bool Deep>
struct Placement : ResultLayout {
    PTX_DEVICE int64_t offset(int batch, int row, int column) const {
        const auto [phase, group] = groups.divide(batch);
        return phase_offsets[phase] + group * group_stride +
               int64_t{RowsAreChannels ? row : column} * channel_stride +
               digits.offset<Deep>(RowsAreChannels ? column : row);
    }

    PTX_DEVICE int64_t c_offset(int batch, int row, int column) const {
        if (group_channels == 0)
            return offset(batch, row, column);
        return channel(batch, RowsAreChannels ? digits.inner.divide(column).remainder : column);
    }

    PTX_DEVICE int channel(int batch, int in_group) const {
        return groups.divide(batch).remainder * group_channels + in_group;
    }
};

template <bool RowsAreChannels, bool Deep>
struct PaddedPlacement : Placement<RowsAreChannels, Deep> {};

// What a matrix does not have: columns that are only padding, and a vector C that runs down the rows. Both
// occur only where rows are channels.
struct RowExtras {
    int real_inner, real_middle; // of the columns' digits; 0 if none is padding
    float row_alpha, row_beta;   // if the latter is not 0, they stand in for those of `epilogue`
};

} // namespace rl::warp::conv

namespace rl {

template <bool RowsAreChannels, bool Deep>
struct Output<warp::conv::PaddedPlacement<RowsAreChannels, Deep>>
    : Output<warp::conv::Placement<RowsAreChannels, Deep>>, warp::conv::RowExtras {
    using Plain = Output<warp::conv::Placement<RowsAreChannels, Deep>>;
    using Plain::c, Plain::mapping, Plain::type;

    PTX_DEVICE bool only_rounds_to(rl_type rounded) const {
        return (!RowsAreChannels || (real_inner == 0 && row_beta == 0.0f)) && Plain::only_rounds_to(rounded);
    }

    template <int Width, int Count>
    PTX_DEVICE void finish(int batch, Runs<Width, Count> &runs) const {
        if (RowsAreChannels && real_inner > 0) {
            PTX_UNROLL
            for (int i = 0; i < Count; i++) {
                const Division low = mapping.digits.inner.divide(runs.column[i]);
                runs.inside[i] &= (low.remainder < real_inner) &
                                  (mapping.digits.middle.divide(low.quotient).remainder < real_middle);
            }
        }
        if (RowsAreChannels && row_beta != 0.0f) {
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
        Plain::finish(batch, runs);
    }
};

} // namespace rl

namespace rl::warp::conv {

struct Result : Output<ResultLayout>, RowExtras {
    template <bool RowsAreChannels, bool Deep>
    void describe(Output<PaddedPlacement<RowsAreChannels, Deep>> &output) const {
        output = {{c, d, {mapping}, epilogue, type, run}, *this};
    }
};

// A sweep's result: positions by channels, or channels by positions if `planar`.
Result sweep_result(const rl_call *call, const Sweep &sweep, const PhaseSet &set, bool planar);

// How wgrad's GEMM lies over the filter.
struct FilterOrder {
    bool rows_are_k; // else they are c, and the columns have k
    bool taps_first; // columns are (s, r, t, channel), not (channel, s, r, t); inner first
    int64_t column_channels, column_taps; // channels and s, with padding
};

// Its rows are channels, and its digits have no depth.
Result filter_result(const rl_call *call, const Planes &filter, FilterOrder order);

} // namespace rl::warp::conv
