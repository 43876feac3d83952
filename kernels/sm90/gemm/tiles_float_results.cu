#include "sm90/epilogue/swapped_floats.cuh"
#include "sm90/gemm/gemm.cuh"

namespace rl::sm90 {

namespace {

template <class Tile>
PTX_KERNEL(Tile::threads, 1)
void sm90_gemm_to_floats(PTX_PARAMETERS(GemmParameters) p) {
    run_gemm<Tile, float_forms, SwappedFloatEpilogue<Tile>>(p);
}

template <int... Heights>
std::vector<GemmTile> kernels_of() {
    return {
        {shape_of<Unstaged<Tile<2, 1, Heights>>>(), sm90_gemm_to_floats<Unstaged<Tile<2, 1, Heights>>>}...};
}

} // namespace

// The heights that lie between those of the general tiles.
std::vector<GemmTile> float_result_tiles() {
    return kernels_of<
#ifndef RL_ONE_CONFIG
        224, 192, 160,
#endif
        96>();
}

} // namespace rl::sm90
