/* Tuned winners, from a CSV file with the columns device, case, family and config. */
#ifndef RIDGELINE_LIBRARY_WINNERS_H
#define RIDGELINE_LIBRARY_WINNERS_H

#include <ridgeline/kernel.h>

#include "util/failure.h"

typedef struct {
    rl_problem problem;
    char *family, *config;
} winner;

typedef struct {
    winner *items;
    size_t count;
} winner_list;

/* Adds the rows of one card, or none at all on failure. */
bool winners_read(winner_list *list, const char *path, const char *card_name, int *added, failure *why);

/* The one that was read last; NULL if there is none. */
const winner *winners_find(const winner_list *list, const rl_problem *problem);

void winners_truncate(winner_list *list, size_t count);

#endif
