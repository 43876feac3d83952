#include "sm90/conv/implicit.cuh"

#include "core/channels_last.cuh"
#include "sm90/conv/kernel.cuh"
#include "sm90/conv/stored_shape.cuh"
#include "sm90/plan/cost_model.cuh"
#include "sm90/plan/search.cuh"

#include <algorithm>

namespace rl::sm90 {

namespace {

constexpr int64_t most_pixels = INT32_MAX - 4096;

// Tuning times every candidate, so the unlikely ones are left out.
constexpr size_t most_candidates = 32;
constexpr int most_candidates_a_tile = 10;

std::vector<ConvTile> conv_tiles(bool deep) {
    std::vector<ConvTile> tiles = large_conv_tiles(deep);
    for (const ConvTile &tile : small_conv_tiles(deep))
        tiles.push_back(tile);
    return tiles;
}

class ImplicitGemm {
  public:
    explicit ImplicitGemm(rl_call *call)
        : call(call), problem(*call->problem), conv(problem.conv), operands(problem),
          is_dgrad(conv.pass == RL_DGRAD), is_wgrad(conv.pass == RL_WGRAD), planar(conv.layout == RL_NCHW),
          channels(is_dgrad ? conv.c : conv.k) {}

    ConvOptions options() {
        if (set_up() != 0)
            return {};
        const Demand demand = make_demand();
        std::vector<Option> found = find_options(call, demand);
        if (demand.product.batch > 1 && window.has_phases)
            predict_phases(demand.product, found);
        ConvOptions kept;
        for (const Option &option :
             shortlist(*call, demand, found, {most_candidates, most_candidates_a_tile}))
            kept.push_back(
                {describe(demand, option.choice), option.seconds + operands.seconds(*call->device)});
        return kept;
    }

    int plan_launch() {
        const void *a = nullptr, *b = nullptr;
        if (set_up() != 0 || operands.copy(call, call->scratch, a, b) != 0)
            return -1;
        const Plan plan = {product(), choice_of(*call->candidate)};
        ConvParameters parameters = {};
        parameters.schedule = plan.schedule();
        parameters.window = window;
        parameters.ring = plan.ring();
        parameters.form =
            form_of(arithmetic_of(problem), plan.product.a_transposed, plan.product.b_transposed);
        parameters.exchange = plan.exchange(static_cast<char *>(call->scratch) + operands.scratch_bytes());
        const Operand first = is_wgrad ? Operand::summed_dy : Operand::pixels;
        const Operand second = is_wgrad ? Operand::summed_taps : Operand::filter;
        if (make_loader(plan, Side::a, swapped ? second : first, swapped ? b : a, parameters.loaders[0]) !=
                0 ||
            make_loader(plan, Side::b, swapped ? first : second, swapped ? a : b, parameters.loaders[1]) !=
                0 ||
            make_output(plan.product, parameters.output) != 0)
            return -1;
        const ConvTile tile = conv_tiles(window.has_depth)[static_cast<size_t>(plan.choice.tile_index)];
        return add_launches(call, plan, tile.kernel, parameters, operands.scratch_bytes() > 0);
    }

  private:
    rl_call *call;
    const rl_problem &problem;
    const rl_conv &conv;
    const ChannelsLast operands;
    const bool is_dgrad, is_wgrad, planar;
    const int64_t channels; // of the result; its rows in wgrad
    Window window = {};
    ptx::PixelWalk walk = {};
    int64_t plane = 0; // positions of the window in an image
    bool swapped = false;

    int set_up() {
        if (conv.n * std::max(x_positions(conv), y_positions(conv)) > most_pixels)
            return rl_fail(call, "takes up to %lld pixels in all", static_cast<long long>(most_pixels));
        if (make_window(call, window, walk) != 0)
            return -1;
        plane = int64_t{window.x.positions.value} * window.y.positions.value * window.z.positions.value;
        // Swapped tiles end with their image, which wastes too much of small ones.
        swapped = planar && !is_wgrad && !window.has_phases && (conv.n == 1 || plane >= 192);
        return 0;
    }

