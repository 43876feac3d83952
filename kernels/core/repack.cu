#include "core/repack.cuh"

#include "core/integers.cuh"
#include "core/launches.cuh"
#include "ptx/bytes.cuh"
#include "ptx/thread.cuh"

namespace rl {

namespace {

constexpr int threads = 256, rows_per_thread = 4;

using Words = ptx::Vector<uint32_t, 4>;

struct Copy {
    Batched from, to;
    int64_t from_row_bytes, to_row_bytes, used_row_bytes;
    int rows;
    int row_thread_bits; // 2^this threads share a row
    Divisor blocks_across, blocks_down;
    int64_t blocks;
};

struct Copies {
    Copy copies[2];
};

// Reads the two aligned chunks around `source`, so it needs 16 bytes of the row on either side.
PTX_DEVICE Words load_shifted(const char *source) {
    const auto skip = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(source) % 16);
    const Words low = ptx::load_read_only<Words>(source - skip),
                high = ptx::load_read_only<Words>(source - skip + 16);
    uint32_t words[8] = {low[0], low[1], low[2], low[3], high[0], high[1], high[2], high[3]};
    PTX_UNROLL
    for (int i = 0; i < 6; i++)
        words[i] = (skip & 8) != 0 ? words[i + 2] : words[i];
    PTX_UNROLL
    for (int i = 0; i < 5; i++)
        words[i] = (skip & 4) != 0 ? words[i + 1] : words[i];
    Words result;
    PTX_UNROLL
    for (int i = 0; i < 4; i++)
        result[i] = ptx::funnel_shift_right(words[i], words[i + 1], skip * 8);
    return result;
}

PTX_DEVICE Words load_padded(const char *source, int64_t bytes_left) {
    ptx::Vector<uint16_t, 8> halves;
    PTX_UNROLL
    for (int i = 0; i < 8; i++)
        halves[i] = 2 * i < bytes_left ? ptx::load_read_only<uint16_t>(source + 2 * i) : uint16_t{0};
    return ptx::bit_cast<Words>(halves);
}

PTX_DEVICE Words load_padded_bytes(const char *source, int64_t bytes_left) {
    Words words = {};
    PTX_UNROLL
    for (int i = 0; i < 16; i++)
        words[i / 4] |= i < bytes_left ? uint32_t{ptx::load_byte(source + i)} << i % 4 * 8 : 0;
    return words;
}

template <bool OfBytes>
PTX_DEVICE void copy_block(const Copy &copy, int block) {
    const auto [rest, across] = copy.blocks_across.divide(block);
    const auto [batch, down] = copy.blocks_down.divide(rest);
    const int row_threads = 1 << copy.row_thread_bits, pass_rows = threads >> copy.row_thread_bits;
    const int64_t byte = (int64_t{across} * row_threads + (ptx::thread_index() & (row_threads - 1))) * 16;
    const int first_row = down * pass_rows * rows_per_thread + (ptx::thread_index() >> copy.row_thread_bits);
    const int64_t bytes_left = copy.used_row_bytes - byte;
    if (bytes_left <= 0)
        return;
    const char *from = copy.from.item(batch) + byte;
    const auto source = [&](int i) {
        return from + ptx::min(first_row + i * pass_rows, copy.rows - 1) * copy.from_row_bytes;
    };
    Words chunks[rows_per_thread];
    if (byte > 0 && bytes_left >= 32) {
        PTX_UNROLL
        for (int i = 0; i < rows_per_thread; i++)
            chunks[i] = load_shifted(source(i));
    } else {
        PTX_UNROLL
        for (int i = 0; i < rows_per_thread; i++)
            chunks[i] =
                OfBytes ? load_padded_bytes(source(i), bytes_left) : load_padded(source(i), bytes_left);
    }
    char *to = copy.to.item(batch) + byte;
    PTX_UNROLL
    for (int i = 0; i < rows_per_thread; i++)
        if (first_row + i * pass_rows < copy.rows)
            ptx::store_global(to + (first_row + i * pass_rows) * copy.to_row_bytes, chunks[i]);
}

template <bool OfBytes>
PTX_KERNEL(threads, 1)
void repack_operands(PTX_PARAMETERS(Copies) p) {
    const int block = ptx::block_index().x, first_blocks = static_cast<int>(p.copies[0].blocks);
    if (block < first_blocks)
        copy_block<OfBytes>(p.copies[0], block);
    else
        copy_block<OfBytes>(p.copies[1], block - first_blocks);
}

// Describes the operand where the loaders will find it, and the copy that puts it there, if any.
Copy plan_copy(const StoredMatrix &stored, const rl_tensor &tensor, char *scratch, Matrix &matrix) {
    const int64_t element_bytes = bytes_of(stored.type);
    matrix = stored.in_place(tensor);
    Copy copy = {};
    if (!stored.needs_repack())
        return copy;
    copy.from = matrix.items;
    copy.from_row_bytes = matrix.row_bytes;
    matrix = stored.in_scratch(scratch);
    copy.to = matrix.items;
    copy.to_row_bytes = matrix.row_bytes;
    copy.used_row_bytes = stored.columns * element_bytes;
    copy.rows = static_cast<int>(stored.rows);
    while (copy.row_thread_bits < 7 && (16 << copy.row_thread_bits) < copy.used_row_bytes)
        copy.row_thread_bits++;
    copy.blocks_across = Divisor(divide_up<int64_t>(copy.used_row_bytes, 16 << copy.row_thread_bits));
    copy.blocks_down =
        Divisor(divide_up<int64_t>(stored.rows, (threads >> copy.row_thread_bits) * rows_per_thread));
    copy.blocks = stored.batch * copy.blocks_across.value * copy.blocks_down.value;
    return copy;
}

StoredMatrix stored_a(const rl_problem &problem) {
    const rl_gemm &gemm = problem.gemm;
    const bool k_major = !rl_a_transposed(gemm.layout);
    return {k_major ? gemm.m : gemm.k,
            k_major ? gemm.k : gemm.m,
            gemm.lda,
            gemm.shared == RL_SHARED_A ? 1 : gemm.batch,
            gemm.offset,
            problem.type,
            k_major};
}

StoredMatrix stored_b(const rl_problem &problem) {
    const rl_gemm &gemm = problem.gemm;
    const bool k_major = rl_b_transposed(gemm.layout);
    const bool one_a_group = problem.op == RL_OP_GROUPED && problem.grouped.ragged == RL_RAGGED_M;
    const int64_t n = rl_b_columns(&gemm), items = one_a_group                  ? problem.grouped.groups
                                                   : gemm.shared == RL_SHARED_B ? 1
                                                                                : gemm.batch;
    return {k_major ? n : gemm.k,
            k_major ? gemm.k : n,
            gemm.ldb,
            items,
            gemm.offset,
            bytes_of(problem.type) == 1 ? gemm.b_type : problem.type,
            k_major};
}

} // namespace

