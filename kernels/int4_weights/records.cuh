// Packed int4 weights. Kernels compute the transposed product, so the weights are the tensor cores' A, which
// may come from registers. The format depends on B alone: one packed copy serves any m and any candidate.
//
// A record holds 64 columns by 128 of k. The records of those columns follow each other along k.
//
//     weights   [half of k][16 columns][lane] x four words, each a lane's A of one mma_m16n8k16
//     scales    [period][column]
//     offsets   [period][column], only with zero points: minus the zero point and the column's `bias`
//
// A period is the 32, 64 or 128 of k that share a scale. Rows g and g + 8 of the instruction are columns 2 g
// and 2 g + 1, and its register i is nibbles i and i + 4. The last column and the last k fill the edges.
#pragma once

#include "ptx/all.cuh"
#include "ptx/pairs.cuh"

namespace rl::int4_weights {

constexpr int record_columns = 64, record_k = 128;
constexpr int record_weight_bytes = record_columns * record_k / 2, period_bytes = 2 * record_columns;

struct Records {
    int across, steps; // along n and along k, in one batch item
    int bytes;         // of one
    int periods_log2;
    bool has_offsets;

    // In a record, for each 32 of its k. Mainloops have no instructions to spare for working them out.
    int scales_at[4], offsets_at[4];
};

struct Weights : Records {
    const char *first;
    int64_t item_bytes; // 0 if all items share them

    PTX_DEVICE const char *record(int batch, int index_across, int step) const {
        return first + batch * item_bytes + (int64_t{index_across} * steps + step) * bytes;
    }
};

// Setting a nibble in the significand of this number adds it to the number. fp16 has room for two nibbles,
// which saves a shift.
PTX_HOST_DEVICE constexpr int bias(rl_type type, int column) {
    return type == RL_BF16 ? 128 : column % 2 == 0 ? 1024 : 64;
}

// A shuffle that moves nothing, so that the compiler does not work the value out again at every step.
PTX_DEVICE uint32_t kept(int value) {
    return ptx::shuffle(static_cast<uint32_t>(value), ptx::lane_index());
}

// Where a lane's bytes begin among a record's weights, and in a period. `part` says which 16 columns.
struct LanePlace {
    uint32_t words, scale;

    PTX_DEVICE explicit LanePlace(int part)
        : words(kept(16 * (32 * part + ptx::lane_index()))),
          scale(kept(4 * (8 * part + ptx::lane_index() / 4))) {}
};

using Words = ptx::Vector<uint32_t, 4>;

// `record` is in shared memory.
PTX_DEVICE Words load_words(uint32_t record, const LanePlace &place, int half) {
    return ptx::load_shared<Words>(record + place.words + half * record_weight_bytes / 2);
}

static_assert(RL_DEFAULT_ZERO_POINT == 8);
template <rl_type Type>
constexpr uint32_t default_offsets = Type == RL_BF16 ? 0xc308c308 : 0xd480e408;

// A word's weights less their zero points, exactly, in four registers.
template <rl_type Type>
PTX_DEVICE void centre(uint32_t *registers, uint32_t word, uint32_t offsets) {
    PTX_UNROLL
    for (int i = 0; i < 4; i++) {
        const bool is_odd = i % 2 != 0;
        const uint32_t biased = Type == RL_BF16 ? ptx::mask_and_set(word >> 4 * i, 0x000f000f, 0x43004300)
                                : is_odd        ? ptx::mask_and_set(word >> i / 2 * 8, 0x00f000f0, 0x54005400)
                                         : ptx::mask_and_set(word >> i / 2 * 8, 0x000f000f, 0x64006400);
        registers[i] = ptx::add_pairs<Type>(biased, ptx::repeat_half(offsets, is_odd));
    }
}

// A lane's share of 16 columns by 64 of k. Keep it from step to step, which saves setting default offsets.
template <rl_type Type>
class Fragments {
  public:
    PTX_DEVICE void load(const Records &records, uint32_t record, const LanePlace &place, int half) {
        words = load_words(record, place, half);
        PTX_UNROLL
        for (int i = 0; i < 2; i++) {
            scales[i] = ptx::load_shared<uint32_t>(record + place.scale + records.scales_at[2 * half + i]);
            if (records.has_offsets)
                offsets[i] =
                    ptx::load_shared<uint32_t>(record + place.scale + records.offsets_at[2 * half + i]);
        }
    }

    // The four registers of the `index`th 16 of k, each weight rounded once.
    PTX_DEVICE void dequantise(uint32_t *registers, int index) const {
        centre<Type>(registers, words[index], offsets[index / 2]);
        PTX_UNROLL
        for (int i = 0; i < 4; i++)
            registers[i] =
                ptx::multiply_pairs<Type>(registers[i], ptx::repeat_half(scales[index / 2], i % 2 != 0));
    }

  private:
    Words words;
    uint32_t scales[2], offsets[2] = {default_offsets<Type>, default_offsets<Type>};
};

} // namespace rl::int4_weights
