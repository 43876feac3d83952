/* What searches have found, kept for the tuning of later runs and builds. */
#ifndef RIDGELINE_STORE_SEARCH_WINNERS_H
#define RIDGELINE_STORE_SEARCH_WINNERS_H

#include "record/record.h"
#include "store/store.h"

typedef struct {
    const card_record *card;
    const plugin_record *plugin;
    const char *case_key;
} search_key;

/* The winner of the `rank`th longest search, from 0. False if there is none. */
bool store_find_search_winner(store *db, const search_key *key, int rank, char *label, size_t label_size);

bool store_keep_search_winner(store *db, const search_key *key, double seconds, const char *label,
                              failure *why);

#endif
