#include "warp/conv/implicit.cuh"

#include "warp/conv/operands.cuh"

#include <algorithm>
#include <numeric>

namespace rl::warp::conv {

namespace {

Form form_of(const rl_conv &conv, bool on_tensor_cores) {
    const auto is_ragged = [&](int64_t channels) {
        return !on_tensor_cores && channels / conv.groups % 4 != 0;
    };
    if (conv.pass != RL_WGRAD) {
        if (conv.layout == RL_NCHW)
            return Form::planar_sweep;
        return is_ragged(conv.pass == RL_FPROP ? conv.c : conv.k) ? Form::ragged_sweep : Form::sweep;
    }
    if (conv.layout == RL_NCHW && !on_tensor_cores)
        return Form::planar_gradient;
    return is_ragged(conv.c) || is_ragged(conv.k) ? Form::ragged_gradient : Form::gradient;
}

int element_bytes(bool on_tensor_cores) {
    return on_tensor_cores ? 2 : 4;
}

int unit_of(const rl_conv &conv, bool on_tensor_cores) {
    return load_unit(form_of(conv, on_tensor_cores), element_bytes(on_tensor_cores));
}

// The bits below a guard, enough for any coordinate along an axis of that size.
int coordinate_bits(int64_t size) {
    int bits = 0;
    while ((int64_t{1} << bits) < size)
        bits++;
    return bits;
}

// Of all fields and their guards.
int word_bits(const rl_conv &conv) {
    return coordinate_bits(width_axis(conv).padded()) + coordinate_bits(height_axis(conv).padded()) + 2 +
           (has_depth(conv) ? coordinate_bits(depth_axis(conv).padded()) + 1 : 0);
}

// How a window moves along one axis, and its taps there.
struct Slide {
    Axis axis;
    int64_t taps, origin;
};

// Describes windows over one tensor.
class Windows {
  public:
    Windows(const rl_conv &conv, const Activations &tensor)
        : planes(tensor.planes), unit(tensor.unit),
          y_unit(uint64_t{2} << coordinate_bits(std::max(width_axis(conv).padded(), planes.width))),
          z_unit(2 * y_unit << coordinate_bits(height_axis(conv).padded())),
          guards(static_cast<uint32_t>(
              y_unit / 2 + z_unit / 2 +
              (has_depth(conv) ? z_unit << coordinate_bits(depth_axis(conv).padded()) : 0))) {}

    // `deep` x `rows` x `columns` positions an image.
    Window sliding(int64_t extent, int64_t deep, int64_t rows, int64_t columns, Axis z, Axis y,
                   Axis x) const {
        Window window = {};
        window.data = planes.data;
        window.image_stride = units(planes.image_stride);
        window.group_stride = units(planes.group_stride);
        window.channel_stride = units(planes.channel_stride);
        window.next_plane = place(z.stride, 0, 0);
        window.next_row = place(0, y.stride, 0);
        window.next_column = place(0, 0, x.stride);
        window.next_tap_deep = place(z.step, 0, 0);
        window.next_tap_down = place(0, y.step, 0);
        window.next_tap_across = place(0, 0, x.step);
        window.guards = guards;
        window.limit = place(planes.depth - 1, planes.height - 1, planes.width - 1).coordinates + 2 * guards;
        window.extent = static_cast<int>(extent);
        window.planes = Divisor(deep);
        window.rows = Divisor(rows);
        window.columns = Divisor(columns);
        window.groups = Divisor(planes.groups);
        window.channels = Divisor(planes.channels / unit);
        set_taps(window, 0, Slide{}, Slide{}, Slide{});
        return window;
    }

    // Each is a Slide or an AxisPhase.
    template <class Along>
    void set_taps(Window &window, size_t phase, const Along &z, const Along &y, const Along &x) const {
        const Place origin = place(z.origin, y.origin, x.origin);
        const auto count = [](const Along &along) { return Divisor(std::max<int64_t>(along.taps, 1)); };
        window.phases[phase] = {count(y), count(x), {origin.offset, origin.coordinates + guards}};
        window.deep_taps[phase] = count(z);
    }

  private:
    const Planes &planes;
    int unit;
    uint64_t y_unit, z_unit; // the lowest bits of their fields
    uint32_t guards;

    uint32_t units(int64_t elements) const { return static_cast<uint32_t>(elements / unit); }

    Place place(int64_t z, int64_t y, int64_t x) const {
        return {units(z * planes.plane_stride + y * planes.row_stride + x * planes.column_stride),
                static_cast<uint32_t>(z * z_unit + y * y_unit + x)};
    }
};

// One launch of the tile kernel, but for its schedule.
struct Product {
    Shape shape;
    int depths[most_phases];
    Source a, b;
    Result result;
};

// fprop and dgrad: a product for each set of phases.
class SweepPlan {
  public:
    SweepPlan(const rl_call *call, bool on_tensor_cores)
        : sweep(call), planar(call->problem->conv.layout == RL_NCHW),
          input(sweep.input, on_tensor_cores, unit_of(call->problem->conv, on_tensor_cores)),
          filter(call->problem->conv, sweep, input.planes.channels, on_tensor_cores) {}

