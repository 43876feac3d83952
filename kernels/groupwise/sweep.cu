// A warp holds the filter of its octet in registers. It multiplies each row of input once, by every row of
// the filter, into a window of sums that rolls down the image. Finished rows leave through shared memory, so
// that stores are as wide as the tile.
#include "groupwise/sweep.cuh"

#include "core/epilogue.cuh"
#include "core/launches.cuh"
#include "groupwise/filter.cuh"
#include "groupwise/forms.cuh"
#include "groupwise/mover.cuh"
#include "ptx/mma.cuh"

namespace rl::groupwise {

namespace {

struct Parameters {
    Walk walk;
    Filter filter;
    rl_epilogue epilogue;
    const char *c;
    rl_type type, out;
};

// Two neighbouring values of C.
template <bool IsWide>
PTX_DEVICE Pair load_c(const Parameters &p, int64_t offset) {
    if constexpr (IsWide)
        return ptx::load_global<Pair>(p.c + offset * 4);
    const auto bits = ptx::load_global<uint32_t>(p.c + offset * 2);
    return {{half_to_float(ptx::low_half(bits), p.out), half_to_float(ptx::high_half(bits), p.out)}};
}

// One octet of a warp's output.
template <int Taps, int Span, int Down, int Up>
class Octet {
  public:
    PTX_DEVICE void start(const Parameters &p, const Share &own) {
        const int lane = ptx::lane_index();
        share = own;
        PTX_UNROLL
        for (int half = 0; half < 2; half++)
            result_places[half] =
                ptx::opaque(ptx::shared_base() + lane % 4 * 4 + p.walk.place(pixel(half), share.octet));
        const int channel =
            ptx::min(p.walk.first_octet() + share.octet, p.walk.all_octets - 1) * 8 + lane % 4 * 2;
        if (adds(p.epilogue, RL_BIAS_VECTOR))
            bias = is<RL_F32>(p.out) ? load_c<true>(p, channel) : load_c<false>(p, channel);
    }

    PTX_DEVICE void read_filter(const Parameters &p, uint32_t shared) {
        p.filter.read(shared, share, weights);
    }

    // The last pair may have one unit.
    template <rl_type Type>
    PTX_DEVICE void multiply(int row, int pair, const uint32_t *pixels) {
        PTX_UNROLL
        for (int r = Taps - 1; r >= 0; r--) {
            const int target = form().window_row(row, r);
            if (target >= 0 && 2 * pair + 1 < units)
                ptx::mma_m16n8k16<Type>(sums[target], pixels, &weights[r][2 * pair]);
            else if (target >= 0)
                ptx::mma_m16n8k8<Type>(sums[target], pixels, &weights[r][2 * pair]);
        }
    }

    // Results of 16 bits go to `buffer`, and wider ones straight to memory.
    PTX_DEVICE void finish(const Parameters &p, const Rows &rows, uint32_t buffer) {
        if (!changes_nothing(p.epilogue))
            finish_each(
                p.epilogue,
                [&](auto change) {
                    PTX_UNROLL
                    for (int i = 0; i < rows_out * 4; i++)
                        sums[i / 4][i % 4] = change(sums[i / 4][i % 4]);
                },
                [&] { add_all_c(p, rows); });
        if (is<RL_F16>(p.out))
            round_into<RL_F16>(p, buffer);
        else if (is<RL_BF16>(p.out))
            round_into<RL_BF16>(p, buffer);
        else
            each_pair(p, rows, [&](const float *pair, int64_t offset, bool inside) {
                ptx::store_global_if(inside, p.walk.output.data + offset * 4, Pair{{pair[0], pair[1]}});
            });
    }

    PTX_DEVICE void roll() {
        PTX_UNROLL
        for (int i = 0; i < window * 4; i++)
            sums[i / 4][i % 4] = i / 4 + rows_out < window ? sums[i / 4 + rows_out][i % 4] : 0;
    }

  private:
    PTX_HOST_DEVICE static constexpr Form form() { return {Taps, Span, Down, Up}; }
    static constexpr int rows_out = form().rows_out(), window = form().window(), units = form().units();

    PTX_DEVICE int pixel(int half) const { return share.strip * 16 + half * 8 + ptx::lane_index() / 4; }

