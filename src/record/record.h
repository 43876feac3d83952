/* What a run hands to the store. Plain data, since most of it crosses from the worker.
 * NAN, a negative count and an empty string all mean "not measured", and are stored as NULL. */
#ifndef RIDGELINE_RECORD_RECORD_H
#define RIDGELINE_RECORD_RECORD_H

#include <limits.h>
#include <ridgeline/kernel.h>

enum { CASE_KEY_SIZE = 2560 }; /* holds the canonical form of any case */

typedef struct {
    char name[96]; /* "host" for the host */
    char uuid[64]; /* of the MIG slice, if it is one */
    char driver[64];
    int compute_capability, sm_count;
    int64_t memory_bytes, l2_bytes, shared_bytes_per_block;
    double max_clock_mhz, power_limit_w;
} card_record;

/* A measured ceiling of the card. */
typedef struct {
    char name[32];       /* "dram", "vendor GEMM", or an instruction: "ffma", "mma.m16n8k16", "wgmma" */
    char mul[8], acc[8]; /* empty for "dram" */
    double rate;         /* TFLOP/s, or GB/s for "dram" */
} roof_record;

typedef struct {
    char name[64];
    char variant[64]; /* "current", or the other commit */
    char path[PATH_MAX];
    char hash[17];
    char versions[256]; /* the libraries that it loaded */
    char accepts[4096];
    rl_role role;
    bool emulated;
    bool named; /* by --plugin, or by a --kernel without wildcards */
} plugin_record;

/* A plug-in that ships with Ridgeline and would not load, for want of its library. */
typedef struct {
    char path[PATH_MAX];
    char reason[1024];
} missing_plugin;

typedef struct {
    const char *suite;   /* the arguments that named the cases */
    const char *command; /* reproduces the run */
    const char *mode;    /* "cold" or "sustained" */
    const char *effort;  /* of tuning's search; NULL if nothing is timed */
    const char
        *repository; /* that holds the user's plug-in, and that the commit is of; NULL for Ridgeline's own */
    const char *git_commit;
    bool git_dirty;
    const char *compiler;    /* versions and flags */
    const char *environment; /* NAME=value lines of variables that change results */
    const char *build_hash;  /* of the executable and all plug-ins */
    const char *plan_hash;   /* of the whole suite and the options that shape results; shards share it */
    uint64_t seed;
    int shard, shard_count;  /* 1 of 1 if not sharded */
    int64_t planned_entries; /* of this shard */
    double launch_floor_us;
    double threshold_percent; /* a change in time from the other variant must exceed this to count */
    card_record card;
    const roof_record *roofs;
    size_t roof_count;
    const plugin_record *plugins;
    size_t plugin_count;
    const missing_plugin *missing;
    size_t missing_count;
} run_record;

enum { ERROR_MAP_SIDE = 32 };

/* How a cause was found, which decides what may follow from it. */
typedef enum {
    CAUSE_NONE,
    CAUSE_PARTIAL, /* true, but only a symptom */
    CAUSE_PLAIN,
    CAUSE_VARYING, /* the result changes between launches */
    CAUSE_FLUSHING,
    CAUSE_TRACED,         /* by one-hot inputs, which takes many launches */
    CAUSE_FINAL_ROUNDING, /* a small error that the allowance for RL_ROUNDS_EARLY would hide */
} cause_kind;

enum { CAUSE_SIZE = 512 };

/* What validation found. */
typedef struct {
    bool wrong;
    char habits[96];  /* what it does by design, and was right only by the allowance for: "rounds early; " */
    char reason[768]; /* the check that failed, the count, the worst element, where the errors lie */
    char diagnosis[CAUSE_SIZE]; /* the cause, or that no hypothesis fits */
    cause_kind cause;
    double max_abs_err, mean_abs_err, rel_l2_err, err_score;
    double baseline_max_diff, baseline_mean_diff;
    int deterministic; /* 1, 0, or -1 */
    int acc_bits, partial_bits, operand_bits;
    int64_t wrong_count;
    int64_t checked_launches; /* whose every output was judged */
    /* The result as a matrix, folded onto a row-major grid: the share of wrong elements in each cell,
     * from 0 (none) through 1 (any) to 255 (all). No map has 0 rows. */
    int map_rows, map_columns;
    uint8_t map[ERROR_MAP_SIDE * ERROR_MAP_SIDE];
    char shrunk_case[CASE_KEY_SIZE];
    char shrunk_config[96];
} verdict;

/* The launch's main kernel, read from the captured graph. */
typedef struct {
    char function[160];
    int kernel_count;
    int64_t blocks;
    int threads, registers, shared_bytes, local_bytes;
    int blocks_per_sm;
} launch_facts;

#define LAUNCH_FACTS_UNKNOWN ((launch_facts){"", -1, -1, -1, -1, -1, -1, -1})

typedef struct {
    int32_t round; /* samples of one round and one `round_set` are paired */
    float time_us;
    bool throttled;
} sample;

typedef enum { STATUS_OK, STATUS_WRONG, STATUS_CRASHED, STATUS_TIMEOUT, STATUS_SKIPPED } result_status;

/* A configuration that is both default and tuned is one record, and two rows of the `results` view. */
enum { PICK_OTHER = 0, PICK_DEFAULT = 1, PICK_TUNED = 2 };

typedef struct {
    size_t plugin; /* index into the run's plug-ins */
    unsigned picks;
    char config[64], notes[160]; /* no config: the kernel declined the whole case */
    int split_k;
    rl_split_mode split_mode;
    int tile_m, tile_n, tile_k;
    bool transform; /* Winograd or FFT */
    bool host_offsets;
    bool unlisted; /* it came from list_neighbours or list_named */
    int64_t workspace_bytes, packed_bytes, bank_conflicts;
    int64_t candidates_timed; /* by the tuning that it won */
    launch_facts launch;

    result_status status;
    char reason[768];
    char reproduce[4096];                    /* the command, for a failure that it has been seen to give */
    int reproduce_tries, reproduce_failures; /* each from a fresh start */
    bool failed_in_timing, failed_in_sanitizer;
    verdict checked;

    double time_us, time_lo_us, time_hi_us;
    double pack_us;
    char roof[32];        /* the compute roof that applies */
    double roof_tflops;   /* its rate */
    double roof_fraction; /* of the lower of that roof and the memory's, at this intensity */
    char baseline[64];
    double speedup, speedup_lo, speedup_hi;
    sample *samples;
    size_t sample_count;
} result_record;

/* The circumstances of a case's rounds. */
typedef struct {
    int64_t round_set;   /* cases of a run with the same number shared their rounds */
    char stopped_by[16]; /* "precision" or "time cap" */
    bool gated;          /* queued behind a gate kernel, since a contender could not be captured */
    bool contended;      /* another process used the card: kept out of tuning and verdicts */
    bool interrupted;    /* the card was seen to work for another process */
    int other_processes; /* that had a compute context on the card, busy or not */
    double clock_mhz, power_w, temperature_c;
    char throttle_reasons[96];
} timing_conditions;

typedef struct {
    int64_t entry; /* position in the whole suite, from 1 */
    const rl_problem *problem;
    const char *name, *tag;
    int64_t count;
    timing_conditions conditions;
    const result_record *results;
    size_t result_count;
} case_record;

#endif
