// The fragments are those that kernels/ptx/mma_8bit.cuh describes.
#include "emulator/mma_8bit.h"

#include "emulator/machine.h"
#include "emulator/wgmma_8bit.h"

namespace emulator {

namespace {

void gather(Warp &warp, ByteRow (&rows)[16], ByteColumns &columns) {
    const ByteFragments &first = warp.argument<ByteFragments>(0);
    const ByteValue *const of_a = byte_values(first.a_type), *const of_b = byte_values(first.b_type);
    for (int lane = 0; lane < warp_lanes; lane++) {
        const ByteFragments &own = warp.argument<ByteFragments>(lane);
        for (int i = 0; i < 16; i++) {
            const ByteValue byte = of_a[own.a[i / 4] >> i % 4 * 8 & 0xff];
            const int k = i / 8 * 16 + lane % 4 * 4 + i % 4;
            ByteRow &row = rows[lane / 4 + i / 4 % 2 * 8];
            row.values[k] = byte.value;
            row.powers[k] = byte.power;
        }
        for (int i = 0; i < 8; i++) {
            const ByteValue byte = of_b[own.b[i / 4] >> i % 4 * 8 & 0xff];
            const int k = i / 4 * 16 + lane % 4 * 4 + i % 4;
            columns.values[k][lane / 4] = byte.value;
            columns.powers[k][lane / 4] = byte.power;
        }
    }
}

// fp8 sums keep 14 bits, as in wgmma, so that a kernel which never promotes them fails here too.
bool multiply(Warp &warp) {
    ByteRow rows[16];
    ByteColumns columns;
    gather(warp, rows, columns);
    const auto add_products =
        warp.argument<ByteFragments>(0).a_type == RL_I8 ? add_int8_products : add_fp8_products;
    for (int row = 0; row < 16; row++) {
        const auto pair = [&](int i) {
            return static_cast<uint32_t *>(warp.argument<ByteFragments>(row % 8 * 4 + i).d) + row / 8 * 2;
        };
        uint32_t sums[8];
        for (int i = 0; i < 4; i++)
            memcpy(sums + 2 * i, pair(i), 2 * sizeof *sums);
        add_products(sums, rows[row], columns);
        for (int i = 0; i < 4; i++)
            memcpy(pair(i), sums + 2 * i, 2 * sizeof *sums);
    }
    return true;
}

} // namespace

void mma_m16n8k32(ByteFragments fragments, Site site) {
    static constexpr Collective collective = {"mma.sync", multiply};
    meet(collective, &fragments, site);
}

} // namespace emulator