bool StoredMatrix::needs_repack() const {
    return rows > 0 && columns > 0 && (columns | ld | offset) * bytes_of(type) % 16 != 0;
}

// Long rows start on cache lines; padding short ones so far would waste too much.
int64_t StoredMatrix::packed_row_bytes() const {
    const int64_t bytes = columns * bytes_of(type);
    return round_up<int64_t>(bytes, bytes > 512 ? 128 : 16);
}

size_t StoredMatrix::packed_bytes() const {
    return static_cast<size_t>(round_up<int64_t>(batch * rows * packed_row_bytes(), 256));
}

size_t StoredMatrix::scratch_bytes() const {
    return needs_repack() ? packed_bytes() : 0;
}

Matrix StoredMatrix::in_place(const rl_tensor &tensor) const {
    Matrix matrix = {batched(tensor, type), ld * bytes_of(type), static_cast<int>(k_major ? rows : columns)};
    if (batch == 1)
        matrix.items = {matrix.items.first, 0, nullptr};
    return matrix;
}

Matrix StoredMatrix::in_scratch(char *scratch) const {
    return {{scratch, batch == 1 ? 0 : rows * packed_row_bytes(), nullptr},
            packed_row_bytes(),
            static_cast<int>(k_major ? rows : columns)};
}

GemmOperands::GemmOperands(const rl_problem &problem) : a(stored_a(problem)), b(stored_b(problem)) {}

int GemmOperands::repack(rl_call *call, const rl_tensor &a_tensor, const rl_tensor &b_tensor, void *scratch,
                         Matrix &packed_a, Matrix &packed_b) const {
    char *bytes = static_cast<char *>(scratch);
    const Copies copies = {{plan_copy(a, a_tensor, bytes, packed_a),
                            plan_copy(b, b_tensor, bytes + a.scratch_bytes(), packed_b)}};
    if (a.rows > 0 && a.columns > 0 && !(packed_a.items.aligned_to(16) && packed_b.items.aligned_to(16)))
        return rl_fail(
            call, "an operand is off 16-byte alignment, which the case's sizes and offset do not explain");
    const int64_t blocks = copies.copies[0].blocks + copies.copies[1].blocks;
    const auto kernel = bytes_of(a.type) == 1 ? repack_operands<true> : repack_operands<false>;
    return blocks > 0 ? add_launch(call, kernel, {"repack", {blocks}, threads}, copies) : 0;
}

} // namespace rl
