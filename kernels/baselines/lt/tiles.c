#include "tiles.h"

#include <stdbool.h>

enum { IRREGULAR = 36, KNOWN = 631, LONGEST_SIDE = 768 };

static lt_tile tiles[KNOWN] = {
    {0, 0},    {8, 8},    {8, 16},    {16, 8},    {8, 32},    {16, 16},   {32, 8},    {8, 64},   {16, 32},
    {32, 16},  {64, 8},   {32, 32},   {32, 64},   {64, 32},   {32, 128},  {64, 64},   {128, 32}, {64, 128},
    {128, 64}, {64, 256}, {128, 128}, {256, 64},  {64, 512},  {128, 256}, {256, 128}, {512, 64}, {64, 96},
    {96, 64},  {96, 128}, {128, 160}, {160, 128}, {192, 128}, {128, 192}, {128, 96},  {32, 256}, {256, 32}};

static bool is_among(int count, int m, int n) {
    for (int id = 0; id < count; id++)
        if (tiles[id].m == m && tiles[id].n == n)
            return true;
    return false;
}

/* The later ids count through two grids of sizes, each up to an area. Returns the next id. */
static int add_grid(int id, int m_step, int n_step, int most_area) {
    for (int m = m_step; m <= LONGEST_SIDE; m += m_step)
        for (int n = n_step; n <= LONGEST_SIDE && m * n <= most_area && id < KNOWN; n += n_step)
            if (!is_among(id, m, n))
                tiles[id++] = (lt_tile){m, n};
    return id;
}

lt_tile lt_tile_of(int id) {
    if (tiles[IRREGULAR].m == 0)
        add_grid(add_grid(IRREGULAR, 8, 64, 64 * LONGEST_SIDE), 64, 8, 256 * 256);
    return tiles[id >= 0 && id < KNOWN ? id : 0];
}
