#include "warp/conv/slices.cuh"

#include "core/launches.cuh"
#include "ptx/thread.cuh"

namespace rl::warp::conv {

namespace {

constexpr int most_warps = 16, in_flight = 8;

struct Parameters {
    Slices slices;
    Output<PaddedPlacement<true, false>> result;
    int group_rows;
};

// A lane is an element, and the warps share out the slices.
PTX_KERNEL(most_warps * 32, 1) void add_slices(PTX_PARAMETERS(Parameters) p) {
    const Slices &slices = p.slices;
    const int element = ptx::block_index().x * 32 + ptx::lane_index(), warps = ptx::block_threads() / 32;
    const int k = element / slices.columns, column = element % slices.columns;
    const bool inside = element < slices.elements;
    ptx::wait_for_previous_kernel();
    float total = 0;
    for (int first = ptx::warp_index() * in_flight; first < slices.count; first += warps * in_flight) {
        float terms[in_flight];
        PTX_UNROLL
        for (int i = 0; i < in_flight; i++)
            terms[i] =
                inside && first + i < slices.count ? ptx::load_l2<float>(slices.at(first + i, k, column)) : 0;
        PTX_UNROLL
        for (const float term : terms)
            total += term;
    }
    const uint32_t staged = ptx::shared_base() + ptx::thread_index() * 4;
    ptx::store_shared(staged, total);
    ptx::sync_block();
    if (ptx::warp_index() > 0 || !inside)
        return;
    for (int warp = 1; warp < warps; warp++)
        total += ptx::load_shared<float>(staged + warp * 128);
    Runs<1, 1> run = {{{{total}}}, {k % p.group_rows}, {column}, {true}};
    p.result.finish(k / p.group_rows, run);
}

} // namespace

int Slices::add_up(rl_call *call, const Planes &filter) const {
    const int threads = 32 * ptx::min(most_warps, divide_up(count, in_flight));
    ptx::Launch launch = {"split-K reduction", {divide_up(elements, 32)}, threads, threads * sizeof(float)};
    launch.dependent = true;
    Parameters parameters = {*this, {}, static_cast<int>(filter.images)};
    filter_result(call, filter, {true, false, filter.channels, filter.width}).describe(parameters.result);
    return add_launch(call, add_slices, launch, parameters);
}

} // namespace rl::warp::conv
