// The instructions and accumulators of sm80's general kernels.
#pragma once

#include "ptx/mma_8bit.cuh"
#include "sm80/general/loader.cuh"
#include "warp/general/kernel.cuh"
#include "warp/warp_tile.cuh"

namespace rl::sm80 {

using namespace warp;

// Every type's instruction takes 32 bytes of k, so to Accumulators each is one of 16-bit operands. Integer
// sums are kept as their bits.
template <rl_type A, rl_type B = A>
struct AnyMma {
    static constexpr rl_type operands = A;
    static constexpr int depth = 16;
    static constexpr bool in_f16 = false;
    using Register = float;

    static constexpr int element_bytes = A == RL_TF32 ? 4 : A == RL_F16 || A == RL_BF16 ? 2 : 1;
    static constexpr int least_capability = is_fp8(A) ? 89 : 80;
    static constexpr rl_instruction instruction = element_bytes == 4   ? RL_INSTRUCTION_MMA_M16N8K8
                                                  : element_bytes == 2 ? RL_INSTRUCTION_MMA_M16N8K16
                                                                       : RL_INSTRUCTION_MMA_M16N8K32;

    PTX_DEVICE static void multiply(float *d, const uint32_t *a, const uint32_t *b) {
        if constexpr (A == RL_TF32) {
            ptx::mma_m16n8k8<A>(d, a, b);
        } else if constexpr (A == RL_I8) {
            int32_t sums[4];
            PTX_UNROLL
            for (int i = 0; i < 4; i++)
                sums[i] = ptx::bit_cast<int32_t>(d[i]);
            ptx::mma_m16n8k32(sums, a, b);
            PTX_UNROLL
            for (int i = 0; i < 4; i++)
                d[i] = ptx::bit_cast<float>(sums[i]);
        } else if constexpr (is_fp8(A)) {
            ptx::mma_m16n8k32<A, B>(d, a, b);
        } else {
            ptx::mma_m16n8k16<A>(d, a, b);
        }
    }
};

// Sums that stay in the tensor cores' accumulators to the end.
template <class Instruction, class T>
class DirectSums : public Accumulators<Instruction, T::warp_m, T::warp_n> {
    using Base = Accumulators<Instruction, T::warp_m, T::warp_n>;

  public:
    PTX_DEVICE DirectSums(const GeneralWork &work, const GeneralItem &, int)
        : is_gated(work.output.is_gated()) {}

    // The instruction would only cut fp32's last bits off, which biases every product.
    PTX_DEVICE void multiply(const typename Base::A &a, const typename Base::B &b) {
        if constexpr (Instruction::operands == RL_TF32)
            Base::multiply(rounded(a), rounded(b));
        else
            Base::multiply(a, b);
    }

    // Under a gate, a thread has the same columns of B0 and of B1, and stages them in turn.
    PTX_DEVICE void stage_band(int band, uint32_t staging, uint32_t row_bytes) const {
        if (!is_gated) {
            Base::stage_band(band, staging, row_bytes);
            return;
        }
        const uint32_t lane = ptx::lane_index(), first = staging + lane / 4 * row_bytes + lane % 4 * 16;
        PTX_UNROLL
        for (int i = 0; i < Base::columns; i++) {
            const Pair gate = Base::pair(band, i / 2 * 2, i % 2), up = Base::pair(band, i / 2 * 2 + 1, i % 2);
            ptx::store_shared(first + i % 2 * 8 * row_bytes + i / 2 * 64,
                              Quad{{gate[0], up[0], gate[1], up[1]}});
        }
    }

  private:
    bool is_gated;

    template <class Operand>
    PTX_DEVICE static Operand rounded(Operand operand) {
        PTX_UNROLL
        for (uint32_t &bits : operand.registers)
            bits = ptx::float_to_tf32(ptx::bit_cast<float>(bits));
        return operand;
    }
};

// Sums that leave the tensor cores after each tile of k, which is one block of scales, and are added in fp32.
// A warp's columns lie in one block; under a gate, those of each half of B do.
template <class Instruction, class T>
class PromotedSums : public DirectSums<Instruction, T> {
    using Base = DirectSums<Instruction, T>;
    static_assert(T::k * 2 == RL_SCALE_BLOCK_SIZE * Instruction::element_bytes &&
                  RL_SCALE_BLOCK_SIZE % T::warp_n == 0);

  public:
    PTX_DEVICE PromotedSums(const GeneralWork &work, const GeneralItem &item, int k_origin)
        : Base(work, item, k_origin), work(work), item(item), k(k_origin) {
        load_scales();
    }

    PTX_DEVICE void multiply(const typename Base::A &a, const typename Base::B &b) { tile.multiply(a, b); }

    PTX_DEVICE void end_tile() {
        PTX_UNROLL
        for (int i = 0; i < Base::bands * Base::columns * 4; i++) {
            const int band = i / 4 / Base::columns, column = i / 4 % Base::columns;
            const float bits = tile.registers[band][column][i % 4];
            const float sum =
                Instruction::operands == RL_I8 ? static_cast<float>(ptx::bit_cast<int32_t>(bits)) : bits;
            float &total = this->registers[band][column][i % 4];
            total = ptx::fma(sum, row_scales[2 * band + i % 4 / 2] * column_scales[column % 2], total);
        }
        tile = {};
        k += RL_SCALE_BLOCK_SIZE;
        load_scales();
    }

  private:
    const GeneralWork &work;
    const GeneralItem &item;
    int k;
    Accumulators<Instruction, T::warp_m, T::warp_n> tile;
    float row_scales[2 * Base::bands], column_scales[2];

    // They arrive while the tile is multiplied.
    PTX_DEVICE void load_scales() {
        PTX_UNROLL
        for (float &scale : row_scales)
            scale = 1;
        column_scales[0] = column_scales[1] = 1;
        if (!work.a_blocks.exist() || k >= item.k_end)
            return;
        const char *const of_a = work.a_blocks.items.item(item.batch), *const of_b = work.b_blocks.items.item(
                                                                           item.batch);
        const int block = static_cast<unsigned>(k) / RL_SCALE_BLOCK_SIZE,
                  row = item.m + T::warp_row() + ptx::lane_index() / 4;
        const float *const rows = reinterpret_cast<const float *>(of_a) + work.a_blocks.index(0, block) + row;
        PTX_UNROLL
        for (int i = 0; i < 2 * Base::bands; i++)
            if (8 * i < item.m_end - row)
                row_scales[i] = ptx::load_read_only<float>(rows + 8 * i);
        PTX_UNROLL
        for (int half = 0; half < 2; half++) {
            const int column = ptx::min(item.n + T::warp_column() + half, work.schedule.n - 1);
            column_scales[half] = work.b_blocks.load_f32(of_b, work.output.source_column(column), block);
        }
    }
};

} // namespace rl::sm80
