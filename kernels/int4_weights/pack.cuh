// The pack step: from B, its scales and its zero points to records.
#pragma once

#include "int4_weights/records.cuh"

namespace rl::int4_weights {

// Whether a period can be found for the group size.
bool has_records(const rl_gemm &gemm);
Records records_of(const rl_gemm &gemm);
size_t packed_bytes(const rl_gemm &gemm);

int plan_pack(rl_call *call);
Weights packed_weights(const rl_call &call);

} // namespace rl::int4_weights
