// The fp32 partial sums of split-K, and how one slice adds up those of others: serial, gather and stream.
#pragma once

#include "sm90/pipeline/schedule.cuh"
#include "sm90/pipeline/sums.cuh"

namespace rl::sm90 {

using Quad = ptx::Vector<float, 4>;

// How partial sums are added. Those of integers travel as their bits.
struct AddFloats {
    PTX_DEVICE float operator()(float a, float b) const { return a + b; }
};

struct AddIntegers {
    PTX_DEVICE float operator()(float a, float b) const {
        return ptx::bit_cast<float>(ptx::bit_cast<uint32_t>(a) + ptx::bit_cast<uint32_t>(b));
    }
};

// A slot holds one tile in the order of the registers: by warp, fragment, 8 columns and lane.
template <class Tile>
struct Partials {
    static constexpr int groups = Tile::n / 8, warp_quads = 32 * Tile::fragments * groups;

    PTX_DEVICE static int first_quad(const Chunk<Tile> &chunk) {
        return 32 * (chunk.index / chunk.across * groups + chunk.column / 8);
    }

    // Calls store(quad, value), counting from the lane's first.
    template <class Register, class Store>
    PTX_DEVICE static void write(const Sums<Tile, Register> &sums, Store store) {
        PTX_UNROLL
        for (int i = 0; i < Tile::fragments * groups; i++) {
            const int f = i / groups, first = i % groups * 4;
            store(32 * i, Quad{{sums.at(f, first), sums.at(f, first + 1), sums.at(f, first + 2),
                                sums.at(f, first + 3)}});
        }
    }
};

// Scratch holds anything at first, and zeroing it would cost a launch. So a raised flag is a 64-bit value
// that nothing else writes, and its one reader lowers it again.
constexpr uint64_t raised_flag = 0x7ff5c3a9'7f9d41e7;

struct Exchange {
    uint64_t *flags; // one for each warp of each slot
    Quad *partials;
};

// Each warp talks only to the warps in the same seat of other blocks.
template <class Tile>
class WarpPartials {
  public:
    PTX_DEVICE WarpPartials(const Exchange &exchange, const Schedule &schedule, const Seat &seat)
        : exchange(exchange), schedule(schedule), warp(seat.warp) {}

    template <class Register>
    PTX_DEVICE void put_for_next_kernel(const Sums<Tile, Register> &sums, const Work &work) const {
        Quad *const to = buffer(work.slot);
        Partials<Tile>::write(sums, [&](int quad, Quad value) { ptx::store_l2(to + quad, value); });
    }

    template <class Register>
    PTX_DEVICE void put(const Sums<Tile, Register> &sums, const Work &work) const {
        put_for_next_kernel(sums, work);
        if (schedule.reduction != Reduction::global)
            publish(work);
    }

    // Waits for the slots that the item gathers, and returns this lane's first quad in the first of them.
    PTX_DEVICE const Quad *await(const Work &work) const {
        if (work.gathers == 0)
            return nullptr;
        PTX_NO_UNROLL
        for (int i = 0; i < work.gathers; i += 32) {
            const bool watches = i + late_lane_index() < work.gathers;
            uint64_t *const flag =
                exchange.flags + index(work.slot - 1 - i - (watches ? late_lane_index() : 0));
            ptx::spin_until([&] { return ptx::ballot(ptx::load_token_acquire(flag) != raised_flag) == 0; });
            ptx::sync_warp();
            if (watches)
                ptx::store_global(flag, uint64_t{0});
        }
        return buffer(work.slot - work.gathers);
    }

    template <class Add = AddFloats>
    PTX_DEVICE void add(Chunk<Tile> &chunk, const Quad *first, int slots, Add plus = {}) const {
        PTX_NO_UNROLL
        for (; slots > 0;
             slots--, first += Tile::warps * Partials<Tile>::warp_quads << schedule.team_size_log2()) {
            const Quad *const from = first + Partials<Tile>::first_quad(chunk);
            PTX_UNROLL
            for (int i = 0; i < chunk.count / 4; i++) {
                const Quad quad = ptx::load_l2<Quad>(from + 32 * i);
                PTX_UNROLL
                for (int j = 0; j < 4; j++)
                    chunk.values[4 * i + j] = plus(chunk.values[4 * i + j], quad[j]);
            }
        }
    }

    // For the inner slices of a serial split, which pass their sum on.
    PTX_DEVICE void put(const Chunk<Tile> &chunk, const Work &work) const {
        Quad *const to = buffer(work.slot) + Partials<Tile>::first_quad(chunk);
        PTX_UNROLL
        for (int i = 0; i < chunk.count / 4; i++) {
            const float *const sum = &chunk.values[4 * i];
            ptx::store_l2(to + 32 * i, Quad{{sum[0], sum[1], sum[2], sum[3]}});
        }
    }

    PTX_DEVICE void publish(const Work &work) const {
        ptx::sync_warp();
        if (ptx::elect_one())
            ptx::store_token_release(exchange.flags + index(work.slot), raised_flag);
    }

    // Adds the slots that the item gathers to its chunks above row `rows`. If the item finishes, the
    // epilogue gets them, and else they are passed on.
    template <class Register, class Epilogue, class Add = AddFloats>
    PTX_DEVICE void gather(const Sums<Tile, Register> &sums, const Work &work, const Seat &seat, int rows,
                           Epilogue &epilogue, Add plus = {}) const {
        const Quad *const gathered = await(work);
        for_each_chunk(sums, seat, rows, [&](Chunk<Tile> &chunk) {
            add(chunk, gathered, work.gathers, plus);
            if (work.finishes)
                epilogue.finish(work, chunk);
            else
                put(chunk, work);
        });
        if (!work.finishes)
            publish(work);
    }

  private:
    PTX_DEVICE int64_t index(int slot) const {
        return ((int64_t{slot} << schedule.team_size_log2()) + schedule.member()) * Tile::warps + warp;
    }

    // A serial split takes turns on two buffers, since a warp's chunks may overlap.
    PTX_DEVICE Quad *buffer(int slot) const {
        if (schedule.reduction == Reduction::serial)
            slot = 2 * schedule.slices.divide(slot).quotient + slot % 2;
        return exchange.partials + index(slot) * Partials<Tile>::warp_quads + late_lane_index();
    }

    const Exchange &exchange;
    const Schedule &schedule;
    int warp;
};

} // namespace rl::sm90
