// The GEMM on int4 weights. Each warpgroup takes one record of a stage, dequantises it into registers, and
// multiplies it by all the tile's rows of A with wgmma. The records of a stage lie side by side along n, or
// as slices along k. A block has one tile, and the blocks that split its k are a cluster.
#pragma once

#include "int4_weights/results.cuh"
#include "ptx/bulk_copy.cuh"
#include "ptx/cluster_shared.cuh"
#include "ptx/prefetch.cuh"
#include "sm90/int4_weights/mainloop.cuh"
#include "sm90/pipeline/block.cuh"
#include "sm90/pipeline/mainloop.cuh"
#include "sm90/pipeline/matrix_map.cuh"
#include "sm90/pipeline/ring.cuh"

namespace rl::sm90 {

// A stage holds two boxes of A for each slice, and then the records, by column and slice.
struct Int4Parameters {
    ptx::TensorMap a_map;
    Matrix a;
    int k;
    int box_bytes; // a box has no more rows than A, and what follows them in the stage may be anything
    int4_weights::Weights weights;
    ptx::Eviction eviction; // of the weights
    int4_weights::Grid grid;
    int slices_log2;
    RingShape ring;
    int4_weights::Results results;
};

PTX_HOST_DEVICE constexpr int int4_warpgroups(int rows) {
    return rows <= 64 ? 4 : 2;
}

template <class Loop, int Rows = Loop::rows>
class Int4Block : public LoneBlock {
  public:
    static constexpr int consumer_warps = 4 * int4_warpgroups(Rows);
    static constexpr int producer_registers = Rows <= 32 ? 0 : Rows <= 64 ? 32 : 40;

    PTX_DEVICE Int4Block(const Int4Parameters &p, uint32_t shared, int warp)
        : p(p), shared(shared), warp(warp), work(p.grid.work()) {}

    PTX_DEVICE void set_up(int) const {
        prefetch();
        if (!ptx::elect_one())
            return;
        if (warp < consumer_warps)
            ring().initialise(warp, consumer_warps, loaders, 4 * p.grid.across << p.slices_log2);
        else if (warp == consumer_warps + 1)
            ptx::prefetch_tensor_map(&p.a_map);
    }

    template <class Start>
    PTX_DEVICE void produce(int producer, Start start) const {
        start();
        if (producer >= loaders || !ptx::elect_one())
            return;
        if (producer == 0)
            load_weights();
        else
            load_activations(producer - 1);
    }

    PTX_DEVICE void consume() const {
        const int across = warp / 4 >> p.slices_log2, slice = warp / 4 & (slices() - 1);
        const bool is_idle = across >= p.grid.across;
        float sums[Rows / 2] = {};
        multiply(sums, slice, is_idle ? 0 : (work.steps - slice + slices() - 1) >> p.slices_log2);

        // Every load has landed, so the stages are free once all warps have read them.
        ptx::sync_named(consumers_barrier, threads);
        const int pitch = int4_weights::sums_pitch(p.grid.across);
        if (!is_idle)
            int4_weights::for_each_pair(
                sums, shared + barrier_bytes + slice * Rows * pitch + 64 * (4 * across + warp % 4), pitch,
                [](uint32_t at, Pair pair) { ptx::store_shared(at, pair); });
        finish(pitch);
    }

  private:
    static constexpr int loaders = 3, threads = 32 * consumer_warps, box_pitch = Rows * row_bytes;

    const Int4Parameters &p;
    uint32_t shared;
    int warp;
    int4_weights::Work work;

    PTX_DEVICE Ring ring() const { return {p.ring, shared, barrier_bytes}; }
    PTX_DEVICE int slices() const { return 1 << p.slices_log2; }
    PTX_DEVICE int records_offset() const { return 2 * box_pitch << p.slices_log2; }

    // Calls load(stage, barrier, first step, steps) as each stage becomes empty.
    template <class Load>
    PTX_DEVICE void fill(Load load) const {
        int done = 0;
        ring().fill((work.steps + slices() - 1) >> p.slices_log2, [&](uint32_t stage, uint32_t barrier) {
            load(stage, barrier, work.first_step + done, ptx::min(slices(), work.steps - done));
            done += slices();
        });
    }

