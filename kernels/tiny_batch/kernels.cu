#include "tiny_batch/kernels.cuh"

namespace rl::tiny_batch {

namespace {

struct TilePlace {
    int item, down, across; // the item counts in the block
};

// The body of every kernel. `Sharers` neighbouring threads call multiply(first item, place) for each tile.
template <int ElementBytes, int Sharers, class Multiply>
PTX_DEVICE void run_items(const Parameters &p, Multiply multiply) {
    const int first_item = ptx::block_index().x * p.block_items;
    const int items = ptx::min(p.block_items, p.batch - first_item);
    load_operands<ElementBytes>(p.operands, first_item, items);
    const int tiles = items * p.tiles_down.value * p.tiles_across.value;
    PTX_NO_UNROLL
    for (int tile = ptx::thread_index() / Sharers; tile < tiles; tile += ptx::block_threads() / Sharers) {
        const auto [rest, across] = p.tiles_across.divide(tile);
        const auto [item, down] = p.tiles_down.divide(rest);
        multiply(first_item, TilePlace{item, down, across});
    }
    p.results.flush(first_item, items);
}

// ---- Tensor cores ----

// Reads squares of 16 along m or n by 16 of k. `outer` and `k` are where this lane's 8 x 8 matrix begins.
class Squares {
  public:
    PTX_DEVICE Squares(const Operand &operand, int item, int outer, int k)
        : k_major(operand.k_major), outer_bytes(k_major ? operand.pitch : 2),
          k_bytes(k_major ? 2 : operand.pitch),
          address(ptx::shared_base() + operand.offset +
                  (item * operand.lines.value + ptx::lane_index() % 8) * operand.pitch + outer * outer_bytes +
                  k * k_bytes) {}

    template <int Count>
    PTX_DEVICE void read_and_advance(uint32_t (&registers)[Count][4]) {
        PTX_UNROLL
        for (int i = 0; i < Count; i++)
            if (k_major)
                ptx::load_matrices<4>(registers[i], address + 16 * i * outer_bytes);
            else
                ptx::load_matrices<4, true>(registers[i], address + 16 * i * outer_bytes);
        address += 16 * k_bytes;
    }

  private:
    bool k_major;
    uint32_t outer_bytes, k_bytes, address;
};

// Keeps as many halves of a register as there are values of k left.
PTX_DEVICE uint32_t pair_mask(int left) {
    return left >= 2 ? ~0U : left == 1 ? 0xffffU : 0;
}

template <rl_type Type, int Count>
PTX_DEVICE void multiply_squares(float (&sums)[Count][Count][2][4], const uint32_t (&a)[Count][4],
                                 const uint32_t (&b)[Count][4]) {
    PTX_UNROLL
    for (int i = 0; i < 2 * Count * Count; i++)
        ptx::mma_m16n8k16<Type>(sums[i / 2 / Count][i / 2 % Count][i % 2], a[i / 2 / Count],
                                b[i / 2 % Count] + i % 2 * 2);
}

// Neighbouring lanes swap two columns of a row of 16, so that each has four adjacent ones.
PTX_DEVICE Quad adjacent_columns(const float *left, const float *right) {
    const bool is_odd = ptx::lane_index() % 2 != 0;
    const float first = ptx::shuffle_xor(is_odd ? left[0] : right[0], 1);
    const float second = ptx::shuffle_xor(is_odd ? left[1] : right[1], 1);
    return {{is_odd ? first : left[0], is_odd ? second : left[1], is_odd ? right[0] : first,
             is_odd ? right[1] : second}};
}

// A warp's tile is Count x Count squares.
template <int Count>
PTX_DEVICE void multiply_by_warp(const Parameters &p, int first_item, TilePlace place) {
    const int lane = ptx::lane_index(), row = 16 * Count * place.down, column = 16 * Count * place.across;
    Squares of_a(p.operands[0], place.item, row + (lane & 8), lane / 16 * 8);
    Squares of_b(p.operands[1], place.item, column + lane / 16 * 8, lane & 8);
    float sums[Count][Count][2][4] = {};
    PTX_NO_UNROLL
    for (int left = p.k; left > 0; left -= 16) {
        uint32_t a[Count][4], b[Count][4];
        of_a.read_and_advance(a);
        of_b.read_and_advance(b);
        if (left < 16) {
            const uint32_t masks[] = {pair_mask(left - lane % 4 * 2), pair_mask(left - lane % 4 * 2 - 8)};
            PTX_UNROLL
            for (int i = 0; i < 4 * Count; i++) {
                a[i / 4][i % 4] &= masks[i % 4 / 2];
                b[i / 4][i % 4] &= masks[i % 2];
            }
        }
        if (is<RL_F16>(p.type))
            multiply_squares<RL_F16>(sums, a, b);
        else
            multiply_squares<RL_BF16>(sums, a, b);
    }
    PTX_UNROLL
    for (int down = 0; down < Count; down++) {
        Runs<4, 2 * Count> runs;
        PTX_UNROLL
        for (int i = 0; i < 2 * Count; i++) {
            const auto &square = sums[down][i % Count];
            runs.values[i] = adjacent_columns(square[0] + i / Count * 2, square[1] + i / Count * 2);
            runs.row[i] = row + 16 * down + i / Count * 8 + lane / 4;
            runs.column[i] = column + i % Count * 16 + (lane & 1) * 8 + (lane & 2) * 2;
            runs.inside[i] = runs.row[i] < p.results.m && runs.column[i] < p.results.n;
        }
        p.results.put(first_item, place.item, runs);
    }
}

template <int Count>
PTX_KERNEL(most_threads, Count == 1 ? 4 : 2)
void tiny_batch_mma(PTX_PARAMETERS(Parameters) p) {
    if constexpr (ptx::architecture >= 80)
        run_items<2, 32>(
            p, [&](int first_item, TilePlace place) { multiply_by_warp<Count>(p, first_item, place); });
}

// ---- CUDA cores ----

// Reads blocks of 4 along m or n by 4 of k, as four pieces of lines.
template <int ElementBytes, bool KMajor>
class Blocks {
  public:
    PTX_DEVICE Blocks(const Operand &operand, int item, int outer)
        : band_bytes(4 * operand.pitch + operand.skew) {
        PTX_UNROLL
        for (int i = 0; i < 4; i++)
            lines[i] = ptx::shared_base() + (KMajor ? 0 : outer * ElementBytes) +
                       operand.offset_of(item * operand.lines.value + (KMajor ? outer : 0) + i);
    }

