// The mainloop: a consumer warpgroup multiplies the stages of one work item.
#pragma once

#include "core/arithmetic.cuh"
#include "sm90/pipeline/ring.cuh"
#include "sm90/pipeline/sums.cuh"

#include <type_traits>

namespace rl::sm90 {

// What wgmma must know at compile time. Each form is a loop of a few dozen instructions, so one kernel
// holds all that it needs, and they share everything else.
PTX_HOST_DEVICE constexpr int form_of(Arithmetic arithmetic, bool a_transposed, bool b_transposed) {
    return 4 * static_cast<int>(arithmetic) + 2 * a_transposed + b_transposed;
}

// A kernel's forms, one bit each, all have the same kind of accumulator.
constexpr unsigned float_forms = 0x0ff, half_forms = 0xf00;

// Those that multiply this type and sum in fp32.
constexpr unsigned forms_of(rl_type operands) {
    for (const ArithmeticRow &row : arithmetics)
        if (row.stored == operands && row.accumulator == RL_F32)
            return 0xfU << 4 * static_cast<int>(row.arithmetic);
    missing_row("the tensor cores' types", operands);
}

template <class Tile, unsigned Forms>
using SumsOf = Sums<Tile, std::conditional_t<(Forms & half_forms) != 0, uint32_t, float>>;

// Forms from here on are not of form_of, and those who add them specialise FormTraits.
constexpr int first_added_form = 16;

template <int Form, bool IsAdded = Form >= first_added_form>
struct FormTraits {
    static constexpr auto arithmetic = static_cast<Arithmetic>(Form / 4);
    static constexpr rl_type operands = operands_of(arithmetic);
    static constexpr bool a_transposed = (Form & 2) != 0, b_transposed = (Form & 1) != 0;

    template <int N, class Register>
    PTX_DEVICE static void multiply(Register *sums, uint64_t a, uint64_t b) {
        ptx::wgmma<N, operands, a_transposed, b_transposed>(sums, a, b, true);
    }
};

// The descriptors of one stage's tiles: this warpgroup's rows of A, and B.
// The upper word never changes, and adding to the lower alone saves a carry.
struct Descriptors {
    uint32_t a, b;
    uint32_t b_group_bytes = 8 * row_bytes; // from 8 rows of B to the next

    PTX_DEVICE static uint32_t low_word(uint32_t address) {
        return static_cast<uint32_t>(ptx::matrix_descriptor(address, slab_bytes, 8 * row_bytes));
    }