    // visit(pair, offset, inside) for this thread's finished pairs of channels.
    template <class Visit>
    PTX_DEVICE void each_pair(const Parameters &p, const Rows &rows, Visit visit) {
        PTX_UNROLL
        for (int half = 0; half < 2; half++) {
            const int lane = ptx::lane_index();
            const Column column = p.walk.output_column(pixel(half), share.octet);
            PTX_UNROLL
            for (int row = 0; row < rows_out; row++)
                visit(&sums[row][2 * half],
                      int64_t{rows.first + row} * p.walk.output.row_elements + column.offset + lane % 4 * 2,
                      rows.of(column).has(row));
        }
    }

    PTX_DEVICE void add_all_c(const Parameters &p, const Rows &rows) {
        if (p.epilogue.bias == RL_BIAS_VECTOR) {
            PTX_UNROLL
            for (int i = 0; i < rows_out * 4; i++)
                sums[i / 4][i % 4] = add_c(p.epilogue, sums[i / 4][i % 4], bias[i % 2]);
        } else if (is<RL_F32>(p.out)) {
            add_matrix<true>(p, rows);
        } else {
            add_matrix<false>(p, rows);
        }
    }

    // Sums that are never stored take C's first values, so that no branch keeps the loads from overlapping.
    template <bool IsWide>
    PTX_DEVICE void add_matrix(const Parameters &p, const Rows &rows) {
        each_pair(p, rows, [&](float *pair, int64_t offset, bool inside) {
            const Pair c = load_c<IsWide>(p, inside ? offset : 0);
            pair[0] = add_c(p.epilogue, pair[0], c[0]);
            pair[1] = add_c(p.epilogue, pair[1], c[1]);
        });
    }

    template <rl_type Out>
    PTX_DEVICE void round_into(const Parameters &p, uint32_t buffer) const {
        PTX_UNROLL
        for (int i = 0; i < rows_out * 2; i++)
            ptx::store_shared(buffer + i / 2 * p.walk.output_row_bytes + result_places[i % 2],
                              Element<Out>::round_pair(sums[i / 2][i % 2 * 2], sums[i / 2][i % 2 * 2 + 1]));
    }

    Share share;
    uint32_t result_places[2];
    uint32_t weights[Taps][units];
    float sums[window][4] = {};
    Pair bias = {};
};

template <int Taps, int Span, int Down, int Up>
struct Warp {
    PTX_HOST_DEVICE static constexpr Form form() { return {Taps, Span, Down, Up}; }
    static constexpr int rows_in = form().rows_in(), rows_out = form().rows_out();
    static constexpr int pairs = form().pairs(), warp_octets = form().warp_octets();

    uint32_t places[pairs];
    Octet<Taps, Span, Down, Up> octets[warp_octets];

    PTX_DEVICE explicit Warp(const Parameters &p) {
        const Share share(p.walk, p.filter.group_octets, warp_octets);
        const int lane = ptx::lane_index();
        PTX_UNROLL
        for (int i = 0; i < pairs; i++)
            places[i] = share.unit_place<Taps, Span, Down>(p.walk, lane % 16, 2 * i + lane / 16);
        PTX_UNROLL
        for (int i = 0; i < warp_octets; i++)
            octets[i].start(p, share.later_octet(i));
    }

