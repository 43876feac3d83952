// 8-bit numbers on the emulator.
#pragma once

#include "ptx/fp8_software.cuh"

namespace ptx {

using software::e4m3_to_float;
using software::floats_to_e4m3x2;
using software::floats_to_e5m2x2;

inline float e5m2_to_float(uint8_t bits) {
    return f16_to_float(static_cast<uint16_t>(bits << 8));
}

inline uint8_t load_byte(const void *address, EMULATOR_SITE) {
    uint8_t value;
    emulator::load_global(&value, address, 1, site);
    return value;
}

inline void store_byte_if(bool wanted, void *address, uint8_t value, EMULATOR_SITE) {
    if (wanted)
        emulator::store_global(address, &value, 1, site);
}

} // namespace ptx