    PTX_DEVICE static uint64_t whole(uint32_t low, uint32_t group_bytes = 8 * row_bytes) {
        return ptx::matrix_descriptor(0, 0, group_bytes) | low;
    }
};

// Issues the wgmmas of quarter `k` of a stage. The fragments' rows of A lie `FragmentBytes` apart.
template <int N, int Form, int FragmentBytes = slab_bytes, class Register, int Fragments, int Count>
PTX_DEVICE void multiply_quarter(Register (&sums)[Fragments][Count], const Descriptors &tiles, int k) {
    using Traits = FormTraits<Form>;
    constexpr int a_advance = (Traits::a_transposed ? 16 * row_bytes : 32) / 16;
    constexpr int b_advance = (Traits::b_transposed ? 16 * row_bytes : 32) / 16;
    PTX_UNROLL
    for (int f = 0; f < Fragments; f++)
        Traits::template multiply<N>(sums[f], tiles.whole(tiles.a + k * a_advance + f * FragmentBytes / 16),
                                     tiles.whole(tiles.b + k * b_advance, tiles.b_group_bytes));
}

// Issues and commits the wgmmas of one stage, whose tiles are at `a` (this warpgroup's rows) and `b`.
template <int N, int Form, class Register, int Fragments, int Count>
PTX_DEVICE void multiply_stage(Register (&sums)[Fragments][Count], uint32_t a, uint32_t b,
                               uint32_t b_group_bytes = 8 * row_bytes) {
    const Descriptors tiles = {Descriptors::low_word(a), Descriptors::low_word(b), b_group_bytes};
    ptx::wgmma_fence();
    PTX_UNROLL
    for (int k = 0; k < step_k / 16; k++)
        multiply_quarter<N, Form>(sums, tiles, k);
    ptx::wgmma_commit();
}

// The forms in whose number this bit is set.
constexpr unsigned forms_with_bit[] = {0xaaaaaaaa, 0xcccccccc, 0xf0f0f0f0, 0xff00ff00, 0xffff0000};

// Calls function(std::integral_constant<int, form>), where the form's bit is set in `Forms`. It tests bits,
// since ptxas turns a chain of comparisons into a jump table, which a launch must fetch from memory.
template <unsigned Forms, int Bit = 4, int Form = 0, class Function>
PTX_DEVICE void with_form(int form, Function function) {
    if constexpr (Bit < 0) {
        function(std::integral_constant<int, Form>{});
    } else {
        constexpr unsigned set = Forms & forms_with_bit[Bit], clear = Forms & ~set;
        if constexpr (set == 0)
            with_form<clear, Bit - 1, Form>(form, function);
        else if constexpr (clear == 0)
            with_form<set, Bit - 1, Form | 1 << Bit>(form, function);
        else if ((form & 1 << Bit) == 0)
            with_form<clear, Bit - 1, Form>(form, function);
        else
            with_form<set, Bit - 1, Form | 1 << Bit>(form, function);
    }
}

template <class Register, int Fragments, int Count>
PTX_DEVICE void finish_steps(Register (&sums)[Fragments][Count], const Ring &ring, int last_stage) {
    ptx::wgmma_wait<0>();
    PTX_UNROLL
    for (int f = 0; f < Fragments; f++)
        ptx::pin_registers(sums[f]);
    ring.release(last_stage);
}

// issue() commits the wgmmas of the ring's stage. They stay in flight while the stage before is released, and
// during meanwhile(step).
template <class Registers, class Issue, class Meanwhile>
PTX_DEVICE void overlap_steps(Registers &sums, Ring &ring, int steps, Issue issue, Meanwhile meanwhile) {
    int previous = 0;
    int step = 0;
    ptx::mainloop_begins();
    PTX_NO_UNROLL
    do {
        ring.wait_until_full();
        issue();
        ptx::wgmma_wait<1>();
        if (step > 0)
            ring.release(previous);
        previous = ring.stage();
        ring.advance();
        meanwhile(step);
        ptx::sync_warp();
    } while (++step < steps);
    ptx::mainloop_ends();
    finish_steps(sums, ring, previous);
}

template <class Tile, unsigned Forms, class Registers, class Meanwhile>
PTX_DEVICE void multiply_overlapped(Registers &sums, int form, Ring &ring, const Seat &seat, int steps,
                                    Meanwhile meanwhile) {
    const int a_offset = seat.warp / 4 * Tile::fragments * slab_bytes;
    const auto issue = [&] {
        with_form<Forms>(form, [&](auto known) {
            multiply_stage<Tile::n, decltype(known)::value>(sums, ring.address() + a_offset,
                                                            ring.address() + Tile::m * row_bytes);
        });
    };
    overlap_steps(sums, ring, steps, issue, meanwhile);
}

// A warp can queue little more than one wgmma, so when one warpgroup alone feeds the tensor cores, all else
// must lie between the wgmmas of a step, and not between steps.
template <class Tile, int Form, class Registers>
PTX_DEVICE void multiply_tightly(Registers &sums, Ring &ring, const Seat &seat, int steps) {
    const int a_offset = seat.warp / 4 * Tile::fragments * slab_bytes;
    const uint32_t first = Descriptors::low_word(ring.first_address());
    int previous = -1;
    bool is_full = false;
    ptx::mainloop_begins();
    PTX_NO_UNROLL
    do {
        if (!is_full)
            ring.wait_until_full();
        const uint32_t low = first + ring.stage() * ring.stage_units();
        const Descriptors tiles = {low + a_offset / 16, low + Tile::m * row_bytes / 16};
        ptx::wgmma_fence();
        multiply_quarter<Tile::n, Form>(sums, tiles, 0);
        const int stage = ring.stage();
        ring.advance();
        multiply_quarter<Tile::n, Form>(sums, tiles, 1);
        is_full = ring.is_full();
        multiply_quarter<Tile::n, Form>(sums, tiles, 2);
        multiply_quarter<Tile::n, Form>(sums, tiles, 3);
        ptx::wgmma_commit();
        ptx::wgmma_wait<1>();
        if (previous >= 0)
            ring.release(previous);
        previous = stage;
    } while (--steps > 0);
    ptx::mainloop_ends();
    if (Tile::pingpong && ptx::elect_one())
        ptx::barrier_arrive(ring.turn_barrier(seat.warpgroup ^ 1));
    finish_steps(sums, ring, previous);
}

// Short steps cannot hide the choice of form, so here each form has a loop of its own.
template <class Tile, unsigned Forms, class Registers>
PTX_DEVICE void multiply(Registers &sums, int form, Ring &ring, const Seat &seat, int steps) {
    ring.make_uniform();
    steps = ptx::shuffle(steps, 0);
    with_form<Forms>(
        form, [&](auto known) { multiply_tightly<Tile, decltype(known)::value>(sums, ring, seat, steps); });
}

} // namespace rl::sm90
