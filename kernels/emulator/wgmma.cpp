// wgmma. Issuing one poisons its accumulators and marks its operands as being read. The product is computed
// when the four warps have come to its wait, from what shared memory holds then.
#include "emulator/number.h"
#include "emulator/shared_memory.h"
#include "emulator/wgmma_8bit.h"

#include <algorithm>

namespace emulator {

namespace {

constexpr int group_warps = 4;
constexpr int warp_rows = 16;
constexpr int depth = 16; // in pairs of bytes, whatever the type
constexpr int most_columns = 256;

// ---- Operands in shared memory ----

struct Descriptor {
    uint32_t address, leading_bytes, stride_bytes, swizzle_span;
    bool transposed;

    // Of element (i, k), where i runs along m or n.
    uint32_t address_of(uint32_t i, uint32_t k) const {
        const uint32_t span = swizzle_span;
        uint32_t offset = 0;
        if (span == 16)
            offset = i / 8 * stride_bytes + k / 8 * leading_bytes +
                     (transposed ? k % 8 * 16 + i % 8 * 2 : i % 8 * 16 + k % 8 * 2);
        else if (transposed)
            offset = 2 * i / span * leading_bytes + k / 8 * stride_bytes + k % 8 * span + 2 * i % span;
        else
            offset = i / 8 * stride_bytes + i % 8 * span + 2 * k;
        return swizzled(address + offset, span);
    }
};

Descriptor decode(uint64_t bits, bool transposed, Site site) {
    constexpr uint64_t modelled = 0xc0003fff3fff3fff;
    constexpr uint32_t spans[] = {16, 128, 64, 32};
    if ((bits & ~modelled) != 0)
        fail(site, "the matrix descriptor %#llx sets reserved bits, or a base offset, which is not modelled",
             static_cast<unsigned long long>(bits));
    const auto field = [&](int first) { return static_cast<uint32_t>(bits >> first & 0x3fff) << 4; };
    const uint32_t block = running->position.shared_base >> rank_shift << rank_shift;
    return {block | field(0), field(16), field(32), spans[bits >> 62], transposed};
}

// Calls `visit(range, i, k)` for each 16 bytes that lie together, with i counted from `first`.
template <class Visit>
void for_each_chunk(const Descriptor &operand, int first, int count, Site site, Visit visit) {
    for (int i = 0; i < count; i += operand.transposed ? 8 : 1)
        for (int k = 0; k < depth; k += operand.transposed ? 1 : 8)
            visit(in_block(operand.address_of(first + i, k), 16, 16, site), i, k);
}

void start_reading(const Descriptor &operand, int first, int count, Access access) {
    for_each_chunk(operand, first, count, access.site,
                   [&](SharedRange range, int, int) { touch(range, access, Direction::read); });
}

// Into `element(i, k)`.
template <class Element>
void read(const Descriptor &operand, int first, int count, rl_type type, Access access, Element element) {
    for_each_chunk(operand, first, count, access.site, [&](SharedRange range, int i, int k) {
        Words chunk;
        memcpy(&chunk, finish_read(range, access), sizeof chunk);
        if (type == RL_TF32) {
            const Floats values = operands_in(chunk, 0, type);
            for (int j = 0; j < 4; j++)
                element(i, k / 2 + j) = values[j];
            return;
        }
        const Floats halves[] = {operands_in(chunk, 0, type), operands_in(chunk, 1, type)};
        for (int j = 0; j < 8; j++)
            (operand.transposed ? element(i + j, k) : element(i, k + j)) = halves[j % 2][j / 2];
    });
}

// Calls `put(i, k, value)`.
template <class Put>
void read_bytes(const Descriptor &operand, int first, int count, rl_type type, Access access, Put put) {
    const ByteValue *const values = byte_values(type);
    for_each_chunk(operand, first, count, access.site, [&](SharedRange range, int i, int k) {
        const unsigned char *const bytes = finish_read(range, access);
        for (int j = 0; j < 16; j++)
            put(i, 2 * k + j, values[bytes[j]]);
    });
}

// ---- The four warps ----

Warpgroup &group_of(const Warp &warp) {
    return warp.block->warpgroups[warp.index / group_warps];
}

Warp &member(const Warp &warp, int index) {
    return *warp.block->warps[warp.index / group_warps * group_warps + index];
}

int first_row(const Warp &warp) {
    return warp.index % group_warps * warp_rows;
}

int registers_of(const WgmmaForm &form) {
    return form.n / 2 / operands_per_register(form.sums);
}

bool same(const Product &one, const Product &other) {
    return one.form.n == other.form.n && one.a == other.a && one.b == other.b && one.add == other.add;
}

// ---- Issuing ----

struct Issue {
    Product product;
    void *d;
    const uint32_t *a;
};

// The first of `products` from `start` on that has these accumulators, or null.
PendingProduct *user_of(std::vector<PendingProduct> &products, size_t start, const void *d) {
    const auto user = std::find_if(products.begin() + start, products.end(),
                                   [&](const PendingProduct &product) { return product.d[0] == d; });
    return user == products.end() ? nullptr : &*user;
}

void mark_operands(Warp &warp, const Product &product) {
    Warpgroup &group = group_of(warp);
    if (group.actor == 0)
        group.actor = warp.block->cluster->actors++;
    const Access access = async_access(warp.site, group.actor, Access::in_flight);
    if (!product.a_in_registers)
        start_reading(decode(product.a, product.form.transposed_a, warp.site), first_row(warp), warp_rows,
                      access);
    // B is read from the moment that the first of the four asks for it.
    for (int i = 0; i < group_warps; i++)
        if (member(warp, i).products.size() > warp.products.size())
            return;
    start_reading(decode(product.b, product.form.transposed_b, warp.site), 0, product.form.n, access);
}

void take_registers(Warp &warp, PendingProduct &pending, bool chained) {
    const size_t registers = registers_of(pending.product.form);
    if (!chained)
        pending.sums.resize(warp_lanes * registers);
    for (int lane = 0; lane < warp_lanes; lane++) {
        const Issue &issue = warp.argument<Issue>(lane);
        if (!same(issue.product, pending.product))
            fail(warp.site, "lanes 0 and %d give wgmma different operands", lane);
        pending.d[lane] = issue.d;
        if (issue.a != nullptr)
            std::copy_n(issue.a, 4, pending.a[lane]);
        if (!chained) {
            memcpy(&pending.sums[lane * registers], issue.d, 4 * registers);
            memset(issue.d, poison_byte, 4 * registers);
        }
    }
}

bool complete_issue(Warp &warp) {
    const Issue &issue = warp.argument<Issue>(0);
    if (!warp.wgmma_fenced)
        fail(warp.site, "wgmma without a wgmma_fence before it");
    const PendingProduct *earlier = user_of(warp.products, 0, issue.d);
    if (earlier != nullptr && earlier->product.form.n != issue.product.form.n)
        fail(warp.site, "wgmmas of different widths are in flight on the same accumulators");
    const bool chained = earlier != nullptr;
    mark_operands(warp, issue.product);
    warp.products.push_back({warp.site, issue.product, warp.committed_product_groups, {}, {}, {}});
    take_registers(warp, warp.products.back(), chained);
    return true;
}

// ---- Completing ----

// The operands of one wgmma, of 16-bit values or of tf32.
template <int Depth>
struct FloatTiles {
    float a[warp_rows][Depth], b[most_columns / 8][Depth][8];

