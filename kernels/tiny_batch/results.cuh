// From a block's sums to its results. Threads hold runs of four columns. Where storing those would write
// pieces of sectors, the sums meet at the start of shared memory first, and leave in the order of memory.
#pragma once

#include "core/integers.cuh"
#include "core/output.cuh"
#include "ptx/thread.cuh"

namespace rl::tiny_batch {

struct Results {
    Output<RowMajor> output;
    int m, n;
    bool is_staged;
    bool only_rounds; // to the operands' type, with no staging: a kernel may then store by itself
    uint32_t pitch;   // of the staged sums

    // Staged sums leave by pieces: all the block's items if they follow each other like the rows of one
    // matrix, and else each item. A thread takes one run from each quarter of a piece's rows.
    bool is_tall;
    Divisor row_runs, quarter_rows;

    // `item` counts in the block.
    template <int Count>
    PTX_DEVICE void put(int first_item, int item, Runs<4, Count> &runs) const {
        if (!is_staged) {
            output.finish(first_item + item, runs);
            return;
        }
        PTX_UNROLL
        for (int i = 0; i < Count; i++)
            if (runs.inside[i])
                ptx::store_shared(address_of(item * m + runs.row[i], runs.column[i]), runs.values[i]);
    }

    // By the whole block, after every `put`.
    PTX_DEVICE void flush(int first_item, int items) const {
        if (!is_staged)
            return;
        ptx::sync_block();
        if (output.run >= 4)
            store_staged<4>(first_item, items);
        else
            store_staged<1>(first_item, items);
    }

  private:
    PTX_DEVICE uint32_t address_of(int line, int column) const {
        return ptx::shared_base() + line * pitch + column * 4;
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