    // With few rows the time is largely latency. So the first weights are asked for before the barriers are
    // ready, and the start of each row of A while TMA still fetches its map. Touching D spares the stores a
    // miss in the TLB.
    PTX_DEVICE void prefetch() const {
        if constexpr (Rows <= 16) {
            const int row = work.row + ptx::thread_index() / 16;
            const int64_t k =
                int64_t{work.first_step} * int4_weights::record_k + ptx::thread_index() % 16 * 32;
            if (row < p.a.extent && k < p.k && p.a.items.pointers == nullptr)
                ptx::prefetch_l2(p.a.items.item(work.batch) + row * p.a.row_bytes + 2 * k);
            if (warp == consumer_warps && ptx::lane_index() < p.grid.across)
                ptx::prefetch_range(record(ptx::lane_index(), work.first_step),
                                    ptx::min(slices(), work.steps) * p.weights.bytes);
        }
        const Output<RowMajor> &output = p.results.output;
        if (ptx::thread_index() == 64 && output.d.pointers == nullptr)
            ptx::prefetch_l2(
                output.d.item(work.batch) +
                element_bytes(output.type) *
                    output.mapping.offset(0, work.row, work.across * int4_weights::record_columns));
    }

    // Past the last column, the last records stand in.
    PTX_DEVICE const char *record(int across, int step) const {
        return p.weights.record(work.batch, ptx::min(work.across + across, p.weights.across - 1), step);
    }

    PTX_DEVICE void load_weights() const {
        const uint64_t policy = ptx::cache_policy(p.eviction);
        fill([&](uint32_t stage, uint32_t barrier, int step, int steps) {
            const int bytes = steps * p.weights.bytes;
            ptx::barrier_arrive_expecting(barrier, p.grid.across * bytes);
            PTX_NO_UNROLL
            for (int i = 0; i < p.grid.across; i++)
                ptx::load_range(stage + records_offset() + (i * p.weights.bytes << p.slices_log2),
                                record(i, step), bytes, barrier, policy);
        });
    }

    PTX_DEVICE void load_activations(int half) const {
        ptx::wait_for_previous_kernel();
        const ptx::Coordinates item = item_origin(p.a.items, work.batch);
        fill([&](uint32_t stage, uint32_t barrier, int step, int steps) {
            ptx::barrier_arrive_expecting(barrier, steps * p.box_bytes);
            PTX_NO_UNROLL
            for (int i = 0; i < steps; i++)
                ptx::load_box(stage + (2 * i + half) * box_pitch, &p.a_map,
                              {(2 * (step + i) + half) * step_k, work.row, item.z, item.w}, barrier);
        });
    }

    PTX_DEVICE void multiply(float (&sums)[Rows / 2], int slice, int stages) const {
        Ring reader = ring();
        // The shuffles keep the compiler from working these out again at every step.
        const Int4Operands first = {
            Descriptors::whole(
                ptx::shuffle(Descriptors::low_word(reader.address() + 2 * slice * box_pitch), 0)),

            ptx::shuffle(reader.address() + records_offset() + warp / 4 * p.weights.bytes, 0),
            int4_weights::LanePlace(warp % 4)};
        ptx::mainloop_begins();
        Loop::run(sums, p.weights, first, reader, stages);
        ptx::mainloop_ends();
    }

    // Each block of the cluster adds up a share of the tile, from the slices of all.
    PTX_DEVICE void finish(int pitch) const {
        constexpr int count = Rows <= 32 ? 1 : Rows <= 64 ? 2 : 4;
        const int split = p.grid.split.value, quads = p.results.quads_of(work, Rows);
        const int share = p.grid.split.divide(quads + 8 * split - 1).quotient & ~7;
        if (split > 1) {
            ptx::cluster_arrive_sharing();
            ptx::cluster_wait();
        } else {
            ptx::sync_named(consumers_barrier, threads);
        }
        p.results.template finish<count>(
            work, work.part * share, ptx::min((work.part + 1) * share, quads), threads,
            [&](Runs<4, count> &runs) {
                const auto address = [&](int slice, int i) {
                    return shared + barrier_bytes + (slice * Rows + runs.row[i]) * pitch + 4 * runs.column[i];
                };
                if (split == 1)
                    return int4_weights::add_parts(runs, slices(), [&](int slice, int i) {
                        return ptx::load_shared<Quad>(address(slice, i));
                    });
                int4_weights::add_parts(runs, split << p.slices_log2, [&](int part, int i) {
                    return ptx::load_cluster<Quad>(
                        ptx::cluster_address(address(part & (slices() - 1), i), part >> p.slices_log2));
                });
            });
        if (split > 1) {
            ptx::cluster_arrive_relaxed();
            ptx::cluster_wait();
        }
    }
};

template <class Loop>
PTX_KERNEL(128 * int4_warpgroups(Loop::rows) + 128, 1)
void sm90_int4(PTX_PARAMETERS(Int4Parameters) p) {
    run_block<Int4Block<Loop>>(p);
}

} // namespace rl::sm90