    void read_b(const Product &product, Access access) {
        read(decode(product.b, product.form.transposed_b, access.site), 0, product.form.n,
             product.form.operands, access, [&](int i, int k) -> float & { return b[i / 8][k][i % 8]; });
    }

    void read_a(const Warp &warp, const PendingProduct &pending, Access access) {
        const Product &product = pending.product;
        if (!product.a_in_registers)
            return read(decode(product.a, product.form.transposed_a, pending.site), first_row(warp),
                        warp_rows, product.form.operands, access,
                        [&](int i, int k) -> float & { return a[i][k]; });
        for (int lane = 0; lane < warp_lanes; lane++)
            spread_a(a, lane, pending.a[lane], product.form.operands);
    }

    // Of 8 columns, whose sums a lane has at `sums + lane * registers`.
    void multiply(const WgmmaForm &form, int tile, uint32_t *sums, int registers) const {
        multiply_tile(a, b[tile], form.sums, [&](int lane) { return sums + lane * registers; });
    }
};

// The same for 8-bit values.
struct ByteTiles {
    ByteRow a[warp_rows];
    ByteColumns b[most_columns / 8];

    void read_b(const Product &product, Access access) {
        read_bytes(decode(product.b, false, access.site), 0, product.form.n, product.form.b_operands, access,
                   [&](int i, int k, ByteValue byte) {
                       b[i / 8].values[k][i % 8] = byte.value;
                       b[i / 8].powers[k][i % 8] = byte.power;
                   });
    }

    void read_a(const Warp &warp, const PendingProduct &pending, Access access) {
        read_bytes(decode(pending.product.a, false, pending.site), first_row(warp), warp_rows,
                   pending.product.form.operands, access, [&](int i, int k, ByteValue byte) {
                       a[i].values[k] = byte.value;
                       a[i].powers[k] = byte.power;
                   });
    }

