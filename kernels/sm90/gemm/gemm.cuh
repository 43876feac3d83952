// The gemm operation.
#pragma once

#include "sm90/gemm/kernel.cuh"
#include "sm90/plan/search.cuh"

namespace rl::sm90 {

struct LeanTiles {
    std::vector<GemmTile> plain, curved;
};

// Each is compiled in a file of its own.
LeanTiles lean_f16_tiles();
LeanTiles lean_bf16_tiles();
std::vector<GemmTile> float_result_tiles();
std::vector<GemmTile> general_tiles();
std::vector<GemmTile> f16_accumulator_tiles();

int list_gemm(rl_call *call);
int plan_gemm(rl_call *call);

} // namespace rl::sm90
