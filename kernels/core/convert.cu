#include "core/convert.cuh"

#include "core/byte_element.cuh"
#include "core/integers.cuh"
#include "core/launches.cuh"
#include "ptx/thread.cuh"

namespace rl {

namespace {

// A block takes a square of elements through shared memory, one to a word.
constexpr int threads = 256, side = 64, pass_rows = threads / side;
constexpr uint32_t pitch = (side + 1) * 4;

struct Copy {
    Batched from, to;
    int64_t from_row_bytes, to_row_bytes;
    int rows, columns; // of the source
    int from_bytes, to_bytes;
    rl_type rounds_to; // RL_F32 to leave the bits alone
    bool transposes;
    const int32_t *offsets; // if set, the items are groups
    Divisor blocks_across, blocks_down;
    int64_t blocks;
};

struct Copies {
    Copy copies[2];
};

template <int Bytes>
PTX_DEVICE void load_column(uint32_t (&values)[side / pass_rows], const char *first, int64_t row_bytes,
                            int rows) {
    PTX_UNROLL
    for (int i = 0; i < side / pass_rows; i++) {
        if (i * pass_rows >= rows)
            continue;
        const char *const at = first + i * pass_rows * row_bytes;
        if constexpr (Bytes == 1)
            values[i] = ptx::load_byte(at);
        else if constexpr (Bytes == 2)
            values[i] = ptx::load_read_only<uint16_t>(at);
        else
            values[i] = ptx::load_read_only<uint32_t>(at);
    }
}

PTX_DEVICE uint32_t rounded(uint32_t bits, rl_type type) {
    const float x = ptx::bit_cast<float>(bits);
    if (type == RL_TF32)
        return ptx::float_to_tf32(x);
    return is<RL_F32>(type)   ? bits
           : is<RL_F16>(type) ? Element<RL_F16>::round(x)
                              : Element<RL_BF16>::round(x);
}

// In shared memory the square lies as it will in the copy, with zeros for what is outside the source.
PTX_DEVICE void read_square(const Copy &copy, int batch, int first_row, int first_column) {
    const int down = ptx::thread_index() / side, along = ptx::thread_index() % side;
    const int row = first_row + down, column = first_column + along;
    uint32_t values[side / pass_rows] = {};
    if (row < copy.rows && column < copy.columns) {
        const char *const first =
            copy.from.item(batch) + row * copy.from_row_bytes + int64_t{column} * copy.from_bytes;
        if (copy.from_bytes == 1)
            load_column<1>(values, first, copy.from_row_bytes, copy.rows - row);
        else if (copy.from_bytes == 2)
            load_column<2>(values, first, copy.from_row_bytes, copy.rows - row);
        else
            load_column<4>(values, first, copy.from_row_bytes, copy.rows - row);
    }
    const uint32_t row_step = copy.transposes ? 4 : pitch, column_step = copy.transposes ? pitch : 4;
    PTX_UNROLL
    for (int i = 0; i < side / pass_rows; i++)
        ptx::store_shared(ptx::shared_base() + (down + i * pass_rows) * row_step + along * column_step,
                          rounded(values[i], copy.rounds_to));
}

// Rows and columns are those of the copy.
template <int Bytes>
PTX_DEVICE void write_square(const Copy &copy, int batch, int first_row, int first_column) {
    constexpr int chunk_elements = 16 / Bytes, row_chunks = side / chunk_elements;
    const int rows = copy.transposes ? copy.columns : copy.rows,
              columns = copy.transposes ? copy.rows : copy.columns;
    PTX_NO_UNROLL
    for (int chunk = ptx::thread_index(); chunk < side * row_chunks; chunk += threads) {
        const int down = chunk / row_chunks, along = chunk % row_chunks * chunk_elements;
        if (first_row + down >= rows || first_column + along >= columns)
            continue;
        ptx::Vector<uint32_t, 4> words = {};
        PTX_UNROLL
        for (int i = 0; i < chunk_elements; i++)
            words[i * Bytes / 4] |=
                ptx::load_shared<uint32_t>(ptx::shared_base() + down * pitch + (along + i) * 4)
                << i * Bytes % 4 * 8;
        ptx::store_global(copy.to.item(batch) + (first_row + down) * copy.to_row_bytes +
                              int64_t{first_column + along} * Bytes,
                          words);
    }
}

PTX_KERNEL(threads, 4) void convert_operands(PTX_PARAMETERS(Copies) p) {
    const int block = ptx::block_index().x, first_blocks = static_cast<int>(p.copies[0].blocks);
    const Copy &copy = p.copies[block < first_blocks ? 0 : 1];
    const auto [rest, across] =
        copy.blocks_across.divide(block < first_blocks ? block : block - first_blocks);
    const auto [batch, down] = copy.blocks_down.divide(rest);
    if (copy.offsets != nullptr && ptx::load_read_only<int32_t>(copy.offsets + batch) ==
                                       ptx::load_read_only<int32_t>(copy.offsets + batch + 1))
        return;
    read_square(copy, batch, down * side, across * side);
    ptx::sync_block();
    const int first_row = (copy.transposes ? across : down) * side,
              first_column = (copy.transposes ? down : across) * side;
    if (copy.to_bytes == 1)
        write_square<1>(copy, batch, first_row, first_column);
    else if (copy.to_bytes == 2)
        write_square<2>(copy, batch, first_row, first_column);
    else
        write_square<4>(copy, batch, first_row, first_column);
}

// Describes the operand where the loaders will find it, and the copy that puts it there, if any.
Copy plan_copy(const Conversion &conversion, const rl_tensor &tensor, char *scratch, Matrix &matrix) {
    const StoredMatrix &stored = conversion.from;
    matrix = stored.in_place(tensor);
    Copy copy = {};
    if (!conversion.is_needed())
        return copy;
    copy.from = matrix.items;
    copy.from_row_bytes = matrix.row_bytes;
    matrix = conversion.to().in_scratch(scratch);
    copy.to = matrix.items;
    copy.to_row_bytes = matrix.row_bytes;
    copy.rows = static_cast<int>(stored.rows);
    copy.columns = static_cast<int>(stored.columns);
    copy.from_bytes = static_cast<int>(bytes_of(stored.type));
    copy.to_bytes = static_cast<int>(bytes_of(conversion.type));
    copy.rounds_to = conversion.type == stored.type ? RL_F32 : conversion.type;
    copy.transposes = conversion.k_major != stored.k_major;
    copy.blocks_across = Divisor(divide_up<int64_t>(stored.columns, side));
    copy.blocks_down = Divisor(divide_up<int64_t>(stored.rows, side));
    copy.blocks = stored.batch * copy.blocks_across.value * copy.blocks_down.value;
    return copy;
}

} // namespace

StoredMatrix Conversion::to() const {
    const bool transposes = k_major != from.k_major;
    const int64_t rows = transposes ? from.columns : from.rows,
                  columns = transposes ? from.rows : from.columns;
    return {rows, columns, columns, from.batch, 0, type, k_major};
}

bool Conversion::is_needed() const {
    return from.rows > 0 && from.columns > 0 &&
           (from.needs_repack() || type != from.type || k_major != from.k_major);
}

size_t Conversion::scratch_bytes() const {
    return is_needed() ? to().packed_bytes() : 0;
}

int ConvertedOperands::convert(rl_call *call, void *scratch, Matrix &converted_a, Matrix &converted_b) const {
    char *const bytes = static_cast<char *>(scratch);
    Copies copies = {{plan_copy(a, call->a, bytes, converted_a),
                      plan_copy(b, call->b, bytes + a.scratch_bytes(), converted_b)}};
    if (call->problem->op == RL_OP_GROUPED && call->problem->grouped.ragged == RL_RAGGED_M)
        copies.copies[1].offsets = static_cast<const int32_t *>(call->offsets.data);
    if (a.from.rows > 0 && a.from.columns > 0 &&
        !(converted_a.items.aligned_to(16) && converted_b.items.aligned_to(16)))
        return rl_fail(
            call, "an operand is off 16-byte alignment, which the case's sizes and offset do not explain");
    const int64_t blocks = copies.copies[0].blocks + copies.copies[1].blocks;
    return blocks > 0
               ? add_launch(call, convert_operands, {"convert", {blocks}, threads, side * pitch}, copies)
               : 0;
}

} // namespace rl