    void multiply(const WgmmaForm &form, int tile, uint32_t *sums, int registers) const {
        for (int row = 0; row < warp_rows; row++) {
            const auto sum_at = [&](int column) -> uint32_t & {
                return sums[(row % 8 * 4 + column / 2) * registers + row / 8 * 2 + column % 2];
            };
            uint32_t of_row[8];
            for (int column = 0; column < 8; column++)
                of_row[column] = sum_at(column);
            (form.sums == RL_I32 ? add_int8_products : add_fp8_products)(of_row, a[row], b[tile]);
            for (int column = 0; column < 8; column++)
                sum_at(column) = of_row[column];
        }
    }
};

template <class Tiles>
void multiply(PendingProduct &pending, const Tiles &operands) {
    const WgmmaForm &form = pending.product.form;
    const int registers = registers_of(form);
    const int tiles = form.n / 8;
    if (!pending.product.add)
        std::fill(pending.sums.begin(), pending.sums.end(), 0);
    for (int tile = 0; tile < tiles; tile++)
        operands.multiply(form, tile, &pending.sums[tile * registers / tiles], registers);
}

// The sums go on to the next wgmma in flight on the same accumulators, or else into the registers.
void deliver_oldest(Warp &warp) {
    PendingProduct &pending = warp.products[0];
    if (PendingProduct *next = user_of(warp.products, 1, pending.d[0])) {
        next->sums.swap(pending.sums);
    } else {
        const size_t registers = registers_of(pending.product.form);
        for (int lane = 0; lane < warp_lanes; lane++) {
            auto *d = static_cast<uint32_t *>(pending.d[lane]);
            blame(warp, lane);
            if (std::any_of(d, d + registers, [](uint32_t bits) { return bits != UINT32_MAX; }))
                fail(pending.site, "the accumulators of this wgmma were written before its wait");
            std::copy_n(&pending.sums[lane * registers], registers, d);
        }
    }
    warp.products.erase(warp.products.begin());
}

template <class Tiles>
void complete_oldest_in(const Warp &caller) {
    static Tiles operands;
    Warpgroup &group = group_of(caller);
    const Product product = caller.products[0].product;
    const Access access = async_access(caller.products[0].site, group.actor, ++group.clock);
    operands.read_b(product, access);
    for (int i = 0; i < group_warps; i++) {
        Warp &warp = member(caller, i);
        if (warp.products.empty() || !same(warp.products[0].product, product))
            fail(access.site, "warps %d and %d of a warpgroup issue different wgmmas", caller.index,
                 warp.index);
        operands.read_a(warp, warp.products[0], access);
        multiply(warp.products[0], operands);
        deliver_oldest(warp);
        warp.known.add(access.actor, access.clock);
    }
}

void complete_oldest(const Warp &caller) {
    const size_t bytes = rl_type_bytes(caller.products[0].product.form.operands);
    (bytes == 1   ? complete_oldest_in<ByteTiles>
     : bytes == 2 ? complete_oldest_in<FloatTiles<16>>
                  : complete_oldest_in<FloatTiles<8>>)(caller);
}

bool complete_wait(Warp &warp) {
    const int64_t groups_due = warp.committed_product_groups - warp.argument<int>(0);
    const auto oldest_is_due = [&] { return !warp.products.empty() && warp.products[0].group < groups_due; };
    if (!oldest_is_due())
        return true;
    Warpgroup &group = group_of(warp);
    if (++group.waiting_warps < group_warps)
        return false;
    group.waiting_warps = 0;
    while (oldest_is_due())
        complete_oldest(warp);
    for (int i = 0; i < group_warps; i++)
        resume(member(warp, i));
    return false;
}

bool complete_fence(Warp &warp) {
    if (warp.index / group_warps >= position->block_threads / (group_warps * warp_lanes))
        fail(warp.site, "wgmma needs a whole warpgroup, and the block has %d threads",
             position->block_threads);
    warp.wgmma_fenced = true;
    return true;
}

bool complete_commit(Warp &warp) {
    warp.committed_product_groups++;
    return true;
}

} // namespace

void wgmma(WgmmaForm form, void *d, const uint32_t *a_registers, uint64_t a, uint64_t b, bool add,
           Site site) {
    static constexpr Collective collective = {"wgmma", complete_issue};
    Issue issue = {{form, a_registers != nullptr, add, a, b}, d, a_registers};
    meet(collective, &issue, site);
}

void wgmma_fence(Site site) {
    static constexpr Collective collective = {"wgmma_fence", complete_fence};
    meet(collective, nullptr, site);
}

void wgmma_commit(Site site) {
    static constexpr Collective collective = {"wgmma_commit", complete_commit};
    meet(collective, nullptr, site);
}

void wgmma_wait(int pending_groups, Site site) {
    static constexpr Collective collective = {"wgmma_wait", complete_wait};
    meet(collective, &pending_groups, site);
}

} // namespace emulator
