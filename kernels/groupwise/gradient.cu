// A warp holds the sums of its octet of k in registers, and the sum runs over the 16 pixels of its strip. It
// multiplies each row of x once, by a window of rows of dy that rolls down the image.
#include "groupwise/gradient.cuh"

#include "core/epilogue.cuh"
#include "core/launches.cuh"
#include "groupwise/forms.cuh"
#include "groupwise/gradient_sum.cuh"
#include "groupwise/mover.cuh"
#include "ptx/matrix.cuh"
#include "ptx/mma.cuh"

namespace rl::groupwise {

namespace {

struct Parameters {
    Walk walk;
    Divisor group_octets;
    int width, octet_sums, strips; // width: of a group within an octet
    float *partials;
    rl_type type;
};

// One octet of a warp's k.
template <int Taps, int Span, int Down>
class Octet {
  public:
    PTX_DEVICE void start(const Walk &walk, const Share &share) {
        const int lane = ptx::lane_index();
        const uint32_t row = form().rows_in() * walk.input_row_bytes + lane / 16 * walk.output_row_bytes;
        dy_place =
            ptx::opaque(ptx::shared_base() + row + walk.place(share.strip * 16 + lane % 16, share.octet));
    }

    // Rolls the window on to the step's rows of dy.
    PTX_DEVICE void roll(const Walk &walk, uint32_t stage) {
        PTX_UNROLL
        for (int i = 0; i < 2 * carried; i++)
            dy[i] = dy[i + 2 * rows_out];
        PTX_UNROLL
        for (int row = 0; row < rows_out; row += 2)
            ptx::load_matrices<4, true>(&dy[2 * (carried + row)],
                                        stage + row * walk.output_row_bytes + dy_place);
    }

    template <rl_type Type>
    PTX_DEVICE void multiply(int row, int pair, const uint32_t *x) {
        PTX_UNROLL
        for (int r = 0; r < Taps; r++) {
            const int source = form().window_row(row, r);
            if (source >= 0)
                ptx::mma_m16n8k16<Type>(sums[r][pair], x, &dy[2 * source]);
        }
    }

    // In the order of a slice. Products of channels from different groups are dropped.
    PTX_DEVICE void write_sums(const Parameters &p, uint32_t shared) const {
        const int c = ptx::lane_index() / 4, k = ptx::lane_index() % 4 * 2;
        const uint32_t first = shared + (c * p.width + (k & (p.width - 1))) * 4;
        if ((c ^ k) >= ptx::max(p.width, 2))
            return;
        PTX_UNROLL
        for (int i = 0; i < Taps * units; i++) {
            const float *const pair = &sums[i / units][i % units / 2][i % units % 2 * 2];
            if (Span == 1 && p.width == 1)
                ptx::store_shared(first + i * 32, c == k ? pair[0] : pair[1]);
            else
                ptx::store_shared(first + i * 32 * p.width, Pair{{pair[0], pair[1]}});
        }
    }

  private:
    PTX_HOST_DEVICE static constexpr Form form() { return {Taps, Span, Down, 1}; }
    static constexpr int rows_out = form().rows_out(), carried = form().carried(), units = form().units();

    uint32_t dy_place;
    uint32_t dy[2 * form().window()] = {};
    float sums[Taps][form().pairs()][4] = {};
};

template <int Taps, int Span, int Down>
struct Warp {
    PTX_HOST_DEVICE static constexpr Form form() { return {Taps, Span, Down, 1}; }
    static constexpr int rows_in = form().rows_in(), rows_out = form().rows_out(), carried = form().carried();
    static constexpr int pairs = form().pairs(), warp_octets = form().warp_octets();

    uint32_t places[pairs];
    Octet<Taps, Span, Down> octets[warp_octets];

    PTX_DEVICE explicit Warp(const Parameters &p) {
        const Share share(p.walk, p.group_octets, warp_octets);
        const int lane = ptx::lane_index();
        PTX_UNROLL
        for (int i = 0; i < pairs; i++)
            places[i] =
                share.unit_place<Taps, Span, Down>(p.walk, lane % 8 + lane / 16 * 8, 2 * i + lane / 8 % 2);
        PTX_UNROLL
        for (int i = 0; i < warp_octets; i++)
            octets[i].start(p.walk, share.later_octet(i));
    }

