// A warpgroup multiplies its record of each stage by the tile's rows of A. Every instruction spent on a
// weight adds to the tensor cores' time, so there are two loops. One scales the weights, and serves any group
// size. The other scales each record's sums, which is cheaper if the rows are few and a record has one
// period.
#pragma once

#include "core/element.cuh"
#include "int4_weights/records.cuh"
#include "ptx/wgmma_narrow.cuh"
#include "sm90/pipeline/ring.cuh"

namespace rl::sm90 {

// A record is eight fragments of 16 of k. They are dequantised a few at a time, each batch into registers of
// its own, while the batch before is multiplied.
constexpr int batch_fragments = 2, record_batches = 8 / batch_fragments;

// Where a warpgroup's operands lie in the first stage.
struct Int4Operands {
    uint64_t box; // a descriptor
    uint32_t record;
    int4_weights::LanePlace place;
};

// Of the `index`th 16 of a record's k.
template <rl_type Type, int Rows>
PTX_DEVICE void multiply_fragment(float *sums, const uint32_t *weights, uint64_t box, int index, bool add) {
    const uint64_t descriptor = box + (index / 4 * Rows * row_bytes + index % 4 * 32) / 16;
    if constexpr (Rows == 8)
        ptx::narrow_wgmma<Type>(sums, weights, descriptor, add);
    else
        ptx::wgmma_from_registers<Rows, Type, false>(sums, weights, descriptor, add);
}

template <rl_type Type, int Rows>
struct ScalingWeights {
    static constexpr int rows = Rows;
    static constexpr bool scales_sums = false;

    // The last stage is never released, since no load waits for it.
    PTX_DEVICE static void run(float (&sums)[Rows / 2], const int4_weights::Records &records,
                               const Int4Operands &first, Ring &ring, int stages) {
        int4_weights::Fragments<Type> halves[2];
        uint32_t weights[record_batches][4 * batch_fragments];
        int previous = -1;
        ptx::pin_registers(sums);
        PTX_NO_UNROLL
        for (; stages > 0; stages--) {
            const uint32_t units = ring.stage() * ring.stage_units();
            ring.wait_until_full();
            PTX_UNROLL
            for (int half = 0; half < 2; half++)
                halves[half].load(records, first.record + 16 * units, first.place, half);
            PTX_UNROLL
            for (int batch = 0; batch < record_batches; batch++) {
                PTX_UNROLL
                for (int i = 0, index = batch_fragments * batch; i < batch_fragments; i++, index++)
                    halves[index / 4].dequantise(weights[batch] + 4 * i, index % 4);
                ptx::pin_registers(weights[batch]);
                ptx::wgmma_fence();
                PTX_UNROLL
                for (int i = 0; i < batch_fragments; i++)
                    multiply_fragment<Type, Rows>(sums, weights[batch] + 4 * i, first.box + units,
                                                  batch_fragments * batch + i, true);
                ptx::wgmma_commit();
                ptx::wgmma_wait<1>();
                if (batch == 0 && previous >= 0)
                    ring.release(previous);
            }
            previous = ring.stage();
            ring.advance();
        }
        ptx::wgmma_wait<0>();
        ptx::pin_registers(sums);
    }
};

template <rl_type Type, int Rows>
struct ScalingSums {
    static constexpr int rows = Rows;
    static constexpr bool scales_sums = true;

    PTX_DEVICE static void run(float (&sums)[Rows / 2], const int4_weights::Records &records,
                               const Int4Operands &first, Ring &ring, int stages) {
        using namespace int4_weights;
        uint32_t offsets = default_offsets<Type>, weights[record_batches][4 * batch_fragments];
        float unscaled[Rows / 2] = {};
        PTX_NO_UNROLL
        for (; stages > 0; stages--) {
            const uint32_t units = ring.stage() * ring.stage_units(), record = first.record + 16 * units;
            ring.wait_until_full();
            const Words words[] = {load_words(record, first.place, 0), load_words(record, first.place, 1)};
            const auto scales = ptx::load_shared<uint32_t>(record + first.place.scale + record_weight_bytes);
            if (records.has_offsets)
                offsets = ptx::load_shared<uint32_t>(record + first.place.scale + record_weight_bytes +
                                                     period_bytes);
            PTX_UNROLL
            for (int batch = 0; batch < record_batches; batch++) {
                PTX_UNROLL
                for (int i = 0, index = batch_fragments * batch; i < batch_fragments; i++, index++)
                    centre<Type>(weights[batch] + 4 * i, words[index / 4][index % 4], offsets);
                ptx::pin_registers(weights[batch]);
                ptx::wgmma_fence();
                PTX_UNROLL
                for (int i = 0, index = batch_fragments * batch; i < batch_fragments; i++, index++)
                    multiply_fragment<Type, Rows>(unscaled, weights[batch] + 4 * i, first.box + units, index,
                                                  index > 0);
                ptx::wgmma_commit();
            }
            const float of_column[] = {Element<Type>::widen(ptx::low_half(scales)),
                                       Element<Type>::widen(ptx::high_half(scales))};
            ptx::wgmma_wait<0>();
            ptx::pin_registers(unscaled);
            ring.release(ring.stage());
            ring.advance();
            PTX_UNROLL
            for (int i = 0; i < Rows / 2; i++)
                sums[i] = ptx::fma(unscaled[i], of_column[i / 2 % 2], sums[i]);
        }
    }
};

} // namespace rl::sm90
