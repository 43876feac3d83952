#include "core/b2b/two_gemms.cuh"

#include "core/b2b/halves.cuh"

#include "core/epilogue.cuh"
#include "core/tensor.cuh"

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <optional>

namespace rl::b2b {

namespace {

constexpr char name[] = "two_gemms";
constexpr int64_t least_room = int64_t{32} << 20; // for the intermediate
constexpr int64_t piece_row_unit = 256;

constexpr double tensor_slowdown = 1.25; // of a whole GEMM against the tensor cores' rate
constexpr double margin = 1.5;           // over the best fused prediction, up to which they are worth timing

// Some rows of some batch items, which go through both GEMMs before the next.
struct Piece {
    int64_t first_item, items, first_row, rows;
};

struct Cut {
    const rl_b2b &b2b;
    int64_t items, rows; // of a piece

    int64_t pieces_an_item() const { return divide_up(b2b.m, rows); }
    int64_t count() const { return divide_up(b2b.batch, items) * pieces_an_item(); }

    Piece piece(int64_t index) const {
        const int64_t item = index / pieces_an_item() * items, row = index % pieces_an_item() * rows;
        return {item, std::min(items, b2b.batch - item), row, std::min(rows, b2b.m - row)};
    }
};

// The intermediate gets as much room as the operands and the result take. A larger one is cut.
Cut cut_of(const rl_problem &problem) {
    const rl_b2b &b2b = problem.b2b;
    const int64_t tensors = b2b.batch * ((b2b.m + b2b.n0) * b2b.k0 + (b2b.m + b2b.n0) * b2b.n1);
    const int64_t room = std::max(tensors, least_room / bytes_of(problem.type));
    const auto evenly = [](int64_t total, int64_t most) { return divide_up(total, divide_up(total, most)); };
    const int64_t most_rows = std::max<int64_t>(room / std::max<int64_t>(b2b.n0, 1), 1);
    const int64_t unit = most_rows >= piece_row_unit ? piece_row_unit : 8;
    const bool cuts_rows = most_rows < b2b.m;
    const int64_t items = cuts_rows ? 1 : evenly(b2b.batch, most_rows / b2b.m);
    const int64_t rows =
        cuts_rows ? unit * evenly(divide_up(b2b.m, unit), std::max<int64_t>(most_rows / unit, 1)) : b2b.m;
    return {b2b, items, rows};
}

size_t intermediate_bytes(const rl_problem &problem, const Piece &piece) {
    return round_up<size_t>(piece.items * piece.rows * problem.b2b.n0 * bytes_of(problem.type), 256);
}

// The two GEMMs of a piece, each with the family's default.
struct Pair {
    rl_problem problem;
    std::array<rl_candidate, 2> candidates;

