#include "sm90/conv/halo.cuh"

#include "core/channels_last.cuh"
#include "core/conv_axes.cuh"
#include "core/launches.cuh"
#include "sm90/conv/halo_kernel.cuh"
#include "sm90/conv/stored_shape.cuh"

#include <algorithm>
#include <cmath>

namespace rl::sm90 {

namespace {

constexpr int64_t longest_span = 64; // keeps boxes within the limits of TMA
constexpr char halo_prefix[] = "halo_";

// In SM cycles at the highest clock, on the scale of GEMM's cost model. From cold runs on an H200.
constexpr double launch_cycles = 14700, ending_cycles = 600;
constexpr double tensor_slowdown = 1.13, converting_slowdown = 1.27; // the clock drops under load
constexpr double cycles_a_piece_byte = 0.45;                         // to convert a whole halo
constexpr double split_sector_cycles = 6000; // to store a patch of fp32 whose boxes end inside sectors
constexpr double memory_efficiency = 0.85;

struct HaloKernel {
    int width;
    ptx::Kernel<HaloParameters> kernel;
};

const HaloKernel halo_kernels[] = {
    {32, sm90_halo<32>},
#ifndef RL_ONE_CONFIG
    {28, sm90_halo<28>},
    {24, sm90_halo<24>},
#endif
};

// It travels in rl_candidate::data.
struct HaloChoice {
    size_t kernel;
    int sides;
    bool converts; // the kernel reads NCHW input itself, and not a copy with the channels last
};

struct Images {
    int64_t channels, depth, height, width;

    int64_t elements() const { return channels * depth * height * width; }
};

// The same tensor with two of its dimensions exchanged.
ptx::TensorShape with_y_before_x(ptx::TensorShape shape) {
    std::swap(shape.sizes[1], shape.sizes[2]);
    std::swap(shape.strides[1], shape.strides[2]);
    return shape;
}

class HaloPlan {
  public:
    HaloPlan(rl_call *call, const HaloChoice &choice)
        : call(call), problem(*call->problem), conv(problem.conv), choice(choice),
          kernel(halo_kernels[choice.kernel]), operands(problem), is_dgrad(conv.pass == RL_DGRAD),
          planar(conv.layout == RL_NCHW), input{conv.c, conv.d, conv.h, conv.w}, result{conv.k, conv.z,
                                                                                        conv.p, conv.q},
          span_x((conv.s - 1) * conv.dilation_w), span_y((conv.r - 1) * conv.dilation_h) {
        if (is_dgrad)
            std::swap(input, result);
        if (converts)
            operands.a.outer = 0;
    }

    bool applies() const {
        const rl_epilogue &epilogue = conv.epilogue;
        const bool has_simple_epilogue =
            is_floor(epilogue.act) && (epilogue.beta == 0 || epilogue.bias == RL_BIAS_VECTOR);
        const bool has_whole_rows =
            planar ? takes_planes(kernel.width) && result.width * bytes_of(problem.out) % 16 == 0
                   : result.channels % 8 == 0 && problem.out != RL_F32;
        if (converts && !(planar && input.width * bytes_of(problem.type) % 16 == 0))
            return false;
        if (sides == 2 && (result.channels > halo_channels / 2 || result.width <= kernel.width))
            return false;
        return conv.pass != RL_WGRAD && stride_product(conv) == 1 && may_stay_whole(conv.split) &&
               has_simple_epilogue && has_whole_rows &&
               std::max({span_x, span_y, depth_axis(conv).span(), conv.pad_w, conv.pad_h, conv.pad_d}) <=
                   longest_span &&
               std::max({input.channels, input.height, input.width, result.channels,
                         conv.n * image_step(input, converts), conv.n * image_step(result, planar)}) <=
                   INT32_MAX / 2 &&
               patches() <= INT32_MAX / 2 && fits();
    }

    ConvOption option() const {
        const HaloShape shape = make_shape();
        rl_candidate candidate = {};
        snprintf(candidate.name, sizeof candidate.name, "%s%dx%dx%d%s", halo_prefix, halo_channels / sides,
                 patch_height, width, converts ? "_nchw" : "");
        snprintf(candidate.notes, sizeof candidate.notes, "%d blocks, %d stages", shape.blocks,
                 shape.filters.stages);
        candidate.instruction = RL_INSTRUCTION_WGMMA;
        candidate.scratch_bytes = operands.scratch_bytes();
        candidate.tile_m = halo_channels / sides;
        candidate.tile_n = patch_height * width;
        candidate.tile_k = step_k;
        memcpy(candidate.data, &choice, sizeof choice);
        return {candidate, predict_seconds(shape)};
    }

