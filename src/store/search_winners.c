#include "store/search_winners.h"

#include "store/sql.h"
#include "util/text.h"

bool store_find_search_winner(store *db, const search_key *key, int rank, char *label, size_t label_size) {
    sql_table found =
        sql_select(db,
                   "SELECT label FROM search_winners WHERE card = %Q AND kernel = %Q AND versions = %Q "
                   "AND case_key = %Q GROUP BY label ORDER BY max(seconds) DESC LIMIT 1 OFFSET %d",
                   key->card->name, key->plugin->name, key->plugin->versions, key->case_key, rank);
    failure ignored; /* the run's next write reports it */
    bool known = sql_succeeded(db, &ignored) && found.row_count > 0;
    if (known)
        text_set(label, label_size, "%s", sql_text(&found, 0, "label"));
    sql_table_free(&found);
    return known;
}

bool store_keep_search_winner(store *db, const search_key *key, double seconds, const char *label,
                              failure *why) {
    sql_execute(db, "INSERT OR REPLACE INTO search_winners VALUES (%Q, %Q, %Q, %Q, %f, %Q)", key->card->name,
                key->plugin->name, key->plugin->versions, key->case_key, seconds, label);
    return sql_succeeded(db, why);
}