    bool serves(const Piece &piece) const {
        return problem.b2b.batch == piece.items && problem.b2b.m == piece.rows;
    }
};

// Null after rl_fail.
std::shared_ptr<Pair> pair_for(rl_call *call, const Family &family, const Piece &piece) {
    auto pair = std::make_shared<Pair>(Pair{*call->problem, {}});
    pair->problem.b2b.batch = piece.items;
    pair->problem.b2b.m = piece.rows;
    rl_call asking = *call;
    asking.problem = &pair->problem;
    for (size_t i = 0; i < 2; i++) {
        const std::vector<rl_candidate> candidates =
            gemm_candidates(&asking, i, family.row.name, [&](rl_call *half) { return family.list(half); });
        if (candidates.empty()) {
            rl_fail(call, "%s", asking.message);
            return nullptr;
        }
        pair->candidates[i] = candidates.front();
    }
    return pair;
}

// `row_elements` is 0 for a tensor that every row uses.
rl_tensor part_of(rl_tensor tensor, rl_type type, const Piece &piece, int64_t row_elements) {
    if (tensor.data != nullptr)
        tensor.data =
            static_cast<char *>(tensor.data) +
            (piece.first_item * tensor.batch_stride + piece.first_row * row_elements) * bytes_of(type);
    tensor.item_count = std::min(tensor.item_count, piece.items);
    return tensor;
}

int plan_half(rl_call *call, const Family &family, const Piece &piece, const Pair &pair, size_t index) {
    const rl_problem problem = gemm_of(pair.problem, index);
    const rl_gemm &gemm = problem.gemm;
    const int64_t elements = piece.rows * pair.problem.b2b.n0;
    const rl_tensor intermediate = {call->scratch, elements, nullptr, piece.items,
                                    static_cast<size_t>(elements * bytes_of(problem.type))};
    rl_call half = *call;
    half.problem = &problem;
    half.candidate = &pair.candidates[index];
    half.a = index == 0 ? part_of(call->a, problem.type, piece, gemm.k) : intermediate;
    half.b = part_of(index == 0 ? call->b : call->b1, problem.type, piece, 0);
    half.c = part_of(index == 0 ? call->c : call->c1, problem.out, piece,
                     gemm.epilogue.bias == RL_BIAS_MATRIX ? gemm.n : 0);
    half.d = index == 0 ? intermediate : part_of(call->d, problem.out, piece, gemm.n);
    half.scratch = static_cast<char *>(call->scratch) + intermediate_bytes(pair.problem, piece);
    return family.plan(&half, *static_cast<Launches *>(call->state)) == 0 ? 0
                                                                          : rl_fail(call, "%s", half.message);
}

double gemm_cycles(const rl_device &device, const rl_problem &problem, const GemmCosts &costs) {
    const rl_gemm &gemm = problem.gemm;
    const auto padded = [](int64_t size) { return static_cast<double>(round_up<int64_t>(size, 64)); };
    const double math = padded(gemm.m) * padded(gemm.n) * padded(gemm.k) * tensor_slowdown /
                        costs.multiply_add_rate / device.sm_count;
    const int64_t bytes =
        (gemm.m + gemm.n) * gemm.k * bytes_of(problem.type) +
        gemm.m * gemm.n * bytes_of(problem.out) * (adds(gemm.epilogue, RL_BIAS_MATRIX) ? 2 : 1);
    const double memory = device.memory_bytes_per_second > 0
                              ? static_cast<double>(bytes) * device.clock_hz / device.memory_bytes_per_second
                              : 0;
    return static_cast<double>(gemm.batch) * overlapped(math, memory * costs.memory_slowdown);
}

double predict_cycles(const rl_call *call, const GemmCosts &costs) {
    const rl_problem &problem = *call->problem;
    return 2 * costs.launch_cycles * static_cast<double>(cut_of(problem).count()) +
           gemm_cycles(*call->device, gemm_of(problem, 0), costs) +
           gemm_cycles(*call->device, gemm_of(problem, 1), costs);
}

// Nothing, after rl_fail, if the family declines either GEMM.
std::optional<rl_candidate> describe(rl_call *call, const Family &family) {
    const Cut cut = cut_of(*call->problem);
    rl_candidate candidate = {};
    snprintf(candidate.name, sizeof candidate.name, "%s", name);
    // Every piece has the size of the first or of the last.
    for (const Piece &piece : {cut.piece(cut.count() - 1), cut.piece(0)}) {
        const std::shared_ptr<Pair> pair = pair_for(call, family, piece);
        if (pair == nullptr)
            return std::nullopt;
        const auto &[first, second] = pair->candidates;
        snprintf(candidate.notes, sizeof candidate.notes, "not fused: %.60s, then %.60s",
                 label_of(first).c_str(), label_of(second).c_str());
        candidate.instruction = first.instruction;
        candidate.scratch_bytes =
            std::max(candidate.scratch_bytes, intermediate_bytes(*call->problem, piece) +
                                                  std::max(first.scratch_bytes, second.scratch_bytes));
    }
    return candidate;
}

} // namespace

int offer_with_two_gemms(rl_call *call, const std::vector<Option> &fused, const Family &family,
                         const GemmCosts &costs) {
    double best = INFINITY;
    for (const Option &option : fused)
        best = std::min(best, option.cycles);
    const double share = predict_cycles(call, costs) / best;
    const std::optional<rl_candidate> candidate = share < margin ? describe(call, family) : std::nullopt;
    if (candidate && share < 1)
        rl_offer(call, &*candidate);
    if (offer_options(call, fused) != 0 && !candidate)
        return -1;
    if (candidate && share >= 1)
        rl_offer(call, &*candidate);
    call->message[0] = '\0';
    return 0;
}

bool is_two_gemms(const rl_candidate &candidate) {
    return strcmp(candidate.name, name) == 0;
}

int plan_two_gemms(rl_call *call, const Family &family) {
    std::shared_ptr<Pair> pair;
    const Cut cut = cut_of(*call->problem);
    for (int64_t index = 0; index < cut.count(); index++) {
        const Piece piece = cut.piece(index);
        if ((pair == nullptr || !pair->serves(piece)) && (pair = pair_for(call, family, piece)) == nullptr)
            return -1;
        if (plan_half(call, family, piece, *pair, 0) != 0 || plan_half(call, family, piece, *pair, 1) != 0)
            return -1;
    }
    return 0;
}

} // namespace rl::b2b
