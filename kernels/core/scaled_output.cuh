// The general epilogue of low precision: act(alpha * scales * sum + beta * C), rounded once to any `out`.
// It applies the scales of a whole tensor, row or column. Those that vary along k belong in the mainloop.
#pragma once

#include "core/output.cuh"
#include "core/scales.cuh"

namespace rl {

// For out=i32, whose alpha is 1, whose beta is 0 or 1, and whose activation is a floor.
PTX_DEVICE int32_t finish_integer(const rl_epilogue &epilogue, int32_t sum, int32_t c) {
    ptx::expect(epilogue.alpha == 1 && (epilogue.beta == 0 || epilogue.beta == 1) &&
                !has_curve(epilogue.act));
    const auto total = static_cast<int32_t>(static_cast<uint32_t>(sum) +
                                            (epilogue.beta != 0 ? static_cast<uint32_t>(c) : 0));
    return rectifies(epilogue.act) && total < 0 ? 0 : total;
}

// Width is 1, or 2 or 4 if `run` allows it. A run's row and column count in the whole of A and of B.
struct ScaledOutput : Output<RowMajor> {
    Scales rows, columns;

    // `first_column` is n for the sums of a gate's B1.
    template <int Width, int Count>
    PTX_DEVICE void apply_scales(int batch, Runs<Width, Count> &runs, int first_column = 0) const {
        if (!rows.exist())
            return;
        const char *const of_rows = rows.items.item(batch), *const of_columns = columns.items.item(batch);
        runs.transform([&](float sum, int i, int j) {
            if (!runs.inside[i])
                return sum;
            return sum * rows.load_f32(of_rows, runs.row[i]) *
                   columns.load_f32(of_columns, first_column + runs.column[i] + j);
        });
    }

    // All that follows the scales, for any `out` but RL_I32.
    template <int Width, int Count>
    PTX_DEVICE void finish_scaled(int batch, Runs<Width, Count> &runs) const {
        if (type != RL_E4M3) {
            Output::finish(batch, runs);
            return;
        }
        finish_each(
            epilogue, [&](auto change) { runs.transform([&](float x, int, int) { return change(x); }); },
            [&] { add_e4m3_c(batch, runs); });
        store_e4m3(batch, runs);
    }

    template <int Width, int Count>
    PTX_DEVICE void finish(int batch, Runs<Width, Count> &runs) const {
        apply_scales(batch, runs);
        finish_scaled(batch, runs);
    }

    // For any `out`. Each value holds the bits of an int32_t.
    template <int Width, int Count>
    PTX_DEVICE void finish_integers(int batch, Runs<Width, Count> &runs) const {
        if (type == RL_I32) {
            store_integers(batch, runs);
            return;
        }
        runs.transform([](float bits, int, int) { return static_cast<float>(ptx::bit_cast<int32_t>(bits)); });
        finish(batch, runs);
    }

    // The same for RL_I32 alone.
    template <int Width, int Count>
    PTX_DEVICE void store_integers(int batch, const Runs<Width, Count> &runs) const {
        using Integers = ptx::Vector<int32_t, Width>;
        char *const item = d.item(batch);
        PTX_UNROLL
        for (int i = 0; i < Count; i++) {
            Integers values = ptx::bit_cast<Integers>(runs.values[i]), addends = {};
            if (epilogue.beta != 0 && runs.inside[i])
                addends = ptx::load_global<Integers>(
                    c.item(batch) + mapping.c_offset(batch, runs.row[i], runs.column[i]) * 4);
            PTX_UNROLL
            for (int j = 0; j < Width; j++)
                values[j] = finish_integer(epilogue, values[j], addends[j]);
            ptx::store_global_if(runs.inside[i],
                                 item + mapping.offset(batch, runs.row[i], runs.column[i]) * 4, values);
        }
    }

  private:
    using E4m3 = Element<RL_E4M3>;

    template <int Width, int Count>
    PTX_DEVICE void add_e4m3_c(int batch, Runs<Width, Count> &runs) const {
        const char *const item = c.item(batch);
        runs.transform([&](float x, int i, int j) {
            const int64_t offset = mapping.c_offset(batch, runs.row[i], runs.column[i] + j);
            return runs.inside[i] ? add_c(epilogue, x, E4m3::widen(ptx::load_byte(item + offset))) : x;
        });
    }

    template <int Width, int Count>
    PTX_DEVICE void store_e4m3(int batch, const Runs<Width, Count> &runs) const {
        char *const item = d.item(batch);
        PTX_UNROLL
        for (int i = 0; i < Count; i++) {
            const auto &x = runs.values[i];
            char *const at = item + mapping.offset(batch, runs.row[i], runs.column[i]);
            if constexpr (Width == 1)
                ptx::store_byte_if(runs.inside[i], at, E4m3::round(x[0]));
            else if constexpr (Width == 2)
                ptx::store_global_if(runs.inside[i], at, E4m3::round_pair(x[0], x[1]));
            else
                ptx::store_global_if(
                    runs.inside[i], at,
                    ptx::pack_halves(E4m3::round_pair(x[0], x[1]), E4m3::round_pair(x[2], x[3])));
        }
    }
};

// For `gemm` and `grouped`.
inline ScaledOutput scaled_output_of(const rl_call &call) {
    const rl_gemm &gemm = call.problem->gemm;
    const rl_type out = call.problem->out;
    ScaledOutput output = {row_major_output(call.c, call.d, out, gemm.epilogue, gemm.n, gemm.ldd), {}, {}};
    if (gemm.epilogue.beta != 0)
        output.c = items_of(call.c, out);
    output.d = items_of(call.d, out);
    if (gemm.offset % output.run != 0) // an array of pointers does not show its alignment
        output.run = gemm.offset % 4 == 0 ? 4 : 1;
    if (gemm.scale == RL_SCALE_TENSOR || gemm.scale == RL_SCALE_ROW) {
        output.rows = a_scales_of(call);
        output.columns = b_scales_of(call);
    }
    return output;
}

} // namespace rl
