#include "groupwise/gradient_sum.cuh"

#include "core/launches.cuh"
#include "core/output.cuh"
#include "ptx/thread.cuh"

namespace rl::groupwise {

namespace {

constexpr int threads = 256, in_flight = 8;

// Rows are k, and columns the rest of the filter.
struct FilterRows {
    int row_length;
    bool has_vector;

    PTX_DEVICE int64_t offset(int, int row, int column) const { return int64_t{row} * row_length + column; }
    PTX_DEVICE int64_t c_offset(int, int row, int column) const {
        return has_vector ? row : offset(0, row, column);
    }
};

// A block takes 2^quad_bits quads of sums, and its threads share out the slices of each.
struct Parameters {
    const Quad *partials;
    int slices, quads, quad_bits;
    int width_bits, group_channels;
    Divisor span, taps;
    Plane filter;
    Output<FilterRows> result;
};

PTX_DEVICE Runs<1, 4> place_quad(const Parameters &p, int quad) {
    const auto [tap, octet_of_c] = p.span.divide(quad >> (p.width_bits + 1));
    const auto [line, s] = p.taps.divide(tap);
    const auto [octet, r] = p.taps.divide(line);
    const int within = (1 << p.width_bits) - 1;
    Runs<1, 4> runs = {};
    PTX_UNROLL
    for (int i = 0; i < 4; i++) {
        const int index = quad % 16 * 4 + i, c = index >> p.width_bits & 7;
        const int in_group = octet_of_c * 8 + (c & within);
        runs.row[i] = octet * 8 + (c & ~within) + (index & within);
        runs.column[i] = (r * p.filter.width + s) * p.group_channels + in_group;
        runs.inside[i] = (r < p.filter.height) & (s < p.filter.width) & (in_group < p.group_channels);
    }
    return runs;
}

PTX_DEVICE void add_to(Quad &total, const Quad &term) {
    PTX_UNROLL
    for (int i = 0; i < 4; i++)
        total[i] += term[i];
}

PTX_KERNEL(threads, 4) void add_slices(PTX_PARAMETERS(Parameters) p) {
    const int sharer = ptx::thread_index() >> p.quad_bits, sharers = threads >> p.quad_bits;
    const int quad = ((ptx::block_index().x - sharer) << p.quad_bits) + ptx::thread_index();
    Runs<1, 4> runs = place_quad(p, quad);
    ptx::wait_for_previous_kernel();
    Quad total = {};
    PTX_NO_UNROLL
    for (int first = sharer; first < p.slices && quad < p.quads; first += sharers * in_flight) {
        Quad terms[in_flight];
        PTX_UNROLL
        for (int i = 0; i < in_flight; i++) {
            const int slice = first + i * sharers;
            terms[i] =
                slice < p.slices ? ptx::load_l2<Quad>(p.partials + int64_t{slice} * p.quads + quad) : Quad{};
        }
        PTX_UNROLL
        for (const Quad &term : terms)
            add_to(total, term);
    }
    const uint32_t staged = ptx::shared_base() + ptx::thread_index() * 16;
    ptx::store_shared(staged, total);
    ptx::sync_block();
    if (sharer > 0 || quad >= p.quads)
        return;
    PTX_UNROLL_BY(4)
    for (int other = 1; other < sharers; other++)
        add_to(total, ptx::load_shared<Quad>(staged + (other * 16 << p.quad_bits)));
    runs.transform([&](float, int i, int) { return total[i]; });
    p.result.finish(0, runs);
}

} // namespace

int plan_gradient_sum(rl_call *call, const Geometry &geometry) {
    const Layer &layer = geometry.layer;
    const rl_epilogue &epilogue = call->problem->conv.epilogue;
    const FilterRows rows = {layer.filter.height * layer.filter.width * layer.group_channels,
                             epilogue.bias == RL_BIAS_VECTOR};
    int quad_bits = 8;
    while (quad_bits > 3 && (threads >> quad_bits) * in_flight < geometry.slices())
        quad_bits--;
    const Parameters parameters = {static_cast<const Quad *>(call->scratch),
                                   geometry.slices(),
                                   static_cast<int>(geometry.slice_sums() / 4),
                                   quad_bits,
                                   __builtin_ctz(ptx::min(layer.group_channels, 8)),
                                   layer.group_channels,
                                   Divisor(layer.form.span),
                                   Divisor(layer.form.taps),
                                   layer.filter,
                                   {{static_cast<char *>(call->c.data)},
                                    {static_cast<char *>(call->d.data)},
                                    rows,
                                    epilogue,
                                    call->problem->out,
                                    1}};
    ptx::Launch launch = {
        "sum of slices", {divide_up(parameters.quads, 1 << quad_bits)}, threads, threads * sizeof(Quad)};
    launch.dependent = true;
    return add_launch(call, add_slices, launch, parameters);
}

} // namespace rl::groupwise
