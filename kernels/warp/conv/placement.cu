#include "warp/conv/placement.cuh"

namespace rl::warp::conv {

namespace {

// `adjacent` divides every offset at which a run of neighbouring columns begins, and the run's length.
Result make_result(const rl_call *call, const ResultLayout &placement, int64_t vector_channels,
                   bool vector_runs_down, int64_t adjacent) {
    const rl_type type = call->problem->out;
    const rl_epilogue &epilogue = call->problem->conv.epilogue;
    const bool has_vector = epilogue.beta != 0 && epilogue.bias == RL_BIAS_VECTOR;
    Result result = {};
    result.c = epilogue.beta != 0 ? batched(call->c, type) : Batched{};
    result.d = batched(call->d, type);
    result.c.stride_bytes = result.d.stride_bytes = 0;
    result.mapping = placement;
    result.mapping.group_channels = has_vector ? static_cast<int>(vector_channels) : 0;
    result.epilogue = epilogue;
    result.type = type;
    result.run = longest_run(result.c, result.d, type, adjacent);
    if (has_vector && vector_runs_down) {
        result.row_alpha = epilogue.alpha;
        result.row_beta = epilogue.beta;
        result.epilogue.alpha = 1;
        result.epilogue.beta = 0;
    }
    return result;
}

} // namespace

Result sweep_result(const rl_call *call, const Sweep &sweep, const PhaseSet &set, bool planar) {
    const Planes &output = sweep.output;
    ResultLayout placement = {};
    placement.channel_stride = static_cast<int>(output.channel_stride);
    placement.digits =
        Digits(set.front().x.outputs, set.front().y.outputs, output.column_stride * sweep.x.output_step,
               output.row_stride * sweep.y.output_step, output.image_stride)
            .with_depth(set.front().z.outputs, output.plane_stride * sweep.z.output_step);
    placement.groups = Divisor(output.groups);
    placement.group_stride = output.group_stride;
    for (size_t i = 0; i < set.size(); i++)
        placement.phase_offsets[i] = set[i].z.first_output * output.plane_stride +
                                     set[i].y.first_output * output.row_stride +
                                     set[i].x.first_output * output.column_stride;
    const int64_t adjacent_positions = sweep.y.output_step == 1 ? output.height * output.width : output.width;
    const int64_t adjacent = !planar ? output.channels : sweep.x.output_step == 1 ? adjacent_positions : 1;
    return make_result(call, placement, output.channels, planar, adjacent);
}

Result filter_result(const rl_call *call, const Planes &filter, FilterOrder order) {
    const int64_t channels = order.rows_are_k ? filter.channels : filter.images;
    const int64_t channel_stride = order.rows_are_k ? filter.channel_stride : filter.image_stride;
    ResultLayout placement = {};
    placement.channel_stride =
        static_cast<int>(order.rows_are_k ? filter.image_stride : filter.channel_stride);
    placement.digits = order.taps_first ? Digits(filter.width, filter.depth * filter.height,
                                                 filter.column_stride, filter.row_stride, channel_stride)
                                        : Digits(order.column_channels, order.column_taps, channel_stride,
                                                 filter.column_stride, filter.row_stride);
    placement.groups = Divisor(filter.groups);
    placement.group_stride = filter.group_stride;
    const bool padded = order.column_channels != channels || order.column_taps != filter.width;
    const bool as_stored = order.taps_first ? filter.column_stride == 1 : channel_stride == 1;
    const int64_t adjacent = order.rows_are_k && as_stored && !padded ? channels * filter.taps() : 1;
    Result result = make_result(call, placement, filter.images, order.rows_are_k, adjacent);
    result.real_inner = padded ? static_cast<int>(channels) : 0;
    result.real_middle = static_cast<int>(filter.width);
    return result;
}

} // namespace rl::warp::conv
