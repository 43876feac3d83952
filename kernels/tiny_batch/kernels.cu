#include "tiny_batch/kernels.cuh"

namespace rl::tiny_batch {

namespace {

struct TilePlace {
    int item, down, across; // the item counts in the block
};

struct BlockItems {
    int first, count;
};

// The body of every kernel. `Sharers` neighbouring threads call multiply(items, place) for each tile of the
// first `items_at_once` items.
template <int ElementBytes, int Sharers, class Multiply>
PTX_DEVICE void run_items(const Parameters &p, int items_at_once, Multiply multiply) {
    const int first = ptx::block_index().x * p.block_items;
    const BlockItems items = {first, ptx::min(p.block_items, p.batch - first)};
    load_operands<ElementBytes>(p.operands, items.first, items.count);
    const int tiles = ptx::min(items_at_once, items.count) * p.tiles_down.value * p.tiles_across.value;
    // The shuffle tells the compiler that a warp stays together.
    const int own = Sharers == 1 ? ptx::thread_index() : ptx::shuffle(ptx::warp_index(), 0);
    PTX_NO_UNROLL
    for (int tile = own; tile < tiles; tile += ptx::block_threads() / Sharers) {
        const auto [rest, across] = p.tiles_across.divide(tile);
        const auto [item, down] = p.tiles_down.divide(rest);
        multiply(items, TilePlace{item, down, across});
    }
    p.results.flush(items.first, items.count);
}

// ---- Tensor cores ----

// Reads squares of 16 along m or n by 16 of k. `outer` and `k` are where this lane's 8 x 8 matrix begins.
class Squares {
  public:
    PTX_DEVICE Squares(const Operand &operand, int outer, int k)
        : operand(operand),
          address(ptx::shared_base() + operand.offset + ptx::lane_index() % 8 * operand.pitch +
                  outer * operand.outer_bytes + k * operand.k_bytes) {}

    template <int Count>
    PTX_DEVICE void read(uint32_t (&registers)[Count][4], int item, int k) const {
        const uint32_t first = address + item * (operand.lines * operand.pitch) + k * operand.k_bytes;
        PTX_UNROLL
        for (int i = 0; i < Count; i++)
            if (operand.k_major)
                ptx::load_matrices<4>(registers[i], first + 16 * i * operand.pitch);
            else
                ptx::load_matrices<4, true>(registers[i], first + 32 * i);
    }

  private:
    const Operand &operand;
    uint32_t address;
};

// Keeps as many halves of a register as there are values of k left.
PTX_DEVICE uint32_t pair_mask(int left) {
    return left >= 2 ? ~0U : left == 1 ? 0xffffU : 0;
}

// A lane has two columns in each half of a row of 16. Neighbours trade, so that each has four adjacent ones.
template <class T>
PTX_DEVICE ptx::Vector<T, 2> trade_columns(T left, T right) {
    const bool is_odd = ptx::lane_index() % 2 != 0;
    const T received = ptx::shuffle_xor(is_odd ? left : right, 1);
    return {{is_odd ? received : left, is_odd ? right : received}};
}

// Count x Count squares at one place in item after item, so that its addresses are worked out once.
template <rl_type Type, int Count>
class WarpTile {
  public:
    PTX_DEVICE WarpTile(const Parameters &p, int top, int left, int lane)
        : p(p), of_a(p.operands[0], top + (lane & 8), lane / 16 * 8),
          of_b(p.operands[1], left + lane / 16 * 8, lane & 8), row(top + lane / 4),
          column(left + (lane & 1) * 8 + (lane & 2) * 2), masks{pair_mask(p.k % 16 - lane % 4 * 2),
                                                                pair_mask(p.k % 16 - lane % 4 * 2 - 8)},
          result_offset(2 * p.results.output.mapping.offset(0, row, column)) {}

