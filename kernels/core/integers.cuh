// Integer helpers for the host and the device.
#pragma once

#include "ptx/number.cuh"

namespace rl {

template <class T>
PTX_HOST_DEVICE constexpr T divide_up(T value, T divisor) {
    return value / divisor + (value % divisor != 0 ? 1 : 0);
}

template <class T>
PTX_HOST_DEVICE constexpr T round_up(T value, T multiple) {
    return divide_up(value, multiple) * multiple;
}

struct Division {
    int quotient, remainder;
};

// Divides numbers from 0 to 2^31 - 1 by multiplying and shifting.
struct Divisor {
    int value = 1;
    uint32_t multiplier = 1, shift = 0;

    Divisor() = default;

    explicit Divisor(int64_t divisor) : value(static_cast<int>(divisor)) {
        while ((int64_t{1} << shift) < divisor)
            shift++;
        const auto excess = static_cast<uint64_t>((int64_t{1} << shift) - divisor);
        multiplier = static_cast<uint32_t>((excess << 32) / static_cast<uint64_t>(divisor) + 1);
    }

    PTX_HOST_DEVICE Division divide(int dividend) const {
        const auto bits = static_cast<uint32_t>(dividend);
        const auto quotient = static_cast<int>((ptx::multiply_high(bits, multiplier) + bits) >> shift);
        return {quotient, dividend - quotient * value};
    }
};

// Cuts a range into parts whose lengths differ by at most one, the longer ones first.
struct EvenCut {
    int length = 0, longer_parts = 0;

    EvenCut() = default;

    EvenCut(int64_t total, int64_t parts)
        : length(static_cast<int>(total / parts)), longer_parts(static_cast<int>(total % parts)) {}

    PTX_DEVICE int begin(int part) const { return part * length + ptx::min(part, longer_parts); }

    PTX_DEVICE int part_of(int position) const {
        return position < begin(longer_parts) ? position / (length + 1) : (position - longer_parts) / length;
    }
};

} // namespace rl
