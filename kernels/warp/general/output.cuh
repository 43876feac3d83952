// The general kernel's Output: integer sums, scales, the gate, and every type of result.
#pragma once

#include "core/scaled_output.cuh"

namespace rl::warp {
struct General;
} // namespace rl::warp

namespace rl {

// Under a gate the sums have 2n columns, in which those of B0 and B1 alternate. So the two sums of a result
// reach it in one run, whichever way k was split.
template <>
struct Output<warp::General> {
    static constexpr int run = 4; // of sums, whatever the alignment of the results

    ScaledOutput results;
    int n;
    rl_act gate;
    bool has_integers; // the sums hold the bits of int32_t

    PTX_HOST_DEVICE bool is_gated() const { return gate != RL_ACT_NONE; }
    PTX_HOST_DEVICE int sum_columns() const { return is_gated() ? 2 * n : n; }

    // Of B, for a column of sums.
    PTX_DEVICE int source_column(int column) const {
        return is_gated() ? (column >> 1) + (column & 1) * n : column;
    }

    template <int Width, int Count>
    PTX_DEVICE void finish(int batch, Runs<Width, Count> &runs) const {
        ptx::expect(Width > 1);
        if constexpr (Width > 1) {
            if (has_integers && results.type != RL_I32)
                runs.transform(
                    [](float bits, int, int) { return static_cast<float>(ptx::bit_cast<int32_t>(bits)); });
            if (results.rows.exist())
                apply_scales(batch, runs);
            if (is_gated())
                apply_gate(runs);
            if (results.run < 4)
                finish_singly(batch, runs);
            else if (is_gated())
                store_gated(batch, runs);
            else
                finish_in(results, batch, runs);
        }
    }

  private:
    // A run may reach past the last column.
    template <int Width, int Count>
    PTX_DEVICE void apply_scales(int batch, Runs<Width, Count> &runs) const {
        const char *const of_rows = results.rows.items.item(batch), *const of_columns =
                                                                        results.columns.items.item(batch);
        runs.transform([&](float sum, int i, int j) {
            const int column = source_column(ptx::min(runs.column[i] + j, sum_columns() - 1));
            return sum * results.rows.load_f32(of_rows, runs.inside[i] ? runs.row[i] : 0) *
                   results.columns.load_f32(of_columns, column);
        });
    }

    // Leaves the results in the first half of each run.
    template <int Width, int Count>
    PTX_DEVICE void apply_gate(Runs<Width, Count> &runs) const {
        PTX_UNROLL
        for (int i = 0; i < Count; i++) {
            auto &x = runs.values[i];
            PTX_UNROLL
            for (int j = 0; j < Width / 2; j++)
                x[j] = gated(gate, scale(results.epilogue, x[2 * j]), scale(results.epilogue, x[2 * j + 1]));
            runs.column[i] >>= 1;
        }
    }

    template <int Kept, int Width, int Count>
    PTX_DEVICE Runs<Kept, Count> first_columns(const Runs<Width, Count> &runs) const {
        Runs<Kept, Count> kept = {};
        PTX_UNROLL
        for (int i = 0; i < Count; i++) {
            kept.row[i] = runs.row[i];
            kept.column[i] = runs.column[i];
            kept.inside[i] = runs.inside[i] && runs.column[i] < n;
        }
        kept.transform([&](float, int i, int j) { return runs.values[i][j]; });
        return kept;
    }

    PTX_DEVICE static void leave_only_rounding(ScaledOutput &output) {
        output.epilogue = {1, 0, RL_BIAS_MATRIX, RL_ACT_NONE};
    }

    template <int Width, int Count>
    PTX_DEVICE void store_gated(int batch, const Runs<Width, Count> &runs) const {
        ScaledOutput output = results;
        leave_only_rounding(output);
        auto halves = first_columns<Width / 2>(runs);
        output.finish_scaled(batch, halves);
    }

    template <int Width, int Count>
    PTX_DEVICE static void finish_in(const ScaledOutput &output, int batch, Runs<Width, Count> &runs) {
        if (output.type == RL_I32)
            output.store_integers(batch, runs);
        else
            output.finish_scaled(batch, runs);
    }

    // The values move down the run, since only constants can index registers.
    template <int Width, int Count>
    PTX_DEVICE void finish_singly(int batch, Runs<Width, Count> &runs) const {
        ScaledOutput output = results;
        if (is_gated())
            leave_only_rounding(output);
        PTX_NO_UNROLL
        for (int left = is_gated() ? Width / 2 : Width; left > 0; left--) {
            auto single = first_columns<1>(runs);
            finish_in(output, batch, single);
            runs.transform([&](float, int i, int j) { return runs.values[i][(j + 1) % Width]; });
            PTX_UNROLL
            for (int i = 0; i < Count; i++)
                runs.column[i]++;
        }
    }
};

namespace warp {

PTX_DEVICE float add_integer_bits(float a, float b) {
    return ptx::bit_cast<float>(ptx::bit_cast<uint32_t>(a) + ptx::bit_cast<uint32_t>(b));
}

PTX_DEVICE float add_partial(const Output<General> &output, float sum, float term) {
    return output.has_integers ? add_integer_bits(sum, term) : sum + term;
}

} // namespace warp
} // namespace rl
