/* The sizes behind cuBLASLt's ids of tiles, which only the names of its enumerators tell. */
#ifndef RIDGELINE_BASELINES_LT_TILES_H
#define RIDGELINE_BASELINES_LT_TILES_H

typedef struct {
    int m, n; /* in cuBLASLt's terms: m runs along a row of our D */
} lt_tile;

/* 0 x 0 for an id that is not known here. */
lt_tile lt_tile_of(int id);

#endif
