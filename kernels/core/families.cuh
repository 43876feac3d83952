// The list of kernel families. It holds what must be known of a family without its code, which a build for
// other cards lacks.
#pragma once

#include "core/family_list.h"
#include "core/missing_row.h"

#include <ridgeline/kernel.h>

#include <string_view>

namespace rl {

constexpr unsigned bit_of(rl_type type) {
    return 1U << type;
}

// Compute capabilities: 90 for 9.0.
struct Cards {
    int least;
    bool and_later = true;

    constexpr bool include(int capability) const {
        return and_later ? capability >= least : capability == least;
    }
};

struct FamilyRow {
    const char *name;
    Cards cards;
    unsigned
        gemm_operands; // bit_of each type that it multiplies; fp32 only counts if it is not rounded first
    bool has_tensor_cores;
};

constexpr unsigned sixteen_bit_types = bit_of(RL_F16) | bit_of(RL_BF16);
// sm80 has fp8 only from compute capability 8.9 on.
constexpr unsigned quantised_types = bit_of(RL_E4M3) | bit_of(RL_E5M2) | bit_of(RL_I8) | bit_of(RL_I4);

#define FAMILY_ROW(...) {__VA_ARGS__},
inline constexpr FamilyRow families[] = {FOR_EACH_FAMILY(FAMILY_ROW)};
#undef FAMILY_ROW

// In a constant expression, a name without a row does not compile.
constexpr const FamilyRow &family_row(std::string_view name) {
    for (const FamilyRow &row : families)
        if (name == row.name)
            return row;
    missing_row("families", 0);
}

} // namespace rl
