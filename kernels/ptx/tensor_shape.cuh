// What describes a tensor to the copy engine (TMA). Shared with the emulator.
#pragma once

#include <stdint.h>

namespace ptx {

// Opaque. It must lie in the kernel's parameters or in global memory.
struct alignas(64) TensorMap {
    uint64_t words[16];
};

// In shared memory, address bits 4 and up are XORed with bits 7 and up: 1, 2 or 3 bits of them.
enum class Swizzle { none, bytes32, bytes64, bytes128 };

// Dimension 0 is contiguous. A box lies densely in shared memory, dimension 0 first, and then swizzled.
// Outside `sizes`, loads read zeros and stores write nothing.
struct TensorShape {
    const void *base = nullptr; // a multiple of 16
    int element_bytes = 2;      // 1, 2 or 4
    int rank = 2;               // up to 5
    uint64_t sizes[5] = {};     // 1 to 2^32
    uint64_t strides[5] = {};   // in bytes, multiples of 16 below 2^40; strides[0] is ignored
    uint32_t box[5] = {};       // 1 to 256; box[0] spans a multiple of 16 bytes, and at most the swizzle
    Swizzle swizzle = Swizzle::bytes128;
    int l2_fetch_bytes = 128;    // a miss in L2 fetches this much: 0 (only what is asked), 64, 128 or 256
    bool rounds_to_tf32 = false; // loads round fp32 elements to nearest, where tensor cores would truncate
};

// Makes a map of (channel, x, y, image) an im2col map, whose box is box[0] channels of box[1] pixels. Along x
// and y, pixels go in `steps` from `lower` to at most the last coordinate plus `upper`, row after row and
// image after image. A load names its first pixel, and a tap that is added to each. A map of rank 5 has
// planes between y and the image, and narrower limits.
struct PixelWalk {
    int lower[3], upper[3]; // -128 to 127; -16 to 15 at rank 5
    int steps[3];           // 1 to 8
};

struct Tap {
    uint16_t x, y, z; // up to 255; up to 31 at rank 5
};

// How soon L2 should drop the lines that a copy touches.
enum class Eviction { normal, first };

} // namespace ptx