    size_t products() const { return sweep.sets.size(); }
    size_t scratch_bytes() const { return input.scratch_bytes + filter.scratch_bytes(); }
    int64_t most_units() const { return input.units(); }

    Shape shape(size_t index) const {
        const PhaseSet &set = sweep.sets[index];
        const int64_t positions = sweep.positions(set), channels = sweep.output.channels;
        return {planar ? channels : positions, planar ? positions : channels,
                sweep.most_taps() * input.planes.channels,
                sweep.output.groups * static_cast<int64_t>(set.size())};
    }

    int copy_inputs(rl_call *call) { return input.copy(call, static_cast<char *>(call->scratch)); }

    int describe(rl_call *call, size_t index, Product &product) const {
        const PhaseSet &set = sweep.sets[index];
        Window &window = (planar ? product.b : product.a).window;
        const Windows windows(call->problem->conv, input);
        const Phase &first = set.front();
        window = windows.sliding(sweep.positions(set), first.z.outputs, first.y.outputs, first.x.outputs,
                                 sweep.z, sweep.y, sweep.x);
        for (size_t i = 0; i < set.size(); i++) {
            windows.set_taps(window, i, set[i].z, set[i].y, set[i].x);
            product.depths[i] = static_cast<int>(set[i].taps() * input.planes.channels);
        }
        product.result = sweep_result(call, sweep, set, planar);
        return filter.pack(call, set, static_cast<char *>(call->scratch) + input.scratch_bytes,
                           planar ? product.a : product.b);
    }

  private:
    Sweep sweep;
    bool planar;
    Activations input;
    FilterRows filter;
};

// wgrad: the sum runs over the positions of a tensor that stands still, while the other slides. That is x,
// unless y has so few channels that it would leave most of a tile's rows empty.
class GradientPlan {
  public:
    GradientPlan(const rl_call *call, bool on_tensor_cores)
        : conv(call->problem->conv), tensors(call),
          x_slides(!on_tensor_cores || stride_product(conv) > 1 || tensors.y.channels >= 32 ||
                   tensors.y.channels >= tensors.x.channels),
          still(x_slides ? tensors.y : tensors.x, on_tensor_cores, unit_of(conv, on_tensor_cores)),
          deep(slide(depth_axis(conv))), down(slide(height_axis(conv))), across(slide(width_axis(conv))),
          sliding(x_slides ? tensors.x : tensors.y, on_tensor_cores, unit_of(conv, on_tensor_cores),
                  on_tensor_cores ? pairing() : Pairing{}) {
        const Pairing &pairs = sliding.pairing;
        if (pairs.chunks > 0)
            across = {{across.axis.stride / pairs.spacing, 2 * across.axis.step / pairs.spacing, 1, 1},
                      divide_up<int64_t>(across.taps, 2),
                      (across.origin - pairs.first) / pairs.spacing};
    }

    size_t products() const { return 1; }
    size_t scratch_bytes() const { return still.scratch_bytes + sliding.scratch_bytes; }
    int64_t most_units() const { return std::max(still.units(), sliding.units()); }

    Shape shape(size_t) const {
        return {still.stored.channels, sliding.planes.channels * deep.taps * down.taps * across.taps,
                still.planes.positions(), conv.groups};
    }

    int copy_inputs(rl_call *call) {
        char *const scratch = static_cast<char *>(call->scratch);
        return still.copy(call, scratch) != 0 ? -1 : sliding.copy(call, scratch + still.scratch_bytes);
    }

    int describe(rl_call *call, size_t, Product &product) const {
        const Planes &rows = still.planes;
        const Axis steady = {1, 0, 1, 1};
        product.a.items = {rows.data, rows.group_stride * element_bytes(still.on_tensor_cores)};
        product.a.row_bytes = rows.column_stride * element_bytes(still.on_tensor_cores);
        product.a.extent = static_cast<int>(product.shape.m);
        product.a.window =
            Windows(conv, still)
                .sliding(product.shape.m, rows.depth, rows.height, rows.width, steady, steady, steady);
        const Windows windows(conv, sliding);
        product.b.window = windows.sliding(product.shape.n, rows.depth, rows.height, rows.width, deep.axis,
                                           down.axis, across.axis);
        windows.set_taps(product.b.window, 0, deep, down, across);
        product.depths[0] = static_cast<int>(product.shape.k);
        const bool taps_first = sliding.unit == 1 && conv.layout == RL_NCHW;
        const int chunk_taps = sliding.pairing.chunks > 0 ? 2 : 1;
        product.result = filter_result(
            call, tensors.filter,
            {x_slides, taps_first, sliding.planes.channels / chunk_taps, across.taps * chunk_taps});
        return 0;
    }

  private:
    const rl_conv &conv;
    Tensors tensors;
    bool x_slides;
    Activations still;
    Slide deep, down, across;
    Activations sliding;

    Slide slide(const ConvAxis &along) const {
        const int sign = x_slides ? 1 : -1;
        return {{static_cast<int>(along.stride), sign * static_cast<int>(along.dilation), 1, 1},
                along.taps,
                -sign * along.pad};
    }

