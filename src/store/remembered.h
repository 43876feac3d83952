/* What later runs reuse: the winners of tunings and of searches, and the roofs. */
#ifndef RIDGELINE_STORE_REMEMBERED_H
#define RIDGELINE_STORE_REMEMBERED_H

#include "record/record.h"
#include "store/store.h"

/* Tuning winners and roofs belong to a card with its power limit, and to the code that was measured. */
typedef struct {
    const card_record *card;
    const char *plugin_hash;
    const char *mode;
    const char *problem; /* the case key, and whatever else narrowed the search */
} tuning_key;

bool store_find_tuning(store *db, const tuning_key *key, char *label, size_t label_size);
bool store_keep_tuning(store *db, const tuning_key *key, const char *label, failure *why);

/* What a search has found outlives a rebuild, since it only enters the next tuning. */
typedef struct {
    const card_record *card;
    const plugin_record *plugin;
    const char *case_key;
} search_key;

/* The winner of the `rank`th longest search, from 0. False if there is none. */
bool store_find_search_winner(store *db, const search_key *key, int rank, char *label, size_t label_size);

bool store_keep_search_winner(store *db, const search_key *key, double seconds, const char *label,
                              failure *why);

/* The roofs of the latest run of this build on this card; returns how many. */
size_t store_find_roofs(store *db, const card_record *card, const char *build_hash, roof_record *roofs,
                        size_t capacity);

#endif