    PTX_DEVICE void run(int first_item, int item) const {
        Sums sums = {};
        int k = 0;
        PTX_NO_UNROLL
        for (; k + 16 <= p.k; k += 16)
            multiply(sums, item, k, ~0U, ~0U);
        if (k < p.k)
            multiply(sums, item, k, masks[0], masks[1]);
        if (p.results.route == Route::image)
            round_into_image(sums, p.results.image_of(first_item) + item * p.results.m * p.results.pitch);
        else if (p.results.only_rounds)
            round_and_store(sums, first_item + item);
        else
            put(sums, first_item, item);
    }

  private:
    using Sums = float[Count][Count][2][4];

    const Parameters &p;
    Squares of_a, of_b;
    int row, column;   // of this lane's first run
    uint32_t masks[2]; // for the last k
    int64_t result_offset;

    PTX_DEVICE void multiply(Sums &sums, int item, int k, uint32_t low_mask, uint32_t high_mask) const {
        uint32_t a[Count][4], b[Count][4];
        of_a.read(a, item, k);
        of_b.read(b, item, k);
        PTX_UNROLL
        for (int i = 0; i < 4 * Count; i++) {
            a[i / 4][i % 4] &= i % 4 < 2 ? low_mask : high_mask;
            b[i / 4][i % 4] &= i % 2 == 0 ? low_mask : high_mask;
        }
        PTX_UNROLL
        for (int i = 0; i < 2 * Count * Count; i++)
            ptx::mma_m16n8k16<Type>(sums[i / 2 / Count][i / 2 % Count][i % 2], a[i / 2 / Count],
                                    b[i / 2 % Count] + i % 2 * 2);
    }

    // `down` counts 8 rows, and `across` 16 columns.
    PTX_DEVICE static const float *pair_at(const Sums &sums, int down, int across, int half) {
        return sums[down / 2][across][half] + down % 2 * 2;
    }

    PTX_DEVICE bool is_inside(int down, int across) const {
        return row + 8 * down < p.results.m && column + 16 * across < p.results.n;
    }

    PTX_DEVICE void round_and_store(const Sums &sums, int batch) const {
        char *at = p.results.output.d.item(batch) + result_offset;
        PTX_UNROLL
        for (int down = 0; down < 2 * Count; down++, at += 16 * p.results.output.mapping.ld) {
            PTX_UNROLL
            for (int across = 0; across < Count; across++) {
                const float *const left = pair_at(sums, down, across, 0), *const right =
                                                                              pair_at(sums, down, across, 1);
                ptx::store_global_if(is_inside(down, across), at + 32 * across,
                                     trade_columns(Element<Type>::round_pair(left[0], left[1]),
                                                   Element<Type>::round_pair(right[0], right[1])));
            }
        }
    }

    PTX_DEVICE void round_into_image(const Sums &sums, uint32_t image) const {
        const int own_column = column / 16 * 16 + ptx::lane_index() % 4 * 2, left = p.results.n - own_column;
        const uint32_t first = image + row * p.results.pitch + 2 * own_column;
        const auto for_each_pair = [&](auto store) {
            PTX_UNROLL
            for (int i = 0; i < 4 * Count * Count; i++) {
                const int down = i / (2 * Count), along = i % (2 * Count);
                const float *const pair = pair_at(sums, down, along / 2, along % 2);
                store(first + 8 * down * p.results.pitch + 16 * along,
                      Element<Type>::round_pair(pair[0], pair[1]), row + 8 * down < p.results.m, 8 * along);
            }
        };
        if ((image | p.results.pitch) % 4 == 0)
            for_each_pair([&](uint32_t at, uint32_t pair, bool has_row, int along) {
                if (has_row && along < left)
                    ptx::store_shared(at, pair);
            });
        else
            for_each_pair([&](uint32_t at, uint32_t pair, bool has_row, int along) {
                if (has_row && along < left)
                    ptx::store_shared(at, ptx::low_half(pair));
                if (has_row && along + 1 < left)
                    ptx::store_shared(at + 2, ptx::high_half(pair));
            });
        ptx::sync_warp();
    }

