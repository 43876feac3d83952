#include "simt/general.cuh"

#include "simt/decoding_loader.cuh"
#include "simt/mainloop.cuh"
#include "warp/general/plan.cuh"
#include "warp/tile.cuh"

namespace rl::simt {
namespace {

using T = Tile<64, 64, 16, 2, 2, 2, ptx::architecture == 70 ? 2 : 3>; // three blocks would spill on Volta
using Span = ThreadSums<T::warp_m, T::warp_n>;

// The sum of all spans of k. Unlike a Span, it stages its bits as they are, since they may be integers.
struct Totals {
    static constexpr int n = Span::n, bands = Span::bands;

    Quad rows[Span::rows] = {};
    static_assert(Span::columns == 4, "a thread has one quad of each of its rows");

    PTX_DEVICE void stage_band(int band, uint32_t staging, uint32_t row_bytes) const {
        PTX_UNROLL
        for (int i = 0; i < 4; i++)
            ptx::store_shared(staging + (LanesOfA::first() + i) * row_bytes + LanesOfB::first() * 4,
                              rows[band * 4 + i]);
    }

    // change(total, row, column) gives the new total.
    template <class Function>
    PTX_DEVICE void update(Function change) {
        PTX_UNROLL
        for (int i = 0; i < Span::rows * 4; i++)
            rows[i / 4][i % 4] = change(rows[i / 4][i % 4], i / 4, i % 4);
    }
};

// The mainloop sums in fp32, a span of k at a time: a block of scales, or as many integers as stay exact.
struct Product {
    using Tile = T;
    using LoaderA = DecodingLoader<ChunkMap<T::m, T::k, true, T::threads, 4>, false>;
    using LoaderB = DecodingLoader<ChunkMap<T::n, T::k, true, T::threads, 4>, true>;
    using Loop = Mainloop<T, RL_F32, LoaderA, LoaderB>;
    using Sums = Totals;
    using Epilogue = BandEpilogue<Totals>;

    static constexpr rl_instruction instruction = Loop::instruction;
    static constexpr uint32_t stage_bytes = Loop::stage_bytes;
    static constexpr bool starts_early = Loop::starts_early;
    static constexpr int least_capability = 0;

    PTX_DEVICE static Totals sum(const GeneralParameters<AnyOperand> &p, const GeneralItem &item) {
        Totals totals;
        PTX_NO_UNROLL
        for (int begin = item.k_begin, end = 0; begin < item.k_end; begin = end) {
            end = ptx::min(item.k_end, end_of_span(p, begin));
            LoaderA a(p.a, p.output, item.batch, item.m, item.m_end, begin, end);
            LoaderB b(p.b, p.output, item.batch, item.n, p.schedule.n, begin, end);
            Span span;
            Loop::finish(span, a, b, divide_up(end - begin, T::k), ptx::shared_base());
            if (p.a_blocks.exist())
                add_scaled(totals, span, p, item, begin / RL_SCALE_BLOCK_SIZE);
            else if (p.output.has_integers)
                totals.update([&](float total, int row, int column) {
                    return add_integer_bits(
                        total, ptx::bit_cast<float>(static_cast<int32_t>(span.values[row][column])));
                });
            else
                totals.update([&](float, int row, int column) { return span.values[row][column]; });
        }
        return totals;
    }

  private:
    static constexpr int exact_integers = (1 << 24) / (128 * 128);

    PTX_DEVICE static int end_of_span(const GeneralWork &work, int begin) {
        if (work.a_blocks.exist())
            return (begin / RL_SCALE_BLOCK_SIZE + 1) * RL_SCALE_BLOCK_SIZE;
        return work.output.has_integers ? begin + exact_integers : INT32_MAX;
    }

    PTX_DEVICE static void add_scaled(Totals &totals, const Span &span, const GeneralWork &work,
                                      const GeneralItem &item, int block) {
        const char *const of_a = work.a_blocks.items.item(item.batch), *const of_b = work.b_blocks.items.item(
                                                                           item.batch);
        const int first_row = item.m + T::warp_row() + LanesOfA::first(),
                  first_column = item.n + T::warp_column() + LanesOfB::first();
        totals.update([&](float total, int row, int column) {
            const int m = ptx::min(first_row + row / 4 * LanesOfA::span + row % 4, item.m_end - 1);
            const int n = work.output.source_column(ptx::min(first_column + column, work.schedule.n - 1));
            return ptx::fma(span.values[row][column],
                            work.a_blocks.load_f32(of_a, m, block) * work.b_blocks.load_f32(of_b, n, block),
                            total);
        });
    }
};

GeneralKernels<AnyOperand> kernels() {
    return {
        {config_of<Product>(0, "general"), general_kernel<Product, AnyOperand>, Product::least_capability}};
}

OperandCosts costs_of(const rl_problem &problem) {
    return {bytes_of(problem.type), 0};
}

AnyOperand operand_of(const rl_tensor &tensor, rl_type type, int64_t ld, bool k_major) {
    return {items_of(tensor, type), k_major ? ld : 1, k_major ? 1 : ld, type, {}, {}};
}

} // namespace

int list_general_gemm(rl_call *call) {
    return list_general(call, kernels(), costs_of(*call->problem));
}

int plan_general_gemm(rl_call *call) {
    const rl_gemm &gemm = call->problem->gemm;
    return plan_general(call, kernels(), costs_of(*call->problem), [&](AnyOperand &a, AnyOperand &b) {
        a = operand_of(call->a, call->problem->type, gemm.lda, !rl_a_transposed(gemm.layout));
        b = operand_of(call->b, gemm.b_type, gemm.ldb, rl_b_transposed(gemm.layout));
        if (gemm.b_type == RL_I4) {
            b.scales = b_scales_of(*call);
            b.zero_points = zero_points_of(*call);
        }
        return 0;
    });
}

} // namespace rl::simt
