/* Opening a database: refusing what is not ours to touch, and bringing older files up to date.
 *
 * The journal is SQLite's rollback journal, never WAL, which is unsafe on network file systems and leaves
 * results in a second file that a copy or a commit would miss. */
#include "store/store.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/connection.h"
#include "store/math_functions.h"
#include "store/sql.h"
#include "util/files.h"
#include "util/hash.h"
#include "util/memory.h"
#include "util/text.h"

extern const char schema_sql[], schema_2_sql[], schema_3_sql[], views_sql[];

/* Step N takes a file from version N to N + 1. To change a table, add a step; never edit one. */
static const char *const migrations[] = {schema_sql, schema_2_sql, schema_3_sql};

enum { CURRENT_VERSION = COUNT_OF(migrations), APPLICATION_ID = 0x5269646c };
enum { RETRY_MS = 10, NOTICE_AFTER_MS = 5000, GIVE_UP_AFTER_MS = 600000 };

/* Reads the header itself, since SQLite would replay another program's journal just by looking. */
static bool check_header(const char *path, failure *why) {
    unsigned char header[72] = {0};
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return refuse(why, EXIT_ENVIRONMENT, "cannot read %s: %s", path, strerror(errno));
    ssize_t size = read(file, header, sizeof header);
    close(file);
    uint32_t id = (uint32_t)header[68] << 24 | header[69] << 16 | header[70] << 8 | header[71];
    if (size == 0 || id == APPLICATION_ID)
        return true;
    bool sqlite = memcmp(header, "SQLite format 3", 16) == 0;
    return refuse(why, EXIT_USAGE, "%s is not a Ridgeline database (%s); it was left as it was", path,
                  sqlite ? "it is another program's SQLite file" : "it is no SQLite file, or it is damaged");
}

static bool prepare_folder(const char *path, failure *why) {
    char *copy = text_copy(path);
    const char *folder = dirname(copy);
    bool ready = make_directories(folder, why) &&
                 (access(folder, W_OK) == 0 ||
                  refuse(why, EXIT_ENVIRONMENT, "cannot write %s: its folder is read-only", path));
    if (!ready)
        TEXT_APPEND(why->text, "; choose another place with --db");
    free(copy);
    return ready;
}

static bool check_file(const char *path, store_access wanted, failure *why) {
    struct stat facts;
    if (stat(path, &facts) != 0) {
        if (wanted == STORE_WRITE)
            return prepare_folder(path, why);
        if (errno == ENOENT)
            return refuse(why, EXIT_USAGE, "there is no database %s; 'ridgeline run' makes one", path);
        return refuse(why, EXIT_USAGE, "cannot read %s: %s", path, strerror(errno));
    }
    if (!S_ISREG(facts.st_mode))
        return refuse(why, EXIT_USAGE, "%s is not a database: it is %s", path,
                      S_ISDIR(facts.st_mode) ? "a folder" : "no regular file");
    if (!check_header(path, why))
        return false;
    /* The mode is honoured for root too, whom access() lets write anything. */
    if (wanted == STORE_WRITE && (access(path, W_OK) != 0 || !(facts.st_mode & 0222)))
        return refuse(why, EXIT_ENVIRONMENT, "cannot write %s: it is read-only; choose another with --db",
                      path);
    return wanted == STORE_READ || prepare_folder(path, why);
}

static int wait_for_lock(void *context, int attempts) {
    const store *db = context;
    if (attempts == NOTICE_AFTER_MS / RETRY_MS)
        notice("waiting for another program to let go of %s", db->path);
    sqlite3_sleep(RETRY_MS);
    return attempts < GIVE_UP_AFTER_MS / RETRY_MS;
}

static long long views_hash(void) {
    return (long long)(hash_bytes(HASH_START, views_sql, strlen(views_sql)) >> 1);
}

static bool read_version(store *db, long long *version, failure *why) {
    *version = sql_scalar(db, "PRAGMA user_version");
    if (*version > CURRENT_VERSION || *version < 0)
        return refuse(why, EXIT_USAGE,
                      "%s is from a newer Ridgeline (its format is version %lld, and this build knows up to "
                      "%d); it was left as it was",
                      db->path, *version, CURRENT_VERSION);
    return sql_succeeded(db, why);
}

