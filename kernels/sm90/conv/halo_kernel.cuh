// The halo kernel: fprop and dgrad without a stride, for large images. See halo_shape.cuh.
#pragma once

#include "sm90/conv/halo_loader.cuh"
#include "sm90/conv/halo_store.cuh"
#include "sm90/pipeline/block.cuh"
#include "sm90/pipeline/mainloop.cuh"

namespace rl::sm90 {

struct HaloParameters {
    HaloShape shape;
    int form;
    HaloFilter filter;
    HaloInput input;
    HaloOutput output;
};

constexpr unsigned halo_forms = 0x55; // the pixels are never transposed

template <int Width>
class HaloConsumer {
  public:
    PTX_DEVICE HaloConsumer(const HaloParameters &p, uint32_t shared, int warp)
        : shape(p.shape), form(p.form), warp(warp),
          filter_offset(shape.sides == 1 ? warp / 4 * slab_bytes : 0),
          first_offset(shape.first_offset + (shape.sides == 1 ? 0 : warp / 4 * Width * shape.height)),
          filters(shape.filter_ring(shared)), halos(shape.halo_ring(shared)), store(p.output, shared, warp) {}

    PTX_DEVICE void run() {
        for (int index = ptx::block_index().x; index < shape.patches; index += shape.blocks) {
            float sums[1][4 * Width];
            clear(sums);
            multiply(sums);
            store.store_held_boxes();
            store.take(sums[0], own_part(shape.patch<Width>(index)));
        }
        store.end();
    }

  private:
    // Its `image` is the result's coordinate, for the plane too.
    PTX_DEVICE Patch own_part(Patch patch) const {
        patch.channel += 16 * (shape.sides == 1 ? warp : warp % 4);
        patch.x += shape.sides == 1 ? 0 : warp / 4 * Width;
        patch.image = patch.image * shape.result_planes.image_step + patch.plane;
        return patch;
    }

    // Unlike in a stage of GEMM, groups of 8 rows of B lie a column of the halo apart.
    template <int Form>
    PTX_DEVICE void multiply_tap(float *sums, int offset) const {
        using Traits = FormTraits<Form>;
        constexpr int filter_advance = (Traits::a_transposed ? 16 * row_bytes : 32) / 16;
        const uint64_t filter =
            ptx::matrix_descriptor(filters.address() + filter_offset, slab_bytes, 8 * row_bytes);
        const uint64_t pixels = ptx::matrix_descriptor(halos.address() + offset * row_bytes, slab_bytes,
                                                       shape.height * row_bytes);
        ptx::wgmma_fence();
        PTX_UNROLL
        for (int k = 0; k < step_k / 16; k++)
            ptx::wgmma<8 * Width, Traits::operands, Traits::a_transposed, false>(
                sums, filter + k * filter_advance, pixels + 2 * k, true);
        ptx::wgmma_commit();
    }

    // As in GEMM's mainloop, one group of wgmmas stays in flight while the stage before it is released.
    PTX_DEVICE void multiply(float (&sums)[1][4 * Width]) {
        int last_filter = -1, last_halo = -1;
        int chunks_left = shape.filter_depth * shape.chunks, tap = 0, across = 0, offset = first_offset;
        PTX_NO_UNROLL
        do {
            if (tap == 0)
                halos.wait_until_full();
            filters.wait_until_full();
            with_form<halo_forms>(form,
                                  [&](auto known) { multiply_tap<decltype(known)::value>(sums[0], offset); });
            ptx::wgmma_wait<1>();
            if (last_filter >= 0)
                filters.release(last_filter);
            if (tap == 0 && last_halo >= 0)
                halos.release(last_halo);
            last_filter = filters.stage();
            filters.advance();
            across = across + 1 == shape.filter_width ? 0 : across + 1;
            offset += across == 0 ? shape.offset_wrap : shape.offset_step;
            if (++tap == shape.taps) {
                last_halo = halos.stage();
                halos.advance();
                tap = 0;
                offset = first_offset;
                chunks_left--;
            }
            store.store_a_held_box();
        } while (chunks_left > 0);
        ptx::wgmma_wait<0>();
        ptx::pin_registers(sums[0]);
        filters.release(last_filter);
        halos.release(last_halo);
    }

    const HaloShape &shape;
    int form, warp, filter_offset, first_offset;
    Ring filters, halos;
    HaloStore<Width> store;
};

// For run_block.
template <int Width>
struct HaloBlock : LoneBlock {
    static constexpr int consumer_warps = halo_consumer_warps, producer_registers = 72;

    const HaloParameters &p;
    uint32_t shared;
    int warp;

    PTX_DEVICE HaloBlock(const HaloParameters &p, uint32_t shared, int warp)
        : p(p), shared(shared), warp(warp) {}

    PTX_DEVICE void set_up(int) const {
        constexpr int warps = halo_threads / 32;
        if (!ptx::elect_one())
            return;
        if (warp < 3)
            ptx::prefetch_tensor_map(warp == 0 ? &p.input.map : warp == 1 ? &p.filter.map : &p.output.map);
        const int writers = p.input.source == HaloSource::channels_last ? 1 : converter_warps;
        static_assert(warps == converter_warps * most_warp_slots, "each warp sets up one slot");
        ptx::barrier_init(HaloShape::slot_barriers(shared, 0) + 8 * warp, 1);
        p.shape.filter_ring(shared).initialise(warp, warps, 1, consumer_warps);
        p.shape.halo_ring(shared).initialise(warp, warps, writers, consumer_warps);
    }

    template <class Start>
    PTX_DEVICE void produce(int producer, Start start) const {
        start();
        const HaloShape &shape = p.shape;
        if (producer == converter_warps) {
            if (ptx::elect_one())
                p.filter.run<Width>(shape, shape.filter_ring(shared));
        } else if (takes_planes(Width) && p.input.source == HaloSource::planes) {
            Converter<Width, uint16_t>(shape, p.input, shared, producer).run(shape.halo_ring(shared));
        } else if (takes_planes(Width) && p.input.source == HaloSource::float_planes) {
            Converter<Width, float>(shape, p.input, shared, producer).run(shape.halo_ring(shared));
        } else if (producer == 0 && ptx::elect_one()) {
            p.input.fetch_halos<Width>(shape, shape.halo_ring(shared));
        }
    }

    PTX_DEVICE void consume() const { HaloConsumer<Width>(p, shared, warp).run(); }
};

template <int Width>
PTX_KERNEL(halo_threads, 1)
void sm90_halo(PTX_PARAMETERS(HaloParameters) p) {
    run_block<HaloBlock<Width>>(p);
}

} // namespace rl::sm90
