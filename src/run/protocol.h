/* What the supervisor and its worker say to each other. Both are the same executable, so structs cross as
 * they are. The worker may answer any request with MESSAGE_FAILURE. */
#ifndef RIDGELINE_RUN_PROTOCOL_H
#define RIDGELINE_RUN_PROTOCOL_H

#include "device/card.h"
#include "measure/roof.h"
#include "plugin/label.h"
#include "run/settings.h"

enum { WORKER_SOCKET = 3, WORKER_WATCH_PAGE = 4 }; /* the worker's file descriptors */
enum { MOST_PLUGINS = 64, MOST_FOUND_BEFORE = 2 };

typedef enum {
    /* Requests, with what they carry and how they are answered. */
    MESSAGE_IDENTIFY,    /* run_settings; DONE with a card_record */
    MESSAGE_OPEN,        /* DONE */
    MESSAGE_LOAD,        /* load_request; DONE with a plugin_record */
    MESSAGE_CALIBRATE,   /* a bool: whether to measure the roofs too; DONE with a calibration */
    MESSAGE_ENTRY,       /* entry_order, for the next of the three below; no answer */
    MESSAGE_SIZES,       /* the text of its list of sizes, likewise */
    MESSAGE_BAN,         /* ban, likewise */
    MESSAGE_RUN_GROUP,   /* any FINDINGs, RESULTs, CONDITIONS, any SHRUNK, DONE */
    MESSAGE_LIST,        /* TEXTs, DONE */
    MESSAGE_LAUNCH_ONCE, /* TEXT, DONE */

    /* Answers. */
    MESSAGE_DONE,
    MESSAGE_FAILURE,    /* failure */
    MESSAGE_TEXT,       /* for standard output */
    MESSAGE_FINDING,    /* entry_result: a failure, told at once in case the worker is lost */
    MESSAGE_RESULT,     /* entry_result, then its samples */
    MESSAGE_CONDITIONS, /* timing_conditions; the results are now complete */
    MESSAGE_SHRUNK,     /* shrunk_failure */
} message_type;

typedef struct {
    int index;            /* replaces whatever plug-in had it */
    int lineage;          /* versions of one kernel share a number above 0 */
    char path[PATH_MAX];  /* of the shared object */
    char typed[PATH_MAX]; /* what the user calls it */
    char load_error[768]; /* if set, nothing is loaded: `name` gets rows that say this */

    /* For Python; see plugin_source. */
    bool is_python;
    char name[256], work_tree[PATH_MAX], exported[PATH_MAX];
} load_request;

typedef struct {
    double launch_floor_us;
    size_t roof_count;
    roof_record roofs[MOST_ROOFS];
} calibration;

/* One plug-in's part in an entry. */
typedef struct {
    bool selected;
    bool configurable;                /* --config applies */
    bool always_reported;             /* gets a row even if the operation is not its own */
    char tuned[CANDIDATE_LABEL_SIZE]; /* an earlier run's winner, or empty */
    char found_before[MOST_FOUND_BEFORE][CANDIDATE_LABEL_SIZE]; /* by searches; they only enter the tuning */
} plugin_order;

typedef struct {
    int64_t number; /* in the whole suite, from 1 */
    rl_problem problem;
    int fit_capability; /* 0 for no limits */
    size_t fit_shared_bytes;
    bool verdict_only;   /* as the option, for this entry */
    double soak_seconds; /* for further checked launches of a user's kernel */
    measured_peaks peaks;
    plugin_order plugins[MOST_PLUGINS];
} entry_order;

/* What crashed or hung in an earlier worker. */
typedef struct {
    int entry, plugin;
    char label[CANDIDATE_LABEL_SIZE]; /* empty for the whole plug-in */
} ban;

typedef struct {
    int entry;
    rl_instruction instruction;
    result_record record;
} entry_result;

typedef struct {
    size_t result; /* counts the RESULTs sent */
    char shrunk_case[CASE_KEY_SIZE];
    char config[CANDIDATE_LABEL_SIZE];
    char diagnosis[CAUSE_SIZE];
} shrunk_failure;

typedef struct {
    message_type type;
    size_t size;
    void *payload; /* the receiver frees it */
} message;

/* Both are false if the other side has gone. */
bool message_send(int socket, message_type type, const void *payload, size_t size);
bool message_receive(int socket, message *received);

/* A row that says what the candidate is, if there is one, and that nothing has been measured. */
result_record result_start(size_t plugin, const rl_candidate *candidate);

static inline bool result_is_failure(const result_record *record) {
    return record->status != STATUS_OK && record->status != STATUS_SKIPPED;
}

#endif
