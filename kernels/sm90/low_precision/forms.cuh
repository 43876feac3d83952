// The forms of wgmma that these kernels add to the mainloop's. All have k contiguous in both operands.
#pragma once

#include "ptx/wgmma_k_major.cuh"
#include "sm90/pipeline/mainloop.cuh"

namespace rl::sm90 {

struct OperandTypes {
    rl_type a, b;
};

// A loop tests for them in this order.
constexpr OperandTypes k_major_types[] = {{RL_E4M3, RL_E4M3}, {RL_E4M3, RL_E5M2}, {RL_E5M2, RL_E4M3},
                                          {RL_E5M2, RL_E5M2}, {RL_I8, RL_I8},     {RL_TF32, RL_TF32},
                                          {RL_F16, RL_F16},   {RL_BF16, RL_BF16}};
constexpr unsigned e4m3_form = 0x01U << first_added_form, fp8_forms = 0x0fU << first_added_form;
constexpr int int8_form = first_added_form + 4;
constexpr unsigned wide_sum_forms = 0xf0U << first_added_form; // those that need no promotion

inline int k_major_form(rl_type a, rl_type b) {
    int form = first_added_form;
    for (const OperandTypes &types : k_major_types) {
        if (types.a == a && types.b == b)
            return form;
        form++;
    }
    missing_row("wgmma's operand types", a);
}

// Marks accumulators that hold the bits of floats or of int32_t, whichever the form sums in.
struct SumBits;

template <class Tile>
struct Sums<Tile, SumBits> {
    uint32_t registers[Tile::fragments][Tile::n / 2];

    PTX_DEVICE float at(int fragment, int i) const { return ptx::bit_cast<float>(registers[fragment][i]); }
};

template <int Form>
struct FormTraits<Form, true> {
    static constexpr rl_type a_type = k_major_types[Form - first_added_form].a;
    static constexpr rl_type b_type = k_major_types[Form - first_added_form].b;
    static constexpr bool a_transposed = false, b_transposed = false;

    template <int N>
    PTX_DEVICE static void multiply(uint32_t *sums, uint64_t a, uint64_t b, bool add = true) {
        ptx::wgmma_k_major<N, a_type, b_type>(sums, a, b, add);
    }
};

} // namespace rl::sm90
