// Operands as the loaders of an implicit GEMM need them. One that is stored otherwise is first copied into
// scratch, as part of the timed launch. A copy has each element once: none of them is an im2col buffer.
#pragma once

#include "warp/conv/geometry.cuh"

namespace rl::warp::conv {

// Up to four channels fill only half a chunk, so chunk u of a row can hold two taps' pixels: those in column
// first + u * spacing, and `partner` columns from it.
struct Pairing {
    int first, spacing, partner;
    int64_t chunks; // in a row; 0 if pixels are not paired
};

// For tensor cores 16-bit values with the channels last, each group's in whole 16-byte chunks. For CUDA cores
// fp32 in either layout.
struct Activations {
    Planes stored, planes;
    bool on_tensor_cores;
    int unit;             // the elements in one load
    size_t scratch_bytes; // a multiple of 256; 0 if it is read where it is

    Pairing pairing;

    Activations(const Planes &stored, bool on_tensor_cores, int unit, Pairing pairing = {});

    int64_t units() const { return planes.elements() / unit; }

    // Completes `planes`.
    int copy(rl_call *call, char *scratch);
};

// A sweep's filter as one matrix for each phase and group, with a row for each channel of the output.
class FilterRows {
  public:
    FilterRows(const rl_conv &conv, const Sweep &sweep, int64_t padded_channels, bool on_tensor_cores);

    size_t scratch_bytes() const;
    int pack(rl_call *call, const PhaseSet &set, char *scratch, Matrix &matrix) const;

  private:
    Planes filter;
    Axis y, x, z;
    int64_t channels, row_bytes, phases = 0;
    bool to_halves, taps_first, in_place;
};

} // namespace rl::warp::conv
