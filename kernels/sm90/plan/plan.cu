#include "sm90/plan/plan.cuh"

#include <algorithm>

namespace rl::sm90 {

namespace {

constexpr int most_gpcs = 8;

int log2_of(int power_of_two) {
    return __builtin_ctz(static_cast<unsigned>(power_of_two));
}

// TMA is slow to fill rows with zeros, so the last tiles move back over their neighbours. Both store the same
// bits there, unless stream-K cuts their sums in different places. Large tiles hide the filling, and zeros
// draw less power.
bool moves_last_tiles_back(const Plan &plan) {
    const Choice &choice = plan.choice;
    return plan.product.tiles_may_overlap && choice.reduction != Reduction::stream &&
           choice.tile.m * choice.tile.n < 128 * 128;
}

// Of a tile that reaches the end and begins on a 16-byte boundary.
int last_start(int64_t extent, int tile) {
    return static_cast<int>(round_up<int64_t>(std::max<int64_t>(extent - tile, 0), 8));
}

// Without k there is no operand to describe: every box lies outside a small tensor, so it reads as zeros.
int make_zero_loader(rl_call *call, BoxLoader &loader) {
    loader.items = {static_cast<char *>(call->scratch), 0, nullptr};
    loader.outside = 1;
    return ptx::encode_tensor_map(call, &loader.map,
                                  matrix_shape({loader.items, 1, 1, 8, 16}, loader.part_rows));
}

// Slots that can hold partial sums, counting each block of a team.
int64_t slot_count(const Plan &plan) {
    const Choice &choice = plan.choice;
    if (choice.reduction == Reduction::none || choice.reduction == Reduction::cluster)
        return 0;
    return (choice.reduction == Reduction::stream ? choice.stream_teams : plan.items()) * choice.team_size();
}

} // namespace

int Plan::stage_bytes() const {
    return (choice.tile.m + round_up(choice.tile.n, product.b_transposed ? 64 : 8)) * row_bytes;
}

size_t Plan::shared_bytes() const {
    const int partials = choice.reduction == Reduction::cluster ? 4 * choice.tile.m * choice.tile.n : 0;
    return static_cast<size_t>(choice.tile.stages_offset + std::max(choice.stages * stage_bytes(), partials));
}

size_t Plan::flag_bytes() const {
    if (choice.reduction == Reduction::global)
        return 0;
    return round_up<size_t>(slot_count(*this) * choice.tile.warps * sizeof(uint64_t), 256);
}

size_t Plan::scratch_bytes() const {
    if (product.k == 0)
        return 256; // for make_zero_loader
    const int64_t slots = slot_count(*this);
    const int64_t buffers = choice.reduction == Reduction::serial ? slots / choice.slices * 2 : slots;
    return flag_bytes() + buffers * choice.tile.m * choice.tile.n * sizeof(float);
}

ReduceShape Plan::reduce_shape(const Exchange &exchange) const {
    const TileShape &tile = choice.tile;
    int sharers_log2 = 0;
    while (sharers_log2 < 5 && reduce_loads << sharers_log2 < choice.slices)
        sharers_log2++;
    const int quads = tile.m * tile.n / 4;
    return {schedule(),
            exchange.partials,
            tile.m,
            tile.n,
            quads,
            sharers_log2,
            Divisor(quads / (reduce_threads >> sharers_log2)),
            Divisor(tile.n / 8),
            Divisor(tile.m / 16 / tile.warps)};
}

Schedule Plan::schedule() const {
    const int64_t rows = patch_rows(), columns = patch_columns();
    const int64_t band_rows = std::min<int64_t>(choice.band_rows, rows);
    Schedule schedule = {};
    schedule.team_m_log2 = log2_of(choice.team_m);
    schedule.team_n_log2 = log2_of(choice.team_n);
    schedule.teams = choice.teams;
    schedule.items = static_cast<int>(items());
    schedule.steps = static_cast<int>(product.steps());
    schedule.reduction = choice.reduction;
    schedule.gpcs_log2 = choice.follows_gpcs ? log2_of(most_gpcs) : 0;
    schedule.slices = Divisor(choice.slices);
    schedule.slice_steps = EvenCut(product.steps(), choice.slices);
    // Without clusters, neighbouring blocks share a GPC, whose requests for one line merge.
    schedule.slices_first = choice.slices == 1 || choice.cluster_size() > 1;
    schedule.fast_count = Divisor(schedule.slices_first ? choice.slices : patches());
    schedule.batch_patches = Divisor(rows * columns);
    schedule.band_patches = Divisor(band_rows * columns);
    schedule.band_rows = Divisor(band_rows);
    schedule.last_band_rows = Divisor(std::max<int64_t>(rows % band_rows, 1));
    schedule.whole_bands = static_cast<int>(rows / band_rows);
    schedule.columns = static_cast<int>(columns);
    if (moves_last_tiles_back(*this)) {
        schedule.last_m = last_start(product.m, choice.tile.m);
        schedule.last_n = last_start(product.n, choice.tile.n);
    }
    schedule.stream_teams = choice.stream_teams;
    if (choice.stream_teams > 0)
        schedule.stream_steps = EvenCut(choice.stream_patches * product.steps(), choice.stream_teams);
    return schedule;
}

// Only stream-K can have more blocks, or blocks without an item, and its kernels do not read the list.
ListedSchedule Plan::listed_schedule() const {
    ListedSchedule listed = {schedule(), {}};
    const int size = choice.team_size();
    const int blocks = std::min(std::min(listed.teams, listed.items) * size, most_resident_blocks);
    for (int block = 0; block < blocks; block++) {
        const auto [patch, slice] = listed.item(listed.first_item_of(block / size));
        const auto [row, column, batch] = listed.position(patch, block % size);
        listed.first_items[block] = {static_cast<uint8_t>(row), static_cast<uint8_t>(column),
                                     static_cast<uint8_t>(batch), static_cast<uint8_t>(slice)};
    }
    return listed;
}

Exchange Plan::exchange(void *scratch) const {
    if (scratch_bytes() == 0)
        return {};
    return {static_cast<uint64_t *>(scratch),
            reinterpret_cast<Quad *>(static_cast<char *>(scratch) + flag_bytes())};
}

ptx::Launch Plan::launch(const char *name) const {
    return {name,
            {int64_t{choice.teams} * choice.team_size()},
            choice.tile.threads,
            shared_bytes(),
            {choice.cluster_size()}};
}

// Where the whole operand is narrower than the tile, the rest of a stage stays unwritten: it only reaches
// sums that are dropped.
BoxLoader Plan::loader_shape(Side side) const {
    const bool is_a = side == Side::a;
    const int parts = is_a ? choice.team_n : choice.team_m;
    const auto extent = static_cast<int>(is_a ? std::min<int64_t>(product.m, choice.tile.m)
                                              : std::min<int64_t>(product.n, choice.tile.n));
    BoxLoader loader = {};
    if (is_a ? product.a_transposed : product.b_transposed) {
        loader.slabs = divide_up(extent, 64);
        loader.part_rows = step_k / parts;
    } else {
        loader.part_rows = parts == 1 ? extent : round_up(divide_up(extent, parts), 8);
    }
    loader.bytes = std::max(loader.slabs, 1) * parts * loader.part_rows * row_bytes;
    for (int part = 0; part < parts; part++)
        loader.ranks |= 1U << part * (is_a ? choice.team_m : 1);
    return loader;
}

HeadStart Plan::head_start(Side side, const Batched &items, int64_t stored_row_bytes) const {
    if (product.k == 0 || items.pointers != nullptr || this->items() == 0)
        return {};
    // The patches of the first wave.
    const int64_t started = divide_up(choice.teams, choice.slices);
    const int64_t band = std::min<int64_t>(choice.band_rows, patch_rows());
    const int64_t covered =
        side == Side::a ? std::min(product.m, band * divide_up(started, band * patch_columns()) *
                                                  choice.team_m * choice.tile.m)
                        : std::min(product.n, divide_up(started, band) * choice.team_n * choice.tile.n);
    const bool transposed = side == Side::a ? product.a_transposed : product.b_transposed;
    const bool by_slices = choice.slices > 1;
    const int64_t pieces = by_slices ? choice.slices : divide_up(started, patch_rows() * patch_columns());
    const int64_t budget = int64_t{choice.teams} * choice.team_size() * head_start_threads;
    const int64_t step_lines = transposed ? divide_up<int64_t>(covered, 64) * step_k : covered;
    const int64_t affordable = std::max<int64_t>(budget / (pieces * step_lines), 1),
                  all = product.steps() / choice.slices;
    const int64_t steps = affordable >= all ? all : std::min<int64_t>(affordable, choice.stages);

    HeadStart start;
    start.base = items.first;
    start.row_bytes = stored_row_bytes;
    start.unit_bytes = !by_slices ? items.stride_bytes : transposed ? step_k * stored_row_bytes : row_bytes;
    start.lines = Divisor(transposed ? step_lines / step_k : steps);
    start.rows = Divisor(transposed ? std::min(steps * step_k, product.k) : covered);
    start.pieces = EvenCut(by_slices ? product.steps() : pieces, pieces);
    start.total = static_cast<int>(std::min(budget, pieces * start.lines.value * start.rows.value));

    return start;
}

int Plan::make_loader(rl_call *call, Side side, const Batched &items, int64_t stored_row_bytes,
                      BoxLoader &loader) const {
    loader = loader_shape(side);
    loader.items = items;

    if (product.k == 0)
        return make_zero_loader(call, loader);
    const int64_t extent = side == Side::a ? product.m : product.n;
    const bool transposed = loader.slabs != 0;
    ptx::TensorShape shape = matrix_shape({items, product.batch, transposed ? product.k : extent,
                                           transposed ? extent : product.k, stored_row_bytes},
                                          loader.part_rows);

    return ptx::encode_tensor_map(call, &loader.map, shape);
}

int Plan::make_output(rl_call *call, const Destination &destination, Output &output) const {
    const rl_epilogue &epilogue = destination.epilogue;
    const Product stored = product.as_seen_by(choice.tile); // swapping twice changes nothing
    const int64_t spacings = destination.spacings() | stored.n;
    output = general_output(destination, product.m, product.n);
    if (destination.type == RL_F32 || (!is_floor(epilogue.act) && !choice.tile.is_lean) ||
        (destination.adds_matrix() && spacings % 2 != 0))
        return 0;
    const bool is_one_wave = !choice.tile.overlaps && items() <= choice.teams && choice.stream_teams == 0;
    output.path = spacings % 8 != 0 ? StorePath::halves : is_one_wave ? StorePath::lanes : StorePath::boxes;
    if (!destination.adds_matrix())
        output.rounding = scales_or_adds(epilogue) ? Rounding::affine : Rounding::plain;
    if (output.path != StorePath::boxes)
        return 0;
    ptx::TensorShape shape = matrix_shape({output.d, product.batch, stored.m, stored.n, 2 * output.ld}, 16);
    if (choice.tile.n == 32) {
        shape.box[0] = 32;
        shape.swizzle = ptx::Swizzle::bytes64;
    }
    return ptx::encode_tensor_map(call, &output.map, shape);
}

} // namespace rl::sm90