    Demand make_demand() const {
        const std::vector<ConvTile> tiles = conv_tiles(window.has_depth);
        Demand demand = {};
        demand.product = product();
        demand.split = conv.split;
        if (window.has_phases && may_stay_whole(conv.split))
            demand.split.count = 1; // slices are cut for the longest phase, and would be idle in the others
        for (const ConvTile &tile : tiles) {
            demand.tiles.push_back(tile.shape);
            demand.tiles.back().reductions = ~bit_of(Reduction::cluster);
        }
        demand.own_scratch_bytes = operands.scratch_bytes();
        demand.multicasts = true;
        demand.largest_team = 4;
        demand.resident_clusters = [call = call, tiles](int index, const ptx::Launch &launch) {
            return ptx::resident_clusters(call, tiles[static_cast<size_t>(index)].kernel, launch);
        };
        return demand;
    }

    // Phases differ in length. They take as long as if all were average, or as the longest alone.
    void predict_phases(const Product &product, std::vector<Option> &options) const {
        Product average = product, longest = product;
        average.k = divide_up(filter_positions(conv) * window.chunks.value * step_k, product.batch);
        longest.batch = 1;
        for (Option &option : options)
            option.seconds = std::max(predict_seconds(*call->device, {average, option.choice}),
                                      predict_seconds(*call->device, {longest, option.choice}));
        std::stable_sort(options.begin(), options.end(),
                         [](const Option &a, const Option &b) { return a.seconds < b.seconds; });
    }

    // Whether dx is zero but for one position in each whole cell of the stride, as with a 1 x 1 filter.
    bool clears_gaps() const {
        const bool has_whole_runs = !planar && problem.out != RL_F32 && conv.c % 8 == 0 &&
                                    conv.n * conv.h * conv.w * conv.c / 8 <= INT32_MAX;
        return window.has_phases && !window.has_depth &&
               window.x.phases[1].taps + window.y.phases[1].taps == 0 && conv.h % conv.stride_h == 0 &&
               conv.w % conv.stride_w == 0 && conv.epilogue.beta == 0 && has_whole_runs &&
               may_stay_whole(conv.split);
    }

    Product product() const {
        const int result_bytes = static_cast<int>(rl_type_bytes(problem.out));
        const int64_t tapped = int64_t{window.x.phases[0].taps} * window.y.phases[0].taps *
                               window.z.phases[0].taps * window.chunks.value * step_k;
        if (is_wgrad)
            return {conv.k, tapped, conv.n * plane, 1, true, true, result_bytes};
        if (swapped)
            return {channels, plane, tapped, conv.n, is_dgrad, false, result_bytes};
        const int64_t phases = window.has_phases && !clears_gaps() ? stride_product(conv) : 1;
        return {conv.n * plane, channels, tapped, phases, false, is_dgrad, result_bytes};
    }

    int make_loader(const Plan &plan, Side side, Operand operand, const void *data,
                    ConvLoader &loader) const {
        const BoxLoader box = plan.loader_shape(side);
        loader.operand = operand;
        loader.filter_width = Divisor(conv.s);
        loader.filter_height = Divisor(conv.r);
        loader.batch_pixels = swapped ? static_cast<int>(plane) : 0;
        loader.slabs = box.slabs;
        loader.part_rows = box.part_rows;
        loader.bytes = box.bytes;
        loader.ranks = box.ranks;
        const int64_t c = round_up<int64_t>(conv.c, 8), k = round_up<int64_t>(conv.k, 8);
        if (operand == Operand::filter || operand == Operand::summed_dy) {
            ptx::TensorShape shape = operand == Operand::filter
                                         ? stored_shape(data, 2, {c, filter_positions(conv), conv.k, 1})
                                         : stored_shape(data, 2, {k, 1, conv.n * plane, 1});
            set_box(shape, 64, 1, box.part_rows);
            return ptx::encode_tensor_map(call, &loader.map, shape);
        }
        const int64_t gathered = is_dgrad ? k : c, width = is_dgrad ? conv.q : conv.w,
                      height = is_dgrad ? conv.p : conv.h;
        ptx::TensorShape shape =
            window.has_depth
                ? stored_shape(data, 2, {gathered, width, height, is_dgrad ? conv.z : conv.d, conv.n})
                : stored_shape(data, 2, {gathered, width, height, conv.n});
        set_box(shape, 64, box.part_rows, 1);
        return ptx::encode_im2col_map(call, &loader.map, shape, walk);
    }