    // Rows of pairs are up to twice as long as padded rows, and their coordinates must still fit.
    Pairing pairing() const {
        const int64_t channels = (x_slides ? tensors.x : tensors.y).channels;
        const int64_t padded = height_axis(conv).padded() * width_axis(conv).padded();
        if (has_depth(conv) || conv.groups > 1 || channels > 4 || across.taps == 1 ||
            padded > (1 << 27) / conv.n)
            return {};
        const int spacing = std::gcd(across.axis.stride, 2 * across.axis.step);
        const int64_t reach = (across.taps - 1) / 2 * 2 * across.axis.step;
        return {static_cast<int>(across.origin + std::min<int64_t>(reach, 0)), spacing, across.axis.step,
                ((still.planes.width - 1) * across.axis.stride + std::abs(reach)) / spacing + 1};
    }
};

template <class Plan>
int list_plan(rl_call *call, const Plan &plan, const ImplicitKernels &kernels, bool on_tensor_cores) {
    const rl_problem &problem = *call->problem;
    const rl_conv &conv = problem.conv;
    const int operand_bytes = element_bytes(on_tensor_cores);
    if (plan.most_units() > UINT32_MAX)
        return rl_fail(call, "an input may take up to %d GB",
                       4 * operand_bytes * unit_of(conv, on_tensor_cores));
    if (word_bits(conv) > 32)
        return rl_fail(
            call, "a padded image may have up to 2^%d positions, with each side rounded up to a power of 2",
            has_depth(conv) ? 29 : 30);
    std::vector<Config> configs;
    for (const ImplicitKernel &entry : kernels) {
        if (entry.deep != has_depth(conv))
            continue;
        configs.push_back(entry.config);
        configs.back().register_blocks =
            std::visit([&](auto kernel) { return ptx::blocks_per_sm(call, kernel, entry.config.threads, 0); },
                       entry.kernel);
    }
    Demand demand = {plan.shape(0),         conv.split,           operand_bytes,
                     bytes_of(problem.out), plan.scratch_bytes(), 8};
    for (size_t index = 1; index < plan.products(); index++)
        demand.later_shapes.push_back(plan.shape(index));
    return offer_candidates(call, demand, configs);
}

// A split is chosen for the first product. A later one may have fewer tiles to share out.
Split fit_split(Split split, int64_t tiles) {
    if (split.stream_tiles > tiles) {
        split.stream_tiles = static_cast<int>(tiles);
        split.stream_blocks = static_cast<int>(std::min<int64_t>(split.stream_blocks, tiles * split.count));
    }
    return split;
}

template <class Plan, class Parameters>
int add_launches(rl_call *call, Plan plan, const Config &config, ptx::Kernel<Parameters> kernel) {
    const Choice choice = choice_of(*call->candidate);
    if (plan.copy_inputs(call) != 0)
        return -1;
    for (size_t index = 0; index < plan.products(); index++) {
        Product product = {};
        product.shape = plan.shape(index);
        if (plan.describe(call, index, product) != 0)
            return -1;
        Parameters parameters = {};
        static_cast<Schedule &>(parameters.schedule) = make_schedule(
            product.shape, config.tile, fit_split(choice.split, count_tiles(product.shape, config.tile)),
            static_cast<char *>(call->scratch) + plan.scratch_bytes());
        parameters.schedule.groups = Divisor(call->problem->conv.groups);
        std::copy_n(product.depths, most_phases, parameters.schedule.depths);
        parameters.a = product.a;
        parameters.b = product.b;
        product.result.describe(parameters.output);
        const bool follows_copy = plan.scratch_bytes() > 0 && parameters.schedule.turn_bytes() == 0;
        reset_turns(call, parameters.schedule);
        if (plan_tiles(call, kernel, config, parameters, follows_copy) != 0)
            return -1;
    }
    return 0;
}

} // namespace

int Implicit::list(rl_call *call) const {
    const rl_problem &problem = *call->problem;
    const ImplicitKernels kernels = table(problem, form_of(problem.conv, on_tensor_cores));
    return problem.conv.pass == RL_WGRAD
               ? list_plan(call, GradientPlan(call, on_tensor_cores), kernels, on_tensor_cores)
               : list_plan(call, SweepPlan(call, on_tensor_cores), kernels, on_tensor_cores);
}

int Implicit::plan(rl_call *call) const {
    const rl_problem &problem = *call->problem;
    const ImplicitKernels kernels = table(problem, form_of(problem.conv, on_tensor_cores));
    const ImplicitKernel &chosen = kernels[static_cast<size_t>(choice_of(*call->candidate).config_id)];
    const auto add = [&](auto kernel) {
        return problem.conv.pass == RL_WGRAD
                   ? add_launches(call, GradientPlan(call, on_tensor_cores), chosen.config, kernel)
                   : add_launches(call, SweepPlan(call, on_tensor_cores), chosen.config, kernel);
    };
    return std::visit(add, chosen.kernel);
}

} // namespace rl::warp::conv
