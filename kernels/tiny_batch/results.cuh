// From a block's sums to its results. Where a thread's own stores would write pieces of sectors, the block's
// results meet at the start of shared memory first, and leave in the order of memory.
#pragma once

#include "core/integers.cuh"
#include "core/output.cuh"
#include "ptx/thread.cuh"

namespace rl::tiny_batch {

enum class Route {
    direct, // in runs of four columns
    sums,   // through shared memory as fp32, with the epilogue afterwards
    image,  // through a rounded copy of the block's part of D, which must be dense and have no epilogue
};

struct Results {
    Output<RowMajor> output;
    int m, n;
    Route route;
    bool only_rounds; // to the operands' type: a kernel may then do without `put`
    uint32_t pitch;   // in shared memory

    // Staged sums leave by pieces: all the block's items if they follow each other like the rows of one
    // matrix, and else each item. A thread takes one run from each quarter of a piece's rows.
    bool is_tall;
    Divisor row_runs, quarter_rows;

    // `item` counts in the block.
    template <int Count>
    PTX_DEVICE void put(int first_item, int item, Runs<4, Count> &runs) const {
        if (route == Route::direct) {
            output.finish(first_item + item, runs);
            return;
        }
        PTX_UNROLL
        for (int i = 0; i < Count; i++)
            if (runs.inside[i])
                ptx::store_shared(address_of(item * m + runs.row[i], runs.column[i]), runs.values[i]);
    }

    // An image begins as far off 16-byte alignment as it will in D.
    PTX_DEVICE uint32_t image_of(int first_item) const {
        return ptx::shared_base() + (static_cast<uint32_t>(ptx::bit_cast<uint64_t>(output.d.first)) +
                                     static_cast<uint32_t>(first_item) * m * pitch) %
                                        16;
    }

    // By the whole block, after every `put`.
    PTX_DEVICE void flush(int first_item, int items) const {
        if (route == Route::direct)
            return;
        ptx::sync_block();
        if (route == Route::image)
            store_image(first_item, items);
        else if (output.run >= 4)
            store_staged<4>(first_item, items);
        else
            store_staged<1>(first_item, items);
    }

  private:
    PTX_DEVICE uint32_t address_of(int line, int column) const {
        return ptx::shared_base() + line * pitch + column * 4;
    }

    PTX_DEVICE void store_image(int first_item, int items) const {
        const uint32_t begin = image_of(first_item), end = begin + items * m * pitch;
        const uint32_t chunks_begin = ptx::min((begin + 15) & ~15U, end),
                       chunks_end = ptx::max(end & ~15U, chunks_begin);
        char *const first = output.d.first + first_item * output.d.stride_bytes;
        const uint32_t thread = ptx::thread_index();
        PTX_UNROLL_BY(2)
        for (uint32_t at = chunks_begin + 16 * thread; at < chunks_end; at += 16 * ptx::block_threads())
            ptx::store_global(first + (at - begin), ptx::load_shared<Quad>(at));
        // Eight threads for each ragged end.
        const uint32_t at = (thread < 8 ? begin : chunks_end) + thread % 8 * 2;
        if (thread < 16 && at < (thread < 8 ? chunks_begin : end))
            ptx::store_global(first + (at - begin), ptx::load_shared<uint16_t>(at));
    }

    template <int Width>
    PTX_DEVICE void store_staged(int first_item, int items) const {
        const int pieces = is_tall ? 1 : items, rows = is_tall ? items * m : m;
        PTX_NO_UNROLL
        for (int unit = ptx::thread_index(); unit < pieces * quarter_rows.value * row_runs.value;
             unit += ptx::block_threads()) {
            const auto [rest, run] = row_runs.divide(unit);
            const auto [piece, row] = quarter_rows.divide(rest);
            Runs<Width, 4> runs;
            PTX_UNROLL
            for (int i = 0; i < 4; i++) {
                runs.row[i] = row + i * quarter_rows.value;
                runs.column[i] = run * Width;
                runs.inside[i] = runs.row[i] < rows;
                runs.values[i] = ptx::load_shared<ptx::Vector<float, Width>>(
                    address_of(piece * m + ptx::min(runs.row[i], rows - 1), run * Width));
            }
            output.finish(first_item + piece, runs);
        }
    }
};

} // namespace rl::tiny_batch
