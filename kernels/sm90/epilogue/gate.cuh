// A gate multiplies two sums that one thread holds, so the product with 2n columns never leaves its
// registers.
#pragma once

#include "sm90/epilogue/row_major.cuh"

namespace rl::sm90 {

struct Gate {
    rl_act act;
    float alpha;

    PTX_DEVICE float apply(float gate_sum, float up_sum) const {
        return gated(act, alpha * gate_sum, alpha * up_sum);
    }
};

// What the mainloop sees of a tile of the result: its columns of B0, and then the same ones of B1.
template <class Result>
struct Doubled : Result {
    static constexpr int n = 2 * Result::n;
    static constexpr bool moves_registers = Result::consumers >= 2 && n >= 128;
};

// Its Output has nothing left to do but round. It takes every tile, since a gated sum is never split.
template <class Tile, int Type>
class GatedEpilogue : public RowMajorEpilogue<Tile, Type, false> {
    using Plain = RowMajorEpilogue<Tile, Type, false>;

  public:
    static constexpr bool is_general = false;

    PTX_DEVICE GatedEpilogue(const Output &output, const Seat &seat, const Gate &gate)
        : Plain(output, seat), seat(seat), gate(gate) {}

    PTX_DEVICE bool take(const Work &work, const Sums<Doubled<Tile>, float> &sums, bool later) {
        static_assert(Tile::fragments == 1, "the two halves lie side by side in one accumulator");
        Sums<Tile, float> results;
        PTX_UNROLL
        for (int i = 0; i < Tile::n / 2; i++)
            results.registers[0][i] = gate.apply(sums.at(0, i), sums.at(0, Tile::n / 2 + i));
        if (Plain::take(work, results, later))
            return true;
        if constexpr (Plain::is_general) {
            for_each_chunk(results, seat, Plain::rows(work),
                           [&](Chunk<Tile> &chunk) { Plain::finish(work, chunk); });
            Plain::hold_nothing();
        }
        return true;
    }

  private:
    const Seat &seat;
    const Gate &gate;
};

} // namespace rl::sm90