    PTX_DEVICE void put(const Sums &sums, int first_item, int item) const {
        PTX_UNROLL
        for (int square = 0; square < Count; square++) {
            Runs<4, 2 * Count> runs;
            PTX_UNROLL
            for (int i = 0; i < 2 * Count; i++) {
                const int down = 2 * square + i / Count, across = i % Count;
                const float *const left = pair_at(sums, down, across, 0), *const right =
                                                                              pair_at(sums, down, across, 1);
                const Pair even = trade_columns(left[0], right[0]), odd = trade_columns(left[1], right[1]);
                runs.values[i] = {{even[0], odd[0], even[1], odd[1]}};
                runs.row[i] = row + 8 * down;
                runs.column[i] = column + 16 * across;
                runs.inside[i] = is_inside(down, across);
            }
            p.results.put(first_item, item, runs);
        }
        ptx::sync_warp();
    }
};

template <rl_type Type, int Count>
PTX_KERNEL(most_threads, Count == 1 ? 4 : 2)
void tiny_batch_mma(PTX_PARAMETERS(Parameters) p) {
    run_items<2, 32>(p, p.items_at_once, [&](BlockItems items, TilePlace place) {
        const WarpTile<Type, Count> tile(p, 16 * Count * place.down, 16 * Count * place.across,
                                         ptx::lane_index());
        PTX_NO_UNROLL
        for (int item = place.item; item < items.count; item += p.items_at_once)
            tile.run(items.first, item);
    });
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
                       operand.offset_of(item * operand.lines + (KMajor ? outer : 0) + i);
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

template <int ElementBytes>
PTX_DEVICE void round_into_image(const Parameters &p, int first_item, int item, const Runs<4, 4> &runs) {
    const Results &results = p.results;
    const uint32_t first = results.image_of(first_item) + (item * results.m + runs.row[0]) * results.pitch +
                           ElementBytes * runs.column[0];
    PTX_UNROLL
    for (int i = 0; i < 16; i++) {
        const uint32_t at = first + i / 4 * results.pitch + i % 4 * ElementBytes;
        const float sum = runs.values[i / 4][i % 4];
        if (!runs.inside[i / 4] || runs.column[0] + i % 4 >= results.n)
            continue;
        if constexpr (ElementBytes == 4)
            ptx::store_shared(at, sum);
        else
            ptx::store_shared(at, ptx::low_half(floats_to_halves(sum, 0, p.type)));
    }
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
        if (p.results.route == Route::image)
            round_into_image<ElementBytes>(p, first_item, place.item, runs);
        else
            p.results.put(first_item, place.item, runs);
    }
}

template <int ElementBytes, int Count>
PTX_KERNEL(most_threads, Count == 1 ? 3 : 2)
void tiny_batch_ffma(PTX_PARAMETERS(Parameters) p) {
    run_items<ElementBytes, 1>(p, p.block_items, [&](BlockItems items, TilePlace place) {
        multiply_by_thread<ElementBytes, Count>(p, items.first, place);
    });
}

} // namespace

const std::vector<Kernel> &kernels() {
    static const std::vector<Kernel> all = {
        {RL_F16, true, 16, 16, 16, tiny_batch_mma<RL_F16, 1>},
        {RL_F32, false, 4, 4, 4, tiny_batch_ffma<4, 1>},
#ifndef RL_ONE_CONFIG
        {RL_BF16, true, 16, 16, 16, tiny_batch_mma<RL_BF16, 1>},
        {RL_F16, true, 32, 32, 16, tiny_batch_mma<RL_F16, 2>},
        {RL_BF16, true, 32, 32, 16, tiny_batch_mma<RL_BF16, 2>},
        {RL_F32, false, 8, 4, 4, tiny_batch_ffma<4, 2>},
        {RL_F16, false, 4, 4, 4, tiny_batch_ffma<2, 1>},
        {RL_BF16, false, 4, 4, 4, tiny_batch_ffma<2, 1>},
#endif
    };
    return all;
}

} // namespace rl::tiny_batch
