/* An algorithm has tens of thousands of valid settings, and loading the kernel of each takes milliseconds. So
 * the order matters: the smallest clusters and the custom options first, then the tiles that a rough model
 * likes. */
#include "neighbours.h"

#include <stdlib.h>

#include "tiles.h"

enum { MOST_TILES = 1024, MOST_STAGES = 64, MOST_IDS = 128, MOST_OPTIONS = 32, SPLIT_BY_STREAMING = -1 };

static const int small_clusters[] = {CUBLASLT_CLUSTER_SHAPE_2x1x1, CUBLASLT_CLUSTER_SHAPE_1x2x1,
                                     CUBLASLT_CLUSTER_SHAPE_1x1x1};
enum { SMALL_CLUSTERS = sizeof small_clusters / sizeof *small_clusters };

typedef struct {
    int32_t stages[MOST_STAGES], last_option, splits;
    int stage_count;
    uint64_t arithmetic;
} capabilities;

typedef struct {
    int32_t id, split;
    double cost;
} ranked_tile;

typedef struct {
    const lt_surroundings *around;
    lt_algorithm blank;
    capabilities can;
    ranked_tile tiles[2 * MOST_TILES];
    int tile_count;
    lt_algorithm *found;
    int count, most;
} finder;

static capabilities capabilities_of(const lt_algorithm *blank) {
    capabilities can = {.arithmetic = lt_arithmetic(blank)};
    can.stage_count = lt_capability(blank, CUBLASLT_ALGO_CAP_STAGES_IDS, MOST_STAGES, can.stages);
    lt_capability(blank, CUBLASLT_ALGO_CAP_CUSTOM_OPTION_MAX, 1, &can.last_option);
    lt_capability(blank, CUBLASLT_ALGO_CAP_SPLITK_SUPPORT, 1, &can.splits);
    return can;
}

static lt_settings with(lt_settings settings, lt_setting which, int32_t value) {
    settings.of[which] = value;
    if (which == LT_SPLIT && (value == 1 || settings.of[LT_REDUCTION] == CUBLASLT_REDUCTION_SCHEME_NONE))
        settings.of[LT_REDUCTION] =
            value == 1 ? CUBLASLT_REDUCTION_SCHEME_NONE : CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE;
    return settings;
}

/* Returns whether cuBLASLt accepts the settings. Repeats are left to the harness, which drops them. */
static bool add(finder *self, lt_settings settings) {
    const lt_surroundings *around = self->around;
    if (memcmp(&settings, &around->centre, sizeof settings) == 0)
        return true;
    if (self->count == self->most ||
        !lt_matmul_accepts(around->matmul, &settings, around->most_workspace, &self->found[self->count]))
        return false;
    self->count++;
    return true;
}

/* The nearest first, if options are sets of bits. Returns -1 for a rank that has none. */
static int option_at(const capabilities *can, int32_t centre, int rank) {
    const int option = centre ^ rank;
    return option <= can->last_option ? option : -1;
}

/* A tile exists only with some stages and some options. */
static bool add_repaired(finder *self, lt_settings settings, const capabilities *can) {
    for (int rank = 0; rank < MOST_OPTIONS; rank++) {
        const int option = option_at(can, settings.of[LT_OPTION], rank);
        if (option >= 0 && add(self, with(settings, LT_OPTION, option)))
            return true;
    }
    for (int i = can->stage_count; i-- > 0;)
        if (add(self, with(settings, LT_STAGES, can->stages[i])))
            return true;
    return false;
}

static void add_options(finder *self, lt_settings settings) {
    for (int rank = 1; rank < MOST_OPTIONS; rank++) {
        const int option = option_at(&self->can, settings.of[LT_OPTION], rank);
        if (option >= 0)
            add(self, with(settings, LT_OPTION, option));
    }
}

static int64_t tiles_in(const product *core, lt_tile tile) {
    return tile.m ? divide_up(core->n, tile.m) * divide_up(core->m, tile.n) * core->d.batch : 1;
}

/* In cycles: whole waves of tiles that multiply, load and store, and a pass to add up a split. */
static double cost_of(const finder *self, lt_tile tile, int split) {
    const product *core = &self->around->matmul->core;
    const double waves = (double)divide_up(tiles_in(core, tile) * split, self->around->sm_count);
    const double step = tile.m * tile.n / 4096.0 + (tile.m + tile.n) / 160.0;
    return waves * step * ((double)core->k / split + 256) + (split > 1 ? 5000 : 0);
}

/* The split that gives every SM `each` blocks. */
static int32_t filling_split(const finder *self, lt_tile tile, int each) {
    const product *core = &self->around->matmul->core;
    const int64_t split = each * self->around->sm_count / tiles_in(core, tile), most = core->k / 128;
    return self->can.splits && split > 1 && most > 1 ? (int32_t)(split < most ? split : most) : 1;
}

static int by_cost(const void *one, const void *other) {
    const ranked_tile *a = one, *b = other;
    return a->cost != b->cost ? (a->cost > b->cost) - (a->cost < b->cost) : a->id - b->id;
}

