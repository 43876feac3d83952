// What the parts of the halo kernel agree on.
//
// A block computes 128 channels of a patch of 8 x Width pixels. It keeps 64 channels of the patch and its
// halo in shared memory, and each tap is the same memory at another offset, so the input is read once and not
// once a tap. Pixels lie column after column: the 8 rows that wgmma reads together are one column of the
// patch.
//
// In three dimensions a patch lies in one plane, and each of the filter's planes brings further chunks of
// channels.
#pragma once

#include "core/integers.cuh"
#include "sm90/pipeline/ring.cuh"

namespace rl::sm90 {

constexpr int halo_channels = 128, patch_height = 8;
constexpr int halo_threads = 384, halo_consumer_warps = 8, converter_warps = 3;
constexpr int piece_channels = 8;  // of a box of NCHW input
constexpr int most_warp_slots = 4; // for such pieces

// Shared memory: barriers, staging, the stages of the filter, those of the halo, and the slots.
constexpr int ring_barrier_bytes = 640, halo_barrier_bytes = 2048, halo_staging_bytes = 4096;
constexpr int halo_stages_offset = halo_barrier_bytes + halo_consumer_warps * halo_staging_bytes;

// Under NCHW, the rows of a patch must be whole 16-byte chunks.
PTX_HOST_DEVICE constexpr bool takes_planes(int width) {
    return width % 8 == 0;
}

struct Patch {
    int channel, x, y, plane, image;
};

// A tensor map has one coordinate for the plane and the image together.
struct PlaneIndex {
    int depth, image_step;

    // Outside the tensor if the plane is.
    PTX_DEVICE int of(int image, int plane) const {
        return static_cast<uint32_t>(plane) < static_cast<uint32_t>(depth) ? image * image_step + plane : -1;
    }
};

struct HaloShape {
    RingShape filters, halos;
    int warp_slots, piece_bytes;
    int patches, blocks;
    int sides; // 2 if there are so few channels that the warpgroups take patches side by side, else 1
    Divisor channel_tiles, across, down, deep;
    int chunks, taps, filter_width; // for one plane of the filter
    int filter_depth;
    int corner_z,
        plane_step; // the input's plane under the filter's first, from the patch's, and under the next
    PlaneIndex input_planes, result_planes;
    int corner_x, corner_y; // of the halo, from the patch's
    int width, height;      // of the halo
    // In pixels: the first tap's offset, and the steps along a row of the filter and from its end to the
    // next.
    int first_offset, offset_step, offset_wrap;

    template <int Width>
    PTX_DEVICE Patch patch(int index) const {
        const auto [place, tile] = channel_tiles.divide(index);
        // Planes go before places, so that blocks which read the same planes run together.
        const auto [in_plane, plane] = deep.divide(place);
        const auto [line, x] = across.divide(in_plane);
        const auto [image, y] = down.divide(line);
        return {tile * halo_channels, x * sides * Width, y * patch_height, plane, image};
    }

    PTX_DEVICE int input_plane(const Patch &patch, int filter_plane) const {
        return input_planes.of(patch.image, patch.plane + corner_z + filter_plane * plane_step);
    }

    PTX_DEVICE Ring filter_ring(uint32_t shared) const { return ring(filters, shared, 0, 0); }

    PTX_DEVICE Ring halo_ring(uint32_t shared) const { return ring(halos, shared, 1, bytes_of(filters)); }

    PTX_DEVICE static uint32_t slot_barriers(uint32_t shared, int warp) {
        return shared + 2 * ring_barrier_bytes + 8 * most_warp_slots * warp;
    }

    PTX_HOST_DEVICE uint32_t slots(uint32_t shared, int warp) const {
        return shared + halo_stages_offset + bytes_of(filters) + bytes_of(halos) +
               warp * warp_slots * piece_bytes;
    }

    PTX_HOST_DEVICE static int bytes_of(const RingShape &ring) { return ring.stages * ring.stage_bytes; }

  private:
    PTX_DEVICE static Ring ring(const RingShape &shape, uint32_t shared, int index, int offset) {
        return {shape, shared + index * ring_barrier_bytes,
                halo_stages_offset + offset - index * ring_barrier_bytes};
    }
};

} // namespace rl::sm90