    // Into values[k][m or n], of the block that lies `further` blocks along m or n.
    PTX_DEVICE void read(float (&values)[4][4], int further, rl_type type) const {
        const uint32_t offset = further * (KMajor ? band_bytes : 4 * ElementBytes);
        using Bits = std::conditional_t<ElementBytes == 4, uint32_t, uint16_t>;
        ptx::Vector<Bits, 4> bits[4];
        PTX_UNROLL
        for (int i = 0; i < 4; i++)
            bits[i] = ptx::load_shared<ptx::Vector<Bits, 4>>(lines[i] + offset);
        const auto widen = [&](auto element) {
            PTX_UNROLL
            for (int i = 0; i < 16; i++)
                values[i / 4][i % 4] = element.widen(KMajor ? bits[i % 4][i / 4] : bits[i / 4][i % 4]);
        };
        if constexpr (ElementBytes == 4)
            widen(Element<RL_F32>{});
        else if (is<RL_F16>(type))
            widen(Element<RL_F16>{});
        else
            widen(Element<RL_BF16>{});
    }

    PTX_DEVICE void advance() {
        PTX_UNROLL
        for (int i = 0; i < 4; i++)
            lines[i] += KMajor ? 4 * ElementBytes : band_bytes;
    }

  private:
    uint32_t band_bytes, lines[4];
};

template <int ElementBytes, bool AKMajor, bool BKMajor, int Count>
PTX_DEVICE void sum_blocks(Runs<4, 4> (&sums)[Count], const Parameters &p, TilePlace place) {
    Blocks<ElementBytes, AKMajor> of_a(p.operands[0], place.item, 4 * Count * place.down);
    Blocks<ElementBytes, BKMajor> of_b(p.operands[1], place.item, 4 * place.across);
    const auto step = [&](int depth) {
        float a[4][4], b[4][4];
        of_b.read(b, 0, p.type);
        PTX_UNROLL
        for (int block = 0; block < Count; block++) {
            of_a.read(a, block, p.type);
            PTX_UNROLL
            for (int k = 0; k < 4; k++)
                if (k < depth)
                    sums[block].transform(
                        [&](float sum, int i, int j) { return ptx::fma(a[k][i], b[k][j], sum); });
        }
        of_a.advance();
        of_b.advance();
    };
    PTX_NO_UNROLL
    for (int left = p.k; left >= 4; left -= 4)
        step(4);
    if (p.k % 4 != 0)
        step(p.k & 3);
}

// A thread's tile is Count blocks of 4 x 4, one below the other.
template <int ElementBytes, int Count>
PTX_DEVICE void multiply_by_thread(const Parameters &p, int first_item, TilePlace place) {
    Runs<4, 4> sums[Count] = {};
    if (p.operands[0].k_major && p.operands[1].k_major)
        sum_blocks<ElementBytes, true, true>(sums, p, place);
    else if (p.operands[0].k_major)
        sum_blocks<ElementBytes, true, false>(sums, p, place);
    else if (p.operands[1].k_major)
        sum_blocks<ElementBytes, false, true>(sums, p, place);
    else
        sum_blocks<ElementBytes, false, false>(sums, p, place);
    PTX_UNROLL
    for (int block = 0; block < Count; block++) {
        Runs<4, 4> &runs = sums[block];
        PTX_UNROLL
        for (int i = 0; i < 4; i++) {
            runs.row[i] = 4 * (Count * place.down + block) + i;
            runs.column[i] = 4 * place.across;
            runs.inside[i] = runs.row[i] < p.results.m;
        }
        p.results.put(first_item, place.item, runs);
    }
}

template <int ElementBytes, int Count>
PTX_KERNEL(most_threads, Count == 1 ? 3 : 2)
void tiny_batch_ffma(PTX_PARAMETERS(Parameters) p) {
    run_items<ElementBytes, 1>(p, [&](int first_item, TilePlace place) {
        multiply_by_thread<ElementBytes, Count>(p, first_item, place);
    });
}

} // namespace

const std::vector<Kernel> &kernels() {
    static const std::vector<Kernel> all = {
        {true, 2, 16, 16, 16, tiny_batch_mma<1>},   {false, 4, 4, 4, 4, tiny_batch_ffma<4, 1>},
#ifndef RL_ONE_CONFIG
        {true, 2, 32, 32, 16, tiny_batch_mma<2>},   {false, 4, 8, 4, 4, tiny_batch_ffma<4, 2>},
        {false, 2, 4, 4, 4, tiny_batch_ffma<2, 1>},
#endif
    };
    return all;
}

} // namespace rl::tiny_batch
