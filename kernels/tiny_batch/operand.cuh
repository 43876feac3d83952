// A or B of a block's items, and its copy into shared memory. There the stored rows of all the items, its
// lines, follow each other as in one tall matrix. What pads a line is never written, and may hold anything.
#pragma once

#include "core/integers.cuh"
#include "core/tensor.cuh"
#include "ptx/all.cuh"

namespace rl::tiny_batch {

// The part that depends on the problem alone.
struct OperandShape {
    Divisor lines; // of one item
    int line_bytes, ld_bytes;
    bool k_major;
    uint32_t offset, pitch; // in shared memory
    uint32_t skew;          // further bytes after every fourth line

    PTX_HOST_DEVICE uint32_t offset_of(int line) const { return offset + line * pitch + (line >> 2) * skew; }
};

struct Operand : OperandShape {
    Batched items;
    bool is_tall; // in global memory too
    int chunk_bytes;
    // A thread keeps to one chunk of the line, so that each further copy costs it two additions.
    Divisor chunks;
    int lines_at_once;
};

// Source gives the address of this thread's chunk of a line, and `to` lacks only the line's offset.
template <int Bytes, class Source>
PTX_DEVICE void copy_chunks(const Operand &operand, uint32_t to, int first_line, int lines, Source source) {
    const int step = operand.lines_at_once;
    if constexpr (Bytes >= 4 && ptx::architecture >= 80) {
        PTX_UNROLL_BY(2)
        for (int line = first_line; line < lines; line += step)
            ptx::copy_async<Bytes>(to + operand.offset_of(line), source(line));
    } else {
        using Chunk = ptx::Vector<uint16_t, Bytes / 2>;
        constexpr int in_flight = Bytes <= 4 ? 12 : 4;
        PTX_NO_UNROLL
        for (int line = first_line; line < lines; line += in_flight * step) {
            Chunk chunks[in_flight] = {};
            PTX_UNROLL
            for (int i = 0; i < in_flight; i++)
                if (line + i * step < lines)
                    chunks[i] = ptx::load_global<Chunk>(source(line + i * step));
            PTX_UNROLL
            for (int i = 0; i < in_flight; i++)
                if (line + i * step < lines)
                    ptx::store_shared(to + operand.offset_of(line + i * step), chunks[i]);
        }
    }
}

template <int Bytes>
PTX_DEVICE void copy_lines(const Operand &operand, int first_item, int items) {
    const int lines = items * operand.lines.value;
    PTX_NO_UNROLL
    for (int slot = ptx::thread_index(); slot < operand.chunks.value * operand.lines_at_once;
         slot += ptx::block_threads()) {
        const Division place = operand.chunks.divide(slot);
        const int along = place.remainder * Bytes;
        const uint32_t to = ptx::shared_base() + along;
        if (operand.is_tall) {
            const char *const first = operand.items.first + first_item * operand.items.stride_bytes + along;
            copy_chunks<Bytes>(operand, to, place.quotient, lines,
                               [&](int line) { return first + int64_t{line} * operand.ld_bytes; });
        } else {
            copy_chunks<Bytes>(operand, to, place.quotient, lines, [&](int line) {
                const auto [item, row] = operand.lines.divide(line);
                return operand.items.item(first_item + item) + int64_t{row} * operand.ld_bytes + along;
            });
        }
    }
}

// By the whole block, which may read both operands afterwards.
template <int ElementBytes>
PTX_DEVICE void load_operands(const Operand (&operands)[2], int first_item, int items) {
    const auto load = [&](const Operand &operand) {
        if (operand.chunk_bytes == 16)
            copy_lines<16>(operand, first_item, items);
        else if (operand.chunk_bytes == 8)
            copy_lines<8>(operand, first_item, items);
        else if (operand.chunk_bytes == 4)
            copy_lines<4>(operand, first_item, items);
        else
            copy_lines<ElementBytes>(operand, first_item, items);
    };
    load(operands[0]);
    load(operands[1]);
    if constexpr (ptx::architecture >= 80) {
        ptx::commit_copies();
        ptx::wait_copies<0>();
    }
    ptx::sync_block();
}

} // namespace rl::tiny_batch