    int plan_launch() const {
        const void *input_data = nullptr, *filter_data = nullptr;
        HaloParameters parameters = {};
        parameters.shape = make_shape();
        parameters.form = form_of(arithmetic_of(problem), is_dgrad, false);
        if (operands.copy(call, call->scratch, input_data, filter_data) != 0 ||
            make_filter(filter_data, parameters.filter) != 0 ||
            make_input(input_data, parameters.input) != 0 || make_output(parameters.output) != 0)
            return -1;
        const ptx::Launch launch = {call->candidate->name,
                                    {parameters.shape.blocks},
                                    halo_threads,
                                    shared_bytes(parameters.shape),
                                    {},
                                    operands.scratch_bytes() > 0};
        return add_launch(call, kernel.kernel, launch, parameters);
    }

  private:
    rl_call *call;
    const rl_problem &problem;
    const rl_conv &conv;
    const HaloChoice choice;
    const HaloKernel &kernel;
    ChannelsLast operands;
    const bool is_dgrad, planar;
    const bool converts = choice.converts;
    const int sides = choice.sides, width = sides * kernel.width; // of the patches of a block
    Images input, result;
    const int64_t span_x, span_y;

    int64_t channel_tiles() const { return divide_up<int64_t>(result.channels, halo_channels); }
    int64_t across() const { return divide_up<int64_t>(result.width, width); }
    int64_t down() const { return divide_up<int64_t>(result.height, patch_height); }
    int64_t patches() const { return conv.n * result.depth * down() * across() * channel_tiles(); }
    // Under NCHW the channels lie between an image's planes and the next one's.
    static int64_t image_step(const Images &images, bool as_planes) {
        return as_planes && images.depth > 1 ? images.channels * images.depth : images.depth;
    }

    PlaneIndex plane_index(const Images &images, bool as_planes) const {
        return {static_cast<int>(images.depth), static_cast<int>(image_step(images, as_planes))};
    }

    int corner_x() const { return static_cast<int>(is_dgrad ? conv.pad_w - span_x : -conv.pad_w); }
    int chunk_elements() const { return static_cast<int>(16 / bytes_of(problem.type)); }
    int skipped() const { return corner_x() & (chunk_elements() - 1); }

    // An odd number of chunks spreads a column over the banks.
    int piece_width() const {
        return (divide_up(skipped() + width + static_cast<int>(span_x), chunk_elements()) | 1) *
               chunk_elements();
    }

    int halo_bytes() const {
        return static_cast<int>((width + span_x) * (patch_height + span_y) * row_bytes);
    }

    int piece_bytes() const {
        return static_cast<int>(piece_width() * (patch_height + span_y) * piece_channels *
                                bytes_of(problem.type));
    }

    static size_t shared_bytes(const HaloShape &shape) { return shape.slots(0, converter_warps); }

    bool fits() const {
        const HaloShape shape = make_shape();
        return shape.filters.stages >= 3 &&
               ptx::blocks_per_sm(call, kernel.kernel, halo_threads, shared_bytes(shape)) > 0;
    }

    // What two halos and the pieces leave goes to the filter.
    void share_memory(HaloShape &shape) const {
        shape.halos.stages = 2;
        shape.halos.stage_bytes = round_up(halo_bytes(), 1024);
        shape.filters.stage_bytes = 2 * slab_bytes / sides;
        shape.halos.sharers = shape.filters.sharers = 1;
        const int left = static_cast<int>(call->device->shared_bytes_per_block) - halo_stages_offset -
                         HaloShape::bytes_of(shape.halos);
        if (converts) {
            const int for_filter = (shape.taps == 1 ? 3 : 4) * shape.filters.stage_bytes;
            shape.piece_bytes = piece_bytes();
            shape.warp_slots =
                std::clamp((left - for_filter) / (converter_warps * shape.piece_bytes), 1, most_warp_slots);
        }
        shape.filters.stages = std::min((left - converter_warps * shape.warp_slots * shape.piece_bytes) /
                                            shape.filters.stage_bytes,
                                        max_stages);
    }

    HaloShape make_shape() const {
        HaloShape shape = {};
        shape.patches = static_cast<int>(patches());
        shape.sides = sides;
        shape.blocks = std::min(shape.patches, call->device->sm_count);
        shape.channel_tiles = Divisor(channel_tiles());
        shape.across = Divisor(across());
        shape.down = Divisor(down());
        shape.deep = Divisor(result.depth);
        shape.filter_depth = static_cast<int>(conv.t);
        shape.corner_z = static_cast<int>(is_dgrad ? conv.pad_d : -conv.pad_d);
        shape.plane_step = static_cast<int>(is_dgrad ? -conv.dilation_d : conv.dilation_d);
        shape.input_planes = plane_index(input, converts);
        shape.result_planes = plane_index(result, planar);
        shape.chunks = static_cast<int>(divide_up<int64_t>(input.channels, step_k));
        shape.taps = static_cast<int>(conv.r * conv.s);
        shape.filter_width = static_cast<int>(conv.s);
        shape.corner_x = corner_x();
        shape.corner_y = static_cast<int>(is_dgrad ? conv.pad_h - span_y : -conv.pad_h);
        shape.width = static_cast<int>(width + span_x);
        shape.height = static_cast<int>(patch_height + span_y);
        const int direction = is_dgrad ? -1 : 1; // dgrad flips the filter
        shape.first_offset = static_cast<int>(is_dgrad ? span_x * shape.height + span_y : 0);
        shape.offset_step = static_cast<int>(direction * conv.dilation_w * shape.height);
        shape.offset_wrap = static_cast<int>(direction * (conv.dilation_h - span_x * shape.height));
        share_memory(shape);
        return shape;
    }