bool store_is_sound(store *db, failure *why) {
    sql_table found =
        sql_select(db, "SELECT replace(quick_check, char(10), ' ') AS problem FROM pragma_quick_check(1)");
    const char *problem = sql_text(&found, 0, "problem");
    bool sound = sql_succeeded(db, why) &&
                 (strcmp(problem, "ok") == 0 ||
                  refuse(why, EXIT_USAGE, "%s is damaged (%s); it was left as it was", db->path, problem));
    sql_table_free(&found);
    return sound;
}

/* A reader never changes the file, so it upgrades a temporary copy. */
static void switch_to_copy(store *db) {
    sqlite3 *original = db->handle;
    if (connection_check(db, sqlite3_open("", &db->handle))) {
        sqlite3_backup *backup = sqlite3_backup_init(db->handle, "main", original, "main");
        connection_check(db, backup ? sqlite3_backup_step(backup, -1) : SQLITE_ERROR);
        connection_check(db, sqlite3_backup_finish(backup));
    }
    sqlite3_close(original);
}

static bool upgrade(store *db, failure *why) {
    long long version = 0;
    sql_script(db, "BEGIN IMMEDIATE");
    if (!read_version(db, &version, why)) /* again: another process may have come first */
        return false;
    for (; version < CURRENT_VERSION; version++)
        sql_script(db, migrations[version]);
    sql_script(db, views_sql);
    sql_execute(db,
                "DELETE FROM installed_views; INSERT INTO installed_views VALUES (%lld);"
                "PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT",
                views_hash(), APPLICATION_ID, CURRENT_VERSION);
    return sql_succeeded(db, why);
}

static bool connect_to_file(store *db, store_access wanted, failure *why) {
    /* "./" keeps SQLite from reading ":memory:" or "file:..." as anything but a name. Readers ask for write
     * access too, to roll back what a killed writer left; without the right, SQLite falls back to reading. */
    char *name = text_format("%s%s", db->path[0] == '/' ? "" : "./", db->path);
    int flags = SQLITE_OPEN_READWRITE | (wanted == STORE_WRITE ? SQLITE_OPEN_CREATE : 0);
    if (connection_check(db, sqlite3_open_v2(name, &db->handle, flags, NULL)))
        sqlite3_busy_handler(db->handle, wait_for_lock, db);
    free(name);

    long long version = 0;
    if (!read_version(db, &version, why) || (wanted == STORE_WRITE && !store_is_sound(db, why)))
        return false;
    sql_script(db, "PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY");
    if (version == CURRENT_VERSION && sql_scalar(db, "SELECT hash FROM installed_views") == views_hash())
        return true;
    if (!sql_succeeded(db, why))
        return false;
    if (wanted == STORE_READ)
        switch_to_copy(db);
    return upgrade(db, why);
}

/* The library at hand need not be the one that `configure` saw. JSON is optional before 3.38. */
static bool check_library(failure *why) {
    int version = sqlite3_libversion_number();
    bool has_json = version >= 3038000 ? !sqlite3_compileoption_used("OMIT_JSON")
                                       : sqlite3_compileoption_used("ENABLE_JSON1");
    return (version >= 3034000 && has_json) ||
           refuse(why, EXIT_ENVIRONMENT,
                  "Ridgeline needs SQLite 3.34 or later with JSON, and this machine has %s%s. Put a newer "
                  "libsqlite3.so.0, such as conda-forge's, on LD_LIBRARY_PATH",
                  sqlite3_libversion(), has_json ? "" : " without JSON");
}

store *store_open(const char *path, store_access access, failure *why) {
    if (!check_library(why) || !check_file(path, access, why))
        return NULL;
    store *db = allocate_zeroed(1, sizeof *db);
    db->path = text_copy(path);
    if (connect_to_file(db, access, why)) {
        math_functions_define(db);
        return db;
    }
    store_close(db);
    return NULL;
}

void store_close(store *db) {
    if (!db)
        return;
    sqlite3_close(db->handle);
    free(db->path);
    free(db);
}

const char *store_path(const store *db) {
    return db->path;
}