    template <rl_type Type>
    PTX_DEVICE void multiply(const Walk &walk, const Rows &rows, uint32_t stage) {
        PTX_UNROLL
        for (int row = 0; row < rows_in; row++) {
            if (form().skips_padding() && !rows.has(row))
                continue;
            PTX_UNROLL
            for (int pair = 0; pair < pairs; pair++) {
                const uint32_t address = stage + row * walk.input_row_bytes + places[pair];
                uint32_t pixels[4];
                if (2 * pair + 1 < form().units())
                    ptx::load_matrices<4>(pixels, address);
                else
                    ptx::load_matrices<2>(pixels, address);
                PTX_UNROLL
                for (auto &octet : octets)
                    octet.template multiply<Type>(row, pair, pixels);
            }
        }
    }
};

// The registers of the filter and of the window decide how many threads an SM can hold.
constexpr int most_threads(int taps, int span) {
    const int held = (taps * taps * span + 4 * (taps + 3)) * Form{taps, span, 1, 1}.warp_octets();
    return held <= 36 ? 640 : held <= 64 ? 512 : held <= 90 ? 384 : 256;
}

template <int Taps, int Span, int Down, int Up>
PTX_KERNEL(most_threads(Taps, Span), 1)
void sweep_rows(PTX_PARAMETERS(Parameters) p) {
    using Own = Warp<Taps, Span, Down, Up>;
    constexpr int halo = (Taps - 1) / Up;
    const Walk &walk = p.walk;
    const uint32_t buffers = stages * walk.stage_bytes;
    p.filter.fetch(ptx::shared_base() + buffers);
    ptx::commit_copies();

    const InputFetcher<Taps, Span, Down, Up> fetcher(walk);
    const int steps = walk.own_steps();
    Step step = walk.first_step(), ahead = step;
    const auto fetch_next = [&](uint32_t stage) {
        if (ahead.index < steps) {
            const Rows rows = walk.rows<Own::rows_in>(walk.input, ahead, walk.lead, halo);
            fetcher.fetch(walk, rows, stage);
            walk.advance(ahead);
        }
        ptx::commit_copies();
    };
    uint32_t stage = 0, free_stage = 0;
    PTX_NO_UNROLL
    for (int i = 1; i < stages; i++, free_stage += walk.stage_bytes)
        fetch_next(free_stage);

    Own warp(p);
    const Mover storer = Mover::of_output(walk, !is<RL_F32>(p.out));
    ptx::wait_copies<stages - 1>();
    ptx::sync_block();
    PTX_UNROLL
    for (auto &octet : warp.octets)
        octet.read_filter(p, ptx::shared_base() + buffers);

    // The barrier that admits a stage also hands over the buffer of the step before.
    Rows finished = {};
    const uint32_t buffer_bytes = Own::rows_out * walk.output_row_bytes;
    uint32_t buffer = 0;
    ptx::mainloop_begins();
    PTX_NO_UNROLL
    for (;; walk.advance(step)) {
        ptx::wait_copies<stages - 2>();
        ptx::sync_block();
        fetch_next(free_stage);
        storer.store<Own::rows_out>(finished, buffers + buffer, walk.output_row_bytes);
        if (step.index == steps)
            break;
        const Rows rows = walk.rows<Own::rows_in>(walk.input, step, walk.lead, halo);
        if (is<RL_F16>(p.type))
            warp.template multiply<RL_F16>(walk, rows, stage);
        else
            warp.template multiply<RL_BF16>(walk, rows, stage);
        finished = walk.rows<Own::rows_out>(walk.output, step, walk.lag, 0);
        buffer ^= buffer_bytes;
        PTX_UNROLL
        for (auto &octet : warp.octets) {
            octet.finish(p, finished, buffers + buffer);
            octet.roll();
        }
        free_stage = stage;
        stage = walk.next_stage(stage);
    }
    ptx::mainloop_ends();
}

struct Table {
    template <int Taps, int Span>
    static Compiled<Parameters> of(const Form &form) {
        return {form.down == 2 ? sweep_rows<Taps, Span, 2, 1>
                : form.up == 2 ? sweep_rows<Taps, Span, 1, 2>
                               : sweep_rows<Taps, Span, 1, 1>,
                most_threads(Taps, Span)};
    }
};

} // namespace

int sweep_blocks_per_sm(const rl_call *call, const Geometry &geometry) {
    return compiled_for<Table>(geometry.layer.form).blocks_per_sm(call, geometry);
}

int plan_sweep(rl_call *call, const Geometry &geometry) {
    const rl_problem &problem = *call->problem;
    const Compiled<Parameters> compiled = compiled_for<Table>(geometry.layer.form);
    return add_launch(call, compiled.kernel, compiled.launch(call, geometry),
                      Parameters{{geometry, call->a.data, call->d.data},
                                 {geometry, call->b.data},
                                 problem.conv.epilogue,
                                 static_cast<const char *>(call->c.data),
                                 problem.type,
                                 problem.out});
}

} // namespace rl::groupwise