    void place_pixels(ConvOutput &output) const {
        output.rows_are_pixels = true;
        output.depth = static_cast<int>(is_dgrad ? conv.d : conv.z);
        output.height = static_cast<int>(is_dgrad ? conv.h : conv.p);
        output.width = static_cast<int>(is_dgrad ? conv.w : conv.q);
        output.stride_d = static_cast<int>(is_dgrad ? conv.stride_d : 1);
        output.stride_h = static_cast<int>(is_dgrad ? conv.stride_h : 1);
        output.stride_w = static_cast<int>(is_dgrad ? conv.stride_w : 1);
        const int64_t result_plane = is_dgrad ? x_positions(conv) : y_positions(conv);
        output.image_stride = channels * result_plane;
        output.row_stride = planar ? 1 : channels;
        output.column_stride = planar ? result_plane : 1;
    }

    void place_taps(ConvOutput &output) const {
        const int64_t taps = filter_positions(conv);
        output.row_stride = taps * conv.c;
        output.group_columns = Divisor(int64_t{window.chunks.value} * step_k);
        output.used_columns = static_cast<int>(conv.c);
        output.group_stride = planar ? 1 : conv.c;
        output.column_stride = planar ? taps : 1;
    }

    void place_result(const Product &product, ConvOutput &output) const {
        output.m = static_cast<int>(product.m);
        output.columns = output.used_columns = static_cast<int>(product.n);
        output.group_columns = Divisor(product.n);
        if (is_wgrad) {
            place_taps(output);
        } else if (swapped) {
            output.batch_stride = channels * plane;
            output.row_stride = plane;
            output.column_stride = 1;
        } else {
            place_pixels(output);
        }
        output.quads_aligned = output.column_stride == 1 && output.used_columns % 4 == 0;
    }

    StoreRoute choose_route(const ConvOutput &output) const {
        const rl_epilogue &epilogue = conv.epilogue;
        const int columns = output.used_columns;
        if (output.column_stride != 1 || !is_floor(epilogue.act))
            return StoreRoute::general;
        if (problem.out == RL_F32) {
            const bool is_simple = (epilogue.beta == 0 || output.adds_to_rows) && epilogue.act == RL_ACT_NONE;
            return is_simple && columns % 2 == 0 ? StoreRoute::floats : StoreRoute::general;
        }
        if (columns % 8 != 0)
            return StoreRoute::general;
        if (!window.has_phases && columns == output.group_columns.value)
            return StoreRoute::boxes;
        return call->d.item_bytes / 16 <= INT32_MAX ? StoreRoute::runs : StoreRoute::general;
    }

    int make_output(const Product &product, ConvOutput &output) const {
        const rl_epilogue &epilogue = conv.epilogue;
        place_result(product, output);
        output.c = static_cast<const char *>(call->c.data);
        output.d = static_cast<char *>(call->d.data);
        output.epilogue = epilogue;
        output.type = problem.out;
        output.window = window;
        output.adds_to_rows =
            epilogue.beta != 0 && epilogue.bias == RL_BIAS_VECTOR && !output.rows_are_pixels;
        output.clears_gaps = clears_gaps();
        output.route = choose_route(output);
        output.is_plain = output.route <= StoreRoute::runs && !scales_or_adds(epilogue);
        if (output.route != StoreRoute::boxes)
            return 0;
        ptx::TensorShape shape = stored_shape(output.d, 2, {product.n, product.m, product.batch, 1});
        set_box(shape, 64, 16, 1);
        return ptx::encode_tensor_map(call, &output.map, shape);
    }
};

} // namespace

ConvOptions implicit_options(rl_call *call) {
    return ImplicitGemm(call).options();
}

int plan_implicit(rl_call *call) {
    return ImplicitGemm(call).plan_launch();
}

} // namespace rl::sm90
