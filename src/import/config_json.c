#include "import/config_json.h"

#include <inttypes.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>

#include "import/json_text.h"
#include "util/memory.h"
#include "util/text.h"

enum { LARGEST_CONFIG = 16 << 20 };

struct config_json {
    sqlite3 *database;
    sqlite3_stmt *lookup;
    char key[64], faulty_key[64];
};

static const char load_query[] =
    "CREATE TABLE settings AS"
    " SELECT key, value, type, 0 AS level FROM json_each(?1, '$.text_config') UNION ALL"
    " SELECT key, value, type, 0 FROM json_each(?1, '$.llm_config') UNION ALL"
    " SELECT key, value, type, 0 FROM json_each(?1, '$.language_config') UNION ALL"
    " SELECT key, value, type, 0 FROM json_each(?1, '$.thinker_config.text_config') UNION ALL"
    " SELECT key, value, type, 1 FROM json_each(?1)";
static const char unfold_query[] =
    "INSERT INTO settings SELECT ?2 || key, value, type, 0 FROM json_each("
    "(SELECT value FROM settings WHERE key = ?1 AND type = 'object' ORDER BY level LIMIT 1))";
static const char default_query[] = "INSERT INTO settings SELECT ?1, CAST(?2 AS INTEGER), 'integer', 1"
                                    " WHERE NOT EXISTS (SELECT 1 FROM settings WHERE key = ?1)";
static const char lookup_query[] =
    "SELECT value FROM settings WHERE key = ?1 AND type != 'null' ORDER BY level LIMIT 1";
static const char count_query[] = "SELECT count(*) FROM json_each(?1) WHERE value GLOB ?2 AND key < ?3";

/* The caller frees it. NULL past the limit. */
static char *read_whole(text_source *source) {
    char *text = NULL;
    size_t length = 0;
    for (int byte; (byte = source_byte(source)) != SOURCE_END;) {
        if (length == LARGEST_CONFIG) {
            free(text);
            return NULL;
        }
        *ARRAY_PUSH(text, length) = (char)byte;
    }
    *ARRAY_PUSH(text, length) = '\0';
    return text;
}

static bool load(config_json *config, const char *text, failure *why) {
    sqlite3_stmt *statement = NULL;
    if (sqlite3_open(":memory:", &config->database) != SQLITE_OK ||
        sqlite3_prepare_v2(config->database, load_query, -1, &statement, NULL) != SQLITE_OK)
        return refuse(why, EXIT_ENVIRONMENT, "SQLite cannot read JSON: %s", sqlite3_errmsg(config->database));
    sqlite3_bind_text(statement, 1, text, -1, SQLITE_STATIC);
    bool loaded = sqlite3_step(statement) == SQLITE_DONE;
    sqlite3_finalize(statement);
    return (loaded &&
            sqlite3_prepare_v2(config->database, lookup_query, -1, &config->lookup, NULL) == SQLITE_OK) ||
           refuse(why, EXIT_USAGE,
                  "this model config is not valid JSON: look for a comment, a last comma or a missing brace");
}

config_json *config_read(text_source *source, failure *why) {
    char *text = read_whole(source);
    if (!text) {
        failure_set(why, EXIT_USAGE, "a model config is larger than the limit of 16 MiB");
        return NULL;
    }
    json_blank_non_finite(text);
    config_json *config = allocate_zeroed(1, sizeof *config);
    bool loaded = load(config, text, why);
    free(text);
    if (loaded)
        return config;
    config_free(config);
    return NULL;
}

void config_free(config_json *config) {
    sqlite3_finalize(config->lookup);
    sqlite3_close(config->database);
    free(config);
}

/* True if it added a setting. */
static bool insert(config_json *config, const char *query, const char *first, const char *second) {
    sqlite3_stmt *statement = NULL;
    sqlite3_reset(config->lookup);
    sqlite3_prepare_v2(config->database, query, -1, &statement, NULL);
    sqlite3_bind_text(statement, 1, first, -1, SQLITE_STATIC);
    sqlite3_bind_text(statement, 2, second, -1, SQLITE_STATIC);
    bool added = sqlite3_step(statement) == SQLITE_DONE && sqlite3_changes(config->database) > 0;
    sqlite3_finalize(statement);
    return added;
}

void config_unfold(config_json *config, const char *key, const char *prefix) {
    insert(config, unfold_query, key, prefix);
}

bool config_set_default(config_json *config, const char *key, int64_t value) {
    char text[24];
    TEXT_SET(text, "%" PRId64, value);
    return insert(config, default_query, key, text);
}

const char *config_has(config_json *config, const char *keys) {
    for (; *keys; keys += strspn(keys, " ")) {
        size_t length = strcspn(keys, " ");
        sqlite3_reset(config->lookup);
        TEXT_SET(config->key, "%.*s", (int)length, keys);
        sqlite3_bind_text(config->lookup, 1, config->key, -1, SQLITE_STATIC);
        if (sqlite3_step(config->lookup) == SQLITE_ROW)
            return config->key;
        keys += length;
    }
    return NULL;
}

const char *config_text(config_json *config, const char *keys) {
    const unsigned char *text = config_has(config, keys) ? sqlite3_column_text(config->lookup, 0) : NULL;
    return text ? (const char *)text : "";
}

int64_t config_integer(config_json *config, const char *keys, int64_t fallback) {
    if (!config_has(config, keys))
        return fallback;
    int kind = sqlite3_column_type(config->lookup, 0);
    double value = sqlite3_column_double(config->lookup, 0);
    if ((kind == SQLITE_INTEGER || kind == SQLITE_FLOAT) && value >= 0 && value <= INT32_MAX &&
        value == (double)(int64_t)value)
        return (int64_t)value;
    if (!config->faulty_key[0])
        TEXT_SET(config->faulty_key, "%s", config->key);
    return fallback;
}

bool config_is_sound(const config_json *config, failure *why) {
    return !config->faulty_key[0] ||
           refuse(why, EXIT_USAGE, "%s must be one whole number from 0 to 2147483647", config->faulty_key);
}

int64_t config_count(config_json *config, const char *key, const char *pattern, int64_t limit) {
    const char *list = config_text(config, key);
    sqlite3_stmt *statement = NULL;
    if (list[0] != '[' ||
        sqlite3_prepare_v2(config->database, count_query, -1, &statement, NULL) != SQLITE_OK)
        return -1;
    sqlite3_bind_text(statement, 1, list, -1, SQLITE_STATIC);
    sqlite3_bind_text(statement, 2, pattern, -1, SQLITE_STATIC);
    sqlite3_bind_int64(statement, 3, limit);
    int64_t count = sqlite3_step(statement) == SQLITE_ROW ? sqlite3_column_int64(statement, 0) : -1;
    sqlite3_finalize(statement);
    return count;
}