static void rank_tiles(finder *self) {
    int32_t ids[MOST_TILES];
    const int count = lt_capability(&self->blank, CUBLASLT_ALGO_CAP_TILE_IDS, MOST_TILES, ids);
    for (int i = 0; i < count; i++) {
        const lt_tile tile = lt_tile_of(ids[i]);
        const int32_t split = filling_split(self, tile, 1);
        self->tiles[self->tile_count++] = (ranked_tile){ids[i], 1, tile.m ? cost_of(self, tile, 1) : 1e300};
        if (split > 1 && tile.m)
            self->tiles[self->tile_count++] = (ranked_tile){ids[i], split, cost_of(self, tile, split)};
    }
    qsort(self->tiles, (size_t)self->tile_count, sizeof *self->tiles, by_cost);
}

static bool has_clusters(const finder *self) {
    return self->around->centre.of[LT_CLUSTER] != CUBLASLT_CLUSTER_SHAPE_AUTO;
}

/* Of the ranked tiles that exist, those from `first` to before `end`; each with as many small clusters. */
static void add_tiles(finder *self, int first, int end, int clusters) {
    const lt_settings *centre = &self->around->centre;
    for (int i = 0, met = 0; i < self->tile_count && met < end; i++) {
        const ranked_tile *tile = &self->tiles[i];
        const lt_settings moved = with(with(*centre, LT_TILE, tile->id), LT_SPLIT, tile->split);
        /* A pair of blocks shares the longer side of its tile. */
        const bool is_tall = lt_tile_of(tile->id).m > lt_tile_of(tile->id).n;
        const int before = self->count;
        bool exists = !has_clusters(self) && add_repaired(self, moved, &self->can);
        for (int c = 0, added = 0; has_clusters(self) && c < SMALL_CLUSTERS && added < clusters; c++) {
            added += add_repaired(self, with(moved, LT_CLUSTER, small_clusters[c < 2 ? c ^ is_tall : c]),
                                  &self->can);
            exists = added > 0;
        }
        if (met < first)
            self->count = before;
        met += exists;
    }
}

static void add_splits(finder *self) {
    const lt_settings *centre = &self->around->centre;
    const lt_tile tile = lt_tile_of(centre->of[LT_TILE]);
    const int32_t now = centre->of[LT_SPLIT] > 1 ? centre->of[LT_SPLIT] : 1,
                  filling = filling_split(self, tile, 1);
    const int32_t splits[] = {filling,
                              1,
                              now + 1,
                              now - 1,
                              2 * now,
                              now / 2,
                              now + now / 4,
                              now - now / 4,
                              filling_split(self, tile, 2)};
    for (size_t i = 0; self->can.splits && i < sizeof splits / sizeof *splits; i++)
        if (splits[i] == 1 || (splits[i] > 1 && splits[i] <= self->around->matmul->core.k / 64))
            add(self, with(*centre, LT_SPLIT, splits[i]));
    if (self->can.splits)
        add(self, with(*centre, LT_SPLIT, SPLIT_BY_STREAMING));
    for (int32_t scheme = 1; now > 1 && scheme < CUBLASLT_REDUCTION_SCHEME_MASK; scheme *= 2)
        add(self, with(*centre, LT_REDUCTION, scheme));
}

/* The same tile in the other algorithms of the same arithmetic. */
static void add_algorithms(finder *self) {
    const lt_settings *centre = &self->around->centre;
    int ids[MOST_IDS];
    const int count = lt_matmul_ids(self->around->matmul, MOST_IDS, ids);
    for (int i = 0; i < count; i++) {
        lt_algorithm blank;
        if (ids[i] == centre->of[LT_ID] || !lt_matmul_blank(self->around->matmul, ids[i], &blank))
            continue;
        const capabilities can = capabilities_of(&blank);
        const lt_settings plain = with(with(with(*centre, LT_ID, ids[i]), LT_OPTION, 0), LT_SWIZZLE, 0);
        if (can.arithmetic == self->can.arithmetic &&
            !add_repaired(self, with(plain, LT_CLUSTER, CUBLASLT_CLUSTER_SHAPE_1x1x1), &can))
            add_repaired(self, with(plain, LT_CLUSTER, CUBLASLT_CLUSTER_SHAPE_AUTO), &can);
    }
}

int lt_neighbours(const lt_surroundings *around, int most, lt_algorithm *found) {
    static finder self;
    const lt_settings centre = around->centre;
    self = (finder){.around = around, .found = found, .most = most};
    if (!lt_matmul_blank(around->matmul, centre.of[LT_ID], &self.blank))
        return 0;
    self.can = capabilities_of(&self.blank);
    rank_tiles(&self);
    const int clusters = has_clusters(&self) ? SMALL_CLUSTERS : 0;

    for (int i = 0; i < clusters; i++)
        add(&self, with(centre, LT_CLUSTER, small_clusters[i]));
    add_options(&self, centre);
    add(&self, with(centre, LT_SWIZZLE, !centre.of[LT_SWIZZLE]));
    add_tiles(&self, 0, 8, 1);
    add_splits(&self);
    for (int i = 0; i < self.can.stage_count; i++)
        add(&self, with(centre, LT_STAGES, self.can.stages[i]));
    for (int i = 0; i < clusters; i++)
        add_options(&self, with(centre, LT_CLUSTER, small_clusters[i]));
    add_tiles(&self, 0, 24, SMALL_CLUSTERS);
    add_algorithms(&self);
    add_tiles(&self, 24, 72, 1);
    for (int cluster = CUBLASLT_CLUSTER_SHAPE_1x1x1; clusters && cluster <= CUBLASLT_CLUSTER_SHAPE_1x8x1;
         cluster++)
        add(&self, with(centre, LT_CLUSTER, cluster));
    return self.count;
}
