// TMA, mbarriers, wgmma and clusters.
#include "scenario.h"

using namespace ptx;

namespace {

constexpr uint32_t box_bytes = 64 * 128;
constexpr size_t shared_bytes = 2 * box_bytes + 8;

enum class Fault {
    none,
    barrier_not_published,
    load_not_awaited,
    too_many_bytes,
    too_few_bytes,
    misaligned_box,
    no_wgmma_fence,
    sums_read_early,
    sums_written_early,
    operand_overwritten,
    no_proxy_fence,
    source_overwritten,
    store_not_awaited,
    no_cluster_wait,
    peer_exited,
    arrival_not_awaited,
    arrival_not_released,
};

uint32_t barrier() {
    return shared_base() + 2 * box_bytes;
}

void load_both_boxes(const Arguments &p, Fault fault) {
    if (me() == 0)
        barrier_init(barrier(), 1);
    if (fault != Fault::barrier_not_published)
        sync_block();
    if (me() == 32) {
        const uint32_t boxes = fault == Fault::too_many_bytes ? 3 : fault == Fault::too_few_bytes ? 1 : 2;
        barrier_arrive_expecting(barrier(), boxes * box_bytes);
        load_box(shared_base(), &p.input_map, {fault == Fault::misaligned_box ? 4 : 0, 0, 0, 0}, barrier(),
                 0);
        load_box(shared_base() + box_bytes, &p.input_map, {0, 64, 0, 0}, barrier(), 0);
    }
    if (fault != Fault::load_not_awaited)
        barrier_wait(barrier(), 0);
}

// The first box is A, stored m x k. The second is B, stored k x n.
template <Fault planted>
void product(Arguments p) {
    const Fault fault = p.faulty ? planted : Fault::none;
    load_both_boxes(p, fault);
    float d[32];
    if (fault != Fault::no_wgmma_fence)
        wgmma_fence();
    for (int step = 0; step < 4; step++) {
        wgmma<64, RL_F16, false, true>(d, matrix_descriptor(shared_base() + 32 * step, 0, 1024),
                                       matrix_descriptor(shared_base() + box_bytes + 2048 * step, 0, 1024),
                                       step != 0);
        wgmma_commit();
    }
    wgmma_wait<1>();
    if (fault == Fault::sums_written_early)
        d[3] = 0;
    if (fault == Fault::operand_overwritten && me() == 0)
        store_shared(shared_base() + 2 * box_bytes - 4, 0U);
    const float early = d[0];
    wgmma_wait<0>();
    if (fault == Fault::sums_read_early)
        d[0] = early;
    for (int i = 0; i < 32; i++) {
        const int row = 16 * warp_index() + lane_index() / 4 + i / 2 % 2 * 8;
        write(p, 64 * row + i / 4 * 8 + lane_index() % 4 * 2 + i % 2, bit_cast<uint32_t>(d[i]));
    }
}

uint32_t box_product(int index) {
    float sum = 0;
    for (int k = 0; k < 64; k++)
        sum += input_half(index / 64 * 64 + k) * input_half((64 + k) * 64 + index % 64);
    return bit_cast<uint32_t>(sum);
}

// The box starts at row 96, so half of it lies outside the tensor.
template <Fault planted>
void staged_store(Arguments p) {
    const Fault fault = p.faulty ? planted : Fault::none;
    for (int i = me(); i < 2048; i += 128)
        store_shared(shared_word(i ^ (i / 32 % 8 * 4)), read(p, i));
    if (fault != Fault::no_proxy_fence)
        fence_async_proxy();
    sync_block();
    if (me() != 0)
        return;
    store_box(&p.output_map, {0, 96, 0, 0}, shared_base(), 0);
    commit_stores();
    if (fault == Fault::source_overwritten)
        store_shared(shared_base(), 0U);
    if (fault != Fault::store_not_awaited)
        wait_stores_read<0>();
}

uint32_t last_rows(int index) {
    return index < 96 * 32 ? 0 : input_word(index - 96 * 32);
}

// Each of two blocks sends one box to both, and then writes out that box from its peer's memory.
template <Fault planted>
void multicast(Arguments p) {
    const Fault fault = p.faulty ? planted : Fault::none;
    const int rank = cluster_rank();
    if (me() == 0)
        barrier_init(barrier(), 1);
    sync_block();
    const auto sync_cluster = [&](Fault skipped_by) {
        if (fault == skipped_by)
            return;
        cluster_arrive();
        cluster_wait();
    };
    sync_cluster(Fault::no_cluster_wait);
    if (me() == 0) {
        barrier_arrive_expecting(barrier(), 2 * box_bytes);
        multicast_box(shared_base() + rank * box_bytes, &p.input_map, {0, 64 * rank, 0, 0}, barrier(), 3, 0);
    }
    barrier_wait(barrier(), 0);
    sync_cluster(Fault::no_cluster_wait);
    for (int i = 2048 * rank + 4 * me(); i < 2048 * (rank + 1); i += 4 * 128) {
        const uint32_t address = cluster_address(shared_word(i ^ (i / 32 % 8 * 4)), 1 - rank);
        store_global(p.output + i, load_cluster<Vector<uint32_t, 4>>(address));
    }
    sync_cluster(Fault::peer_exited);
}

// Each of two blocks arrives at the other's barrier. A wait for that, or a releasing barrier, lets it land.
template <Fault planted>
void remote_arrival(Arguments p) {
    if (me() == 0)
        barrier_init(barrier(), 1);
    cluster_arrive();
    cluster_wait();
    if (me() == 0)
        barrier_arrive_cluster(cluster_address(barrier(), 1 - cluster_rank()));
    if (planted == Fault::arrival_not_awaited && !p.faulty)
        barrier_wait(barrier(), 0);
    if (planted == Fault::arrival_not_released && !p.faulty)
        cluster_arrive();
    else
        cluster_arrive_relaxed();
    cluster_wait();
    const int word = 32 * cluster_rank() + me();
    write(p, word, load_global<uint32_t>(p.input + word));
}

void copies_on_a_barrier(Arguments p) {
    if (me() == 0)
        barrier_init(barrier(), p.faulty ? 31 : 32);
    sync_block();
    if (warp_index() == 0) {
        copy_async<4>(shared_word(4 * me()), p.input + me());
        barrier_arrive_after_copies(barrier());
    } else {
        barrier_wait(barrier(), 0);
        write(p, lane_index(), load_shared<uint32_t>(shared_word(4 * lane_index())));
    }
}

} // namespace

