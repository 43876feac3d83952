// A or B of a block's items, and its copy into shared memory. There the stored rows of all the items, its
// lines, follow each other as in one tall matrix. What pads a line is never written, and may hold anything.
#pragma once

#include "core/integers.cuh"
#include "core/tensor.cuh"
#include "ptx/all.cuh"

namespace rl::tiny_batch {

// The part that depends on the problem alone.
struct OperandShape {
    int lines; // of one item
    int line_bytes, ld_bytes;
    bool k_major;
    uint32_t offset, pitch; // in shared memory
    uint32_t skew;          // further bytes after every fourth line

    PTX_HOST_DEVICE uint32_t offset_of(int line) const { return offset + line * pitch + (line >> 2) * skew; }
};

// It is copied by pieces: all the block's items if they are one tall matrix in global memory too, and else
// each item. A thread keeps to one chunk of a piece's lines, so that each further copy costs it next to
// nothing.
struct Operand : OperandShape {
    Batched items;
    bool is_tall;
    int chunk_bytes;
    uint32_t outer_bytes, k_bytes; // in shared memory, from one m or n to the next, and from one k
    Divisor chunks, lines_at_once; // of a line, and of a piece
};

// One thread's chunks, in lines from `line` to `end`.
template <int Bytes>
PTX_DEVICE void copy_chunks(const Operand &operand, uint32_t to, const char *from, int line, int end) {
    const int step = operand.lines_at_once.value;
    const int64_t step_bytes = int64_t{step} * operand.ld_bytes;
    const OperandShape shape = operand; // in registers
    if constexpr (Bytes >= 4 && ptx::architecture >= 80) {
        PTX_NO_UNROLL
        for (; line < end; line += step, from += step_bytes)
            ptx::copy_async<Bytes>(to + shape.offset_of(line), from);
    } else {
        using Chunk = ptx::Vector<uint16_t, Bytes / 2>;
        constexpr int in_flight = Bytes <= 4 ? 12 : 4;
        PTX_NO_UNROLL
        while (line < end) {
            Chunk chunks[in_flight] = {};
            PTX_UNROLL
            for (int i = 0; i < in_flight; i++, from += step_bytes)
                if (line + i * step < end)
                    chunks[i] = ptx::load_global<Chunk>(from);
            PTX_UNROLL
            for (int i = 0; i < in_flight; i++, line += step)
                if (line < end)
                    ptx::store_shared(to + shape.offset_of(line), chunks[i]);
        }
    }
}

template <int ElementBytes>
PTX_DEVICE void copy_operand(const Operand &operand, int first_item, int items) {
    const int pieces = operand.is_tall ? 1 : items, lines = (operand.is_tall ? items : 1) * operand.lines;
    const int slots = pieces * operand.lines_at_once.value * operand.chunks.value;
    PTX_NO_UNROLL
    for (int slot = ptx::thread_index(); slot < slots; slot += ptx::block_threads()) {
        const auto [rest, chunk] = operand.chunks.divide(slot);
        const auto [piece, line] = operand.lines_at_once.divide(rest);
        const int along = chunk * operand.chunk_bytes, first = piece * lines + line,
                  end = (piece + 1) * lines;
        const char *const from =
            operand.items.item(first_item + piece) + int64_t{line} * operand.ld_bytes + along;
        const uint32_t to = ptx::shared_base() + along;
        if (operand.chunk_bytes == 16)
            copy_chunks<16>(operand, to, from, first, end);
        else if (operand.chunk_bytes == 8)
            copy_chunks<8>(operand, to, from, first, end);
        else if (ElementBytes == 4 || operand.chunk_bytes == 4)
            copy_chunks<4>(operand, to, from, first, end);
        else
            copy_chunks<2>(operand, to, from, first, end);
    }
}

// By the whole block, which may read both operands afterwards.
template <int ElementBytes>
PTX_DEVICE void load_operands(const Operand (&operands)[2], int first_item, int items) {
    copy_operand<ElementBytes>(operands[0], first_item, items);
    copy_operand<ElementBytes>(operands[1], first_item, items);
    if constexpr (ptx::architecture >= 80) {
        ptx::commit_copies();
        ptx::wait_copies<0>();
    }
    ptx::sync_block();
}

} // namespace rl::tiny_batch
