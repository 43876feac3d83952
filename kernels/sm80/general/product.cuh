// sm80's mainloop as a Product of the general kernel.
#pragma once

#include "sm80/general/sums.cuh"
#include "sm80/mainloop.cuh"
#include "warp/general/plan.cuh"

namespace rl::sm80 {

template <class T, class Instruction, template <class, class> class Kind, bool AKMajor, bool BKMajor>
struct Product {
    static constexpr int element_bytes = Instruction::element_bytes, depth = T::k * 2 / element_bytes;
    // Only 16-bit operands can have k across their rows, so the others must cope with any range along them.
    static constexpr bool cuts_chunks = element_bytes != 2;

    using Tile = T;
    using Sums = Kind<Instruction, T>;
    using Epilogue = BandEpilogue<Sums>;
    using LoaderA = GeneralLoader<ChunkMap<T::m, depth, AKMajor, T::threads, element_bytes>, cuts_chunks>;
    using LoaderB = GeneralLoader<ChunkMap<T::n, depth, BKMajor, T::threads, element_bytes>, cuts_chunks>;
    using Loop = Mainloop<T, Sums, LoaderA, LoaderB>;

    static constexpr rl_instruction instruction = Instruction::instruction;
    static constexpr uint32_t stage_bytes = Loop::stage_bytes;
    static constexpr bool starts_early = Loop::starts_early;
    static constexpr int least_capability = Instruction::least_capability;

    // A range that begins inside a tile of k takes the whole tile, so tiles and blocks of scales coincide.
    PTX_DEVICE static Sums sum(const GeneralParameters<Matrix> &p, const GeneralItem &item) {
        const int head = cuts_chunks ? item.k_begin % depth : 0, k_origin = item.k_begin - head;
        const int iterations = ptx::max(item.k_end - k_origin - 1, 0) / depth + 1;
        const uint32_t shared = ptx::shared_base();
        LoaderA a(p.a, item.batch, {item.m, item.m_end, k_origin, item.k_end, false});
        LoaderB b(p.b, item.batch, {item.n, p.output.n, k_origin, item.k_end, p.output.is_gated()});
        Loop::start(a, b, iterations, shared);
        Sums sums(p, item, k_origin);
        if constexpr (cuts_chunks) {
            if (head > 0) {
                ptx::wait_copies<T::stages - 2>();
                LoaderA::clear_head(shared, head);
                LoaderB::clear_head(shared + Loop::PlacesA::tile_bytes, head);
            }
        }
        Loop::finish(sums, a, b, iterations, shared);
        return sums;
    }

    static GeneralKernel<Matrix> kernel(int id) {
        Config config = config_of<Product>(id, "general");
        config.tile.k = config.warp_k = depth;
        config.fragment_bytes = element_bytes;
        return {config, general_kernel<Product, Matrix>, least_capability};
    }
};

} // namespace rl::sm80