    double predict_seconds(const HaloShape &shape) const {
        const rl_device &device = *call->device;
        const double multiplying =
            32.0 * kernel.width * shape.taps * (converts ? converting_slowdown : tensor_slowdown);
        const double converting = converts ? cycles_a_piece_byte * piece_bytes() : 0;
        const bool splits_sectors = problem.out == RL_F32 && kernel.width % 16 != 0;
        const double patch_cycles = shape.filter_depth * shape.chunks * std::max(multiplying, converting) +
                                    (splits_sectors ? split_sector_cycles : ending_cycles);
        const double busy = divide_up(shape.patches, shape.blocks) * patch_cycles / device.clock_hz;
        const double moving = static_cast<double>(conv.n) *
                              static_cast<double>(input.elements() * bytes_of(problem.type) +
                                                  result.elements() * bytes_of(problem.out)) /
                              device.memory_bytes_per_second;
        return launch_cycles / device.clock_hz + std::max(busy, moving / memory_efficiency) +
               operands.seconds(device);
    }

    int make_filter(const void *data, HaloFilter &filter) const {
        ptx::TensorShape shape =
            stored_shape(data, 2, {round_up<int64_t>(conv.c, 8), filter_positions(conv), conv.k, 1});
        set_box(shape, 64, 1, 64);
        filter.transposed = is_dgrad;
        return ptx::encode_tensor_map(call, &filter.map, shape);
    }

    ptx::TensorShape images_shape(const void *data, const Images &images, rl_type type,
                                  bool as_planes) const {
        if (!as_planes)
            return with_y_before_x(stored_shape(
                data, 2,
                {round_up<int64_t>(images.channels, 8), images.width, images.height, conv.n * images.depth}));
        ptx::TensorShape shape =
            stored_shape(data, bytes_of(type), {images.width, images.height, images.channels, conv.n});
        if (images.depth > 1) {
            shape.sizes[3] = (conv.n - 1) * image_step(images, true) + images.depth;
            shape.strides[3] = shape.strides[2];
            shape.strides[2] *= images.depth;
        }
        return shape;
    }

    int make_input(const void *data, HaloInput &loader) const {
        ptx::TensorShape shape = images_shape(data, input, problem.type, converts);
        if (converts) {
            set_box(shape, piece_width(), patch_height + span_y, piece_channels);
            shape.swizzle = ptx::Swizzle::none;
            loader.source = problem.type == RL_F32 ? HaloSource::float_planes : HaloSource::planes;
        } else {
            set_box(shape, 64, patch_height + span_y, width + span_x);
        }
        loader.plane_bytes = piece_bytes() / piece_channels;
        loader.rows = Divisor(patch_height + span_y);
        loader.units = loader.rows.value * divide_up(skipped() % 4 + width + static_cast<int>(span_x), 4);
        loader.piece_width = piece_width();
        loader.skipped = skipped();
        return ptx::encode_tensor_map(call, &loader.map, shape);
    }

    int make_output(HaloOutput &output) const {
        const rl_epilogue &epilogue = conv.epilogue;
        output.vector = epilogue.beta != 0 ? static_cast<const char *>(call->c.data) : nullptr;
        output.channels = static_cast<int>(result.channels);
        output.epilogue = epilogue;
        output.floor = floor_of(epilogue.act);
        output.type = problem.out;
        output.planar = planar;
        output.is_plain = changes_nothing(epilogue);
        ptx::TensorShape shape = images_shape(call->d.data, result, problem.out, planar);
        if (planar) {
            set_box(shape, 2 * kernel.width / bytes_of(problem.out), patch_height, 8);
            shape.swizzle = kernel.width == 32 ? ptx::Swizzle::bytes64 : ptx::Swizzle::none;
        } else {
            set_box(shape, 64, patch_height, kernel.width / 2);
        }
        return ptx::encode_tensor_map(call, &output.map, shape);
    }
};

} // namespace

ConvOptions halo_options(rl_call *call) {
    ConvOptions options;
    for (size_t kernel = 0; kernel < std::size(halo_kernels); kernel++)
        for (const int sides : {1, 2})
            for (const bool converts : {false, true})
                if (const HaloPlan plan(call, {kernel, sides, converts}); plan.applies())
                    options.push_back(plan.option());
    return options;
}

bool is_halo(const rl_candidate &candidate) {
    return strncmp(candidate.name, halo_prefix, sizeof halo_prefix - 1) == 0;
}

int plan_halo(rl_call *call) {
    HaloChoice choice;
    memcpy(&choice, call->candidate->data, sizeof choice);
    return HaloPlan(call, choice).plan_launch();
}

} // namespace rl::sm90