#define PRODUCT(fault)                                                                                       \
    { {#fault, {}, 128, shared_bytes}, product<Fault::fault>, words, box_product }
#define STORE(fault)                                                                                         \
    { {#fault, {}, 128, shared_bytes}, staged_store<Fault::fault>, words, last_rows }
#define MULTICAST(fault)                                                                                     \
    { {#fault, {2}, 128, shared_bytes, {2}}, multicast<Fault::fault>, words, input_word }
#define ARRIVAL(fault)                                                                                       \
    { {#fault, {2}, 32, shared_bytes, {2}}, remote_arrival<Fault::fault>, 64, input_word }

const std::vector<Scenario> hopper_scenarios = {
    PRODUCT(barrier_not_published),
    PRODUCT(load_not_awaited),
    PRODUCT(too_many_bytes),
    PRODUCT(too_few_bytes),
    PRODUCT(misaligned_box),
    PRODUCT(no_wgmma_fence),
    PRODUCT(sums_read_early),
    PRODUCT(sums_written_early),
    PRODUCT(operand_overwritten),
    STORE(no_proxy_fence),
    STORE(source_overwritten),
    STORE(store_not_awaited),
    MULTICAST(no_cluster_wait),
    MULTICAST(peer_exited),
    ARRIVAL(arrival_not_awaited),
    ARRIVAL(arrival_not_released),
    {{"copies_on_a_barrier", {}, 64, shared_bytes}, copies_on_a_barrier, 32, input_word},
};
