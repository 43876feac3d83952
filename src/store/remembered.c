#include "store/remembered.h"

#include <math.h>
#include <stdlib.h>

#include "store/sql.h"
#include "util/text.h"

static char *card_identity(const card_record *card) {
    return text_format("%s %s %.0f W", card->name, card->uuid, card->power_limit_w);
}

/* For lookups that only save work: after an error the caller measures again, and its next write reports it.
 */
static void ignore_error(store *db) {
    failure ignored;
    sql_succeeded(db, &ignored);
}

/* Frees the rows. */
static bool take_label(store *db, sql_table found, char *label, size_t label_size) {
    ignore_error(db);
    bool known = found.row_count > 0;
    if (known)
        text_set(label, label_size, "%s", sql_text(&found, 0, "label"));
    sql_table_free(&found);
    return known;
}

bool store_find_tuning(store *db, const tuning_key *key, char *label, size_t label_size) {
    char *card = card_identity(key->card);
    sql_table found = sql_select(
        db, "SELECT label FROM tunings WHERE card = %Q AND plugin_hash = %Q AND mode = %Q AND problem = %Q",
        card, key->plugin_hash, key->mode, key->problem);
    free(card);
    return take_label(db, found, label, label_size);
}

bool store_keep_tuning(store *db, const tuning_key *key, const char *label, failure *why) {
    char *card = card_identity(key->card);
    sql_execute(db, "INSERT OR REPLACE INTO tunings VALUES (%Q, %Q, %Q, %Q, %Q)", card, key->plugin_hash,
                key->mode, key->problem, label);
    free(card);
    return sql_succeeded(db, why);
}

bool store_find_search_winner(store *db, const search_key *key, int rank, char *label, size_t label_size) {
    sql_table found =
        sql_select(db,
                   "SELECT label FROM search_winners WHERE card = %Q AND kernel = %Q AND versions = %Q "
                   "AND case_key = %Q GROUP BY label ORDER BY max(seconds) DESC LIMIT 1 OFFSET %d",
                   key->card->name, key->plugin->name, key->plugin->versions, key->case_key, rank);
    return take_label(db, found, label, label_size);
}

bool store_keep_search_winner(store *db, const search_key *key, double seconds, const char *label,
                              failure *why) {
    sql_execute(db, "INSERT OR REPLACE INTO search_winners VALUES (%Q, %Q, %Q, %Q, %f, %Q)", key->card->name,
                key->plugin->name, key->plugin->versions, key->case_key, seconds, label);
    return sql_succeeded(db, why);
}

size_t store_find_roofs(store *db, const card_record *card, const char *build_hash, roof_record *roofs,
                        size_t capacity) {
    sql_table found =
        sql_select(db,
                   "SELECT name, mul, acc, rate FROM roofs WHERE run_id = ("
                   " SELECT max(run_id) FROM runs WHERE build_hash = %Q AND device = %Q"
                   " AND ifnull(device_uuid, '') = %Q AND abs(ifnull(power_limit_w, 0) - %f) < 0.01"
                   " AND run_id IN (SELECT run_id FROM roofs)) ORDER BY rowid LIMIT %lld",
                   build_hash, card->name, card->uuid, isnan(card->power_limit_w) ? 0 : card->power_limit_w,
                   (long long)capacity);
    ignore_error(db);
    size_t count = found.row_count;
    for (size_t i = 0; i < count; i++) {
        roofs[i] = (roof_record){.rate = sql_number(&found, i, "rate")};
        TEXT_SET(roofs[i].name, "%s", sql_text(&found, i, "name"));
        TEXT_SET(roofs[i].mul, "%s", sql_text(&found, i, "mul"));
        TEXT_SET(roofs[i].acc, "%s", sql_text(&found, i, "acc"));
    }
    sql_table_free(&found);
    return count;
}
