// How the filter slides over the operand that TMA gathers: x, or dy in dgrad.
//
// dgrad takes dx one phase of the stride at a time. A phase is a dense convolution of dy with those taps that
// reach it, so no zeros are multiplied. The other passes have one phase.
#pragma once

#include "core/conv_axes.cuh"
#include "sm90/pipeline/schedule.cuh"

namespace rl::sm90 {

constexpr int largest_stride = 8;

struct AxisPhase {
    uint8_t origin; // of its positions in dx
    uint8_t taps, first_tap;
    uint8_t first_shift; // how far from a position's corner that tap reads
};

struct WindowAxis {
    AxisPhase phases[largest_stride]; // those with the most taps first
    Divisor positions;                // of a phase
    int16_t tap_step, shift_step;     // between the taps of a phase
    int16_t first_corner, corner_step;

    PTX_DEVICE int corner(int position) const { return first_corner + position * corner_step; }
};

struct Phase {
    AxisPhase x, y, z;

    PTX_HOST_DEVICE int taps() const { return x.taps * y.taps * z.taps; }
};

struct Position {
    int across, down, deep, image;
};

// Where an im2col load begins.
struct Corner {
    ptx::Coordinates at;
    int plane;
};

// One thread issues all the loads, and a third axis slows it by up to a sixth. So each tile has two kernels.
template <class Tile, bool Deep>
struct WithDepth : Tile {
    static constexpr bool deep = Deep;
};

struct Window {
    WindowAxis x, y;
    Divisor phases_across;
    bool has_depth;
    bool has_phases; // a work item's batch is its phase
    Divisor chunks;  // of 64 channels in a tap
    Divisor phases_down;
    WindowAxis z;

    template <bool Deep>
    PTX_DEVICE Phase phase(int batch) const {
        const auto along_z = [&](int deep) { return Deep ? z.phases[deep] : AxisPhase{0, 1, 0, 0}; };
        if (!has_phases)
            return {x.phases[0], y.phases[0], along_z(0)};
        const auto [line, across] = phases_across.divide(batch);
        const auto [deep, down] = Deep ? phases_down.divide(line) : Division{0, line};
        return {x.phases[across], y.phases[down], along_z(deep)};
    }

    template <bool Deep>
    PTX_DEVICE Position position(int pixel) const {
        const auto [line, across] = x.positions.divide(pixel);
        const auto [plane, down] = y.positions.divide(line);
        const auto [image, deep] = Deep ? z.positions.divide(plane) : Division{plane, 0};
        return {across, down, deep, image};
    }

    template <bool Deep>
    PTX_DEVICE Corner corner(int pixel) const {
        const Position at = position<Deep>(pixel);
        return {{0, x.corner(at.across), y.corner(at.down), at.image}, z.corner(at.deep)};
    }
};

// Shortens work items to the taps of their phase. As they get shorter, teams take them back and forth.
template <class Tile>
class PhaseQueue {
  public:
    PTX_DEVICE PhaseQueue(const Schedule &schedule, const Window &window)
        : queue(schedule), schedule(schedule), window(window) {}

    PTX_DEVICE bool next(Work &work) {
        if (!queue.next(work))
            return false;
        if (window.has_phases)
            shorten(work);
        return true;
    }

  private:
    PTX_DEVICE void shorten(Work &work) {
        const Phase phase = window.phase<Tile::deep>(work.batch);
        const int steps = phase.taps() * window.chunks.value;
        work.k_begin = ptx::min(work.k_begin, steps);
        work.k_end = ptx::min(work.k_end, steps);
        if (schedule.reduction == Reduction::none) {
            queue.skip(turn_shift);
            turn_shift = -turn_shift;
        }
    }

    WorkQueue<Tile> queue;
    const Schedule &schedule;
    const Window &window;
    int turn_shift = schedule.teams - 1 - 2 * schedule.team();
};

// The window, and the same for TMA. Returns 0, or rl_fail(...) if TMA cannot slide it.
int make_window(rl_call *call, Window &window, ptx::PixelWalk &walk);

} // namespace rl::sm90
