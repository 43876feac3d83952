// The loader of sm80's general kernels.
#pragma once

#include "warp/loader.cuh"
#include "warp/swizzle.cuh"

namespace rl::sm80 {

// Under a gate, a tile of B takes so many columns from B0, then from B1, and so on: one instruction's width.
constexpr int gate_stripe = 8;

struct LoaderRange {
    int mn_origin, mn_end; // under a gate, the origin counts the columns of both halves, and the end is n
    int k_origin, k_end;
    bool is_gated;
};

// With CutsChunks, k is contiguous and may end anywhere. Otherwise it ends with a chunk, or zeros follow.
template <class Map, bool CutsChunks>
class GeneralLoader {
    static_assert(!CutsChunks || (Map::k_major && Map::column_passes == 1),
                  "a thread's chunks share their k");
    static_assert(!Map::k_major || Map::rows_per_pass % (2 * gate_stripe) == 0,
                  "a thread stays in B0 or in B1");

  public:
    using Chunks = Map;

    PTX_DEVICE GeneralLoader(const Matrix &matrix, int batch, const LoaderRange &range)
        : row_bytes(matrix.row_bytes), halving(range.is_gated) {
        const int place = range.mn_origin + Map::first_mn(), k = range.k_origin + Map::first_k();
        const int within =
            range.is_gated ? place / (2 * gate_stripe) * gate_stripe + place % gate_stripe : place;
        const int mn = range.is_gated && place / gate_stripe % 2 != 0 ? range.mn_end + within : within;
        const int64_t row = Map::k_major ? mn : k, column = Map::k_major ? k : mn;
        first = reinterpret_cast<uintptr_t>(matrix.items.item(batch)) + row * row_bytes +
                column * Map::element_bytes;
        mn_left = (range.mn_end - within) * (range.is_gated ? 2 : 1);
        k_left = range.k_end - k;
    }

    PTX_DEVICE void copy_async(int i, uint32_t destination) const {
        const bool inside = Map::mn_step(i) < mn_left;
        if constexpr (CutsChunks) {
            const int elements = ptx::min(ptx::max(k_left, 0), Map::chunk_elements);
            ptx::copy_async<16>(destination, source(i), inside ? elements * Map::element_bytes : 0);
        } else {
            ptx::copy_async_or_zero<16>(destination, source(i), inside && Map::k_step(i) < k_left);
        }
    }

    PTX_DEVICE void advance() {
        first += Map::depth * (Map::k_major ? Map::element_bytes : row_bytes);
        k_left -= Map::depth;
    }

    // Clears the first `count` of k in this thread's chunks of a tile, once they have arrived.
    PTX_DEVICE static void clear_head(uint32_t tile, int count) {
        static_assert(CutsChunks);
        const int bytes = (count - Map::first_k()) * Map::element_bytes;
        if (bytes <= 0)
            return;
        const warp::ChunkPlaces<Map> places;
        PTX_UNROLL
        for (int i = 0; i < Map::count; i++) {
            auto chunk = ptx::load_shared<warp::Chunk>(tile + places[i]);
            PTX_UNROLL
            for (int word = 0; word < 4; word++)
                chunk[word] &= bytes >= 4 * word + 4 ? 0 : ~0U << 8 * ptx::max(bytes - 4 * word, 0);
            ptx::store_shared(tile + places[i], chunk);
        }
    }

  private:
    uintptr_t first; // not a pointer, since it may lie outside the tensor
    int64_t row_bytes;
    int halving; // 1 under a gate, where a step across the tile is half a step in each half of B
    int mn_left, k_left;

    PTX_DEVICE const void *source(int i) const {
        const int64_t step = Map::k_major
                                 ? Map::row_step(i) * (row_bytes >> halving) + Map::chunk_step(i) * 16
                                 : Map::row_step(i) * row_bytes + (Map::chunk_step(i) * 16 >> halving);
        return reinterpret_cast<const void *>(first + step);
    }
};

} // namespace rl::sm80