    template <rl_type Type>
    PTX_DEVICE void multiply(const Walk &walk, const Rows &rows, uint32_t stage) {
        PTX_UNROLL
        for (int row = 0; row < rows_in; row++) {
            if (form().skips_padding() && !rows.has(row))
                continue;
            PTX_UNROLL
            for (int pair = 0; pair < pairs; pair++) {
                uint32_t x[4];
                ptx::load_matrices<4, true>(x, stage + row * walk.input_row_bytes + places[pair]);
                PTX_UNROLL
                for (auto &octet : octets)
                    octet.template multiply<Type>(row, pair, x);
            }
        }
    }
};

// Adds up the strips of each octet, in a fixed order.
PTX_DEVICE void store_partials(const Parameters &p, uint32_t shared) {
    const Walk &walk = p.walk;
    const int slice = ptx::block_index().z * ptx::grid_size().y + ptx::block_index().y;
    float *const first = p.partials + (int64_t{slice} * walk.all_octets + walk.first_octet()) * p.octet_sums;
    const int count = ptx::min(walk.octets.value, walk.all_octets - walk.first_octet()) * p.octet_sums;
    for (int i = ptx::thread_index() * 4; i < count; i += ptx::block_threads() * 4) {
        Quad total = ptx::load_shared<Quad>(shared + i * 4);
        PTX_NO_UNROLL
        for (int strip = 1; strip < p.strips; strip++) {
            const Quad term =
                ptx::load_shared<Quad>(shared + (strip * walk.octets.value * p.octet_sums + i) * 4);
            PTX_UNROLL
            for (int j = 0; j < 4; j++)
                total[j] += term[j];
        }
        ptx::store_global(first + i, total);
    }
}

// The registers of the sums and of the places of x decide how many threads an SM can hold.
constexpr int most_threads(int taps, int span) {
    const Form form = {taps, span, 1, 1};
    const int held = (4 * taps * form.warp_octets() + 1) * form.pairs();
    return held <= 26 ? 768 : held <= 63 ? 512 : held <= 105 ? 384 : 256;
}

template <int Taps, int Span, int Down>
PTX_KERNEL(most_threads(Taps, Span), 1)
void sum_rows(PTX_PARAMETERS(Parameters) p) {
    using Own = Warp<Taps, Span, Down>;
    const Walk &walk = p.walk;

    ptx::allow_next_kernel();

    const InputFetcher<Taps, Span, Down, 1> x_fetcher(walk);
    const Mover dy_fetcher = Mover::of_output(walk);
    const int steps = walk.own_steps();
    Step step = walk.first_step(), ahead = step;
    const auto fetch_next = [&](uint32_t stage) {
        if (ahead.index < steps) {
            const Rows x = walk.rows<Own::rows_in>(walk.input, ahead, walk.lead, 0);
            const Rows dy = walk.rows<Own::rows_out>(walk.output, ahead, 0, Own::carried);
            x_fetcher.fetch(walk, x, stage);
            dy_fetcher.fetch<Own::rows_out>(dy, stage + Own::rows_in * walk.input_row_bytes,
                                            walk.output_row_bytes);
            walk.advance(ahead);
        }
        ptx::commit_copies();
    };
    uint32_t stage = 0, free_stage = 0;
    PTX_NO_UNROLL
    for (int i = 1; i < stages; i++, free_stage += walk.stage_bytes)
        fetch_next(free_stage);

    Own warp(p);
    ptx::mainloop_begins();
    PTX_NO_UNROLL
    for (; step.index < steps; walk.advance(step)) {
        ptx::wait_copies<stages - 2>();
        ptx::sync_block();
        fetch_next(free_stage);
        PTX_UNROLL
        for (auto &octet : warp.octets)
            octet.roll(walk, stage);
        const Rows x = walk.rows<Own::rows_in>(walk.input, step, walk.lead, 0);
        if (is<RL_F16>(p.type))
            warp.template multiply<RL_F16>(walk, x, stage);
        else
            warp.template multiply<RL_BF16>(walk, x, stage);
        free_stage = stage;
        stage = walk.next_stage(stage);
    }
    ptx::mainloop_ends();
    ptx::sync_block();
    PTX_UNROLL
    for (int i = 0; i < Own::warp_octets; i++)
        warp.octets[i].write_sums(p, ptx::shared_base() +
                                         (ptx::warp_index() * Own::warp_octets + i) * p.octet_sums * 4);
    ptx::sync_block();
    store_partials(p, ptx::shared_base());
}

struct Table {
    template <int Taps, int Span>
    static Compiled<Parameters> of(const Form &form) {
        return {form.down == 2 ? sum_rows<Taps, Span, 2> : sum_rows<Taps, Span, 1>, most_threads(Taps, Span)};
    }
};

} // namespace

int gradient_blocks_per_sm(const rl_call *call, const Geometry &geometry) {
    return compiled_for<Table>(geometry.layer.form).blocks_per_sm(call, geometry);
}

int plan_gradient(rl_call *call, const Geometry &geometry) {
    const Layer &layer = geometry.layer;
    const Compiled<Parameters> compiled = compiled_for<Table>(layer.form);
    const Parameters parameters = {{geometry, call->b.data, call->a.data},
                                   Divisor(layer.group_octets),
                                   ptx::min(layer.group_channels, 8),
                                   geometry.octet_sums,
                                   geometry.strips,
                                   static_cast<float *>(call->scratch),
                                   call->problem->type};
    if (add_launch(call, compiled.kernel, compiled.launch(call, geometry), parameters) != 0)
        return -1;
    return plan_gradient_sum(call, geometry);
}

} // namespace rl::groupwise
