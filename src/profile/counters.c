#include "profile/counters.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "util/csv.h"
#include "util/memory.h"
#include "util/text.h"

#define OF_PEAK ".avg.pct_of_peak_sustained_elapsed"
#define STALL_PREFIX "smsp__average_warps_issue_stalled_"
#define STALL_SUFFIX "_per_issue_active.ratio"

static const char *const metric_names[COUNTERS] = {
    [COUNTER_NANOSECONDS] = "gpu__time_duration.sum",
    [COUNTER_BLOCKS] = "launch__grid_size",
    [COUNTER_THREADS] = "launch__block_size",
    [COUNTER_REGISTERS] = "launch__registers_per_thread",
    [COUNTER_SHARED_BYTES] = "launch__shared_mem_per_block",
    [COUNTER_WAVES] = "launch__waves_per_multiprocessor",
    [COUNTER_TENSOR] = "sm__pipe_tensor_cycles_active" OF_PEAK,
    [COUNTER_FMA] = "sm__pipe_fma_cycles_active" OF_PEAK,
    [COUNTER_ISSUE] = "sm__issue_active" OF_PEAK,
    [COUNTER_DRAM] = "gpu__dram_throughput" OF_PEAK,
    [COUNTER_L2] = "lts__throughput" OF_PEAK,
    [COUNTER_L1] = "l1tex__throughput" OF_PEAK,
    [COUNTER_SMS_ACTIVE] = "sm__cycles_active" OF_PEAK,
    [COUNTER_OCCUPANCY] = "sm__warps_active.avg.pct_of_peak_sustained_active",
    /* The hardware's counter of bank conflicts also counts arbitration, which no layout can avoid. */
    [COUNTER_SHARED_PASSES] = "memory_l1_wavefronts_shared",
    [COUNTER_SHARED_PASSES_IDEAL] = "memory_l1_wavefronts_shared_ideal",
    [COUNTER_LOCAL_LOADS] = "smsp__inst_executed_op_local_ld.sum",
    [COUNTER_LOCAL_STORES] = "smsp__inst_executed_op_local_st.sum",
};

char *counters_request(void) {
    char request[2048] = "regex:" STALL_PREFIX ".*" STALL_SUFFIX;
    for (size_t i = 0; i < COUNTERS; i++)
        TEXT_APPEND(request, ",%s", metric_names[i]);
    return text_copy(request);
}

/* Takes "1,234.5", and the total before a list of instances. "n/a" is NaN. */
static double read_number(const char *text) {
    char digits[64] = "", *end = NULL;
    for (size_t count = 0; *text && count + 1 < sizeof digits; text++)
        if (*text != ',')
            digits[count++] = *text;
    const double value = strtod(digits, &end);
    return end != digits && isfinite(value) && value >= 0 ? value : NAN;
}

static void add_stall(launch_counters *launch, const char *metric, double cycles) {
    const size_t length = strlen(metric), prefix = strlen(STALL_PREFIX), suffix = strlen(STALL_SUFFIX);
    if (length <= prefix + suffix || strncmp(metric, STALL_PREFIX, prefix) != 0 ||
        strcmp(metric + length - suffix, STALL_SUFFIX) != 0 || isnan(cycles) ||
        launch->stall_count == MOST_STALLS)
        return;
    stall *added = &launch->stalls[launch->stall_count++];
    TEXT_SET(added->reason, "%.*s", (int)(length - prefix - suffix), metric + prefix);
    added->cycles = cycles;
}

/* The columns differ between releases, so they are found by their titles. */
enum { COLUMN_ID, COLUMN_KERNEL, COLUMN_METRIC, COLUMN_VALUE, COLUMNS };

static bool read_header(const csv_row *row, size_t columns[COLUMNS]) {
    static const char *const titles[COLUMNS] = {"ID", "Kernel Name", "Metric Name", "Metric Value"};
    for (size_t i = 0; i < COLUMNS; i++)
        if ((columns[i] = csv_column(row, titles[i])) == CSV_NO_COLUMN)
            return false;
    return true;
}

static void read_row(profile_counters *all, const csv_row *row, const size_t columns[COLUMNS]) {
    char *end = NULL;
    const long id = strtol(csv_cell(row, columns[COLUMN_ID]), &end, 10);
    const char *metric = csv_cell(row, columns[COLUMN_METRIC]);
    if (end == csv_cell(row, columns[COLUMN_ID]) || !*metric)
        return;
    if (all->count == 0 || all->launches[all->count - 1].id != id) {
        launch_counters *added = ARRAY_PUSH(all->launches, all->count);
        added->id = id;
        TEXT_SET(added->name, "%s", csv_cell(row, columns[COLUMN_KERNEL]));
        for (size_t i = 0; i < COUNTERS; i++)
            added->counters[i] = NAN;
    }
    launch_counters *launch = &all->launches[all->count - 1];
    const double value = read_number(csv_cell(row, columns[COLUMN_VALUE]));
    for (size_t i = 0; i < COUNTERS; i++)
        if (strcmp(metric, metric_names[i]) == 0)
            launch->counters[i] = value;
    add_stall(launch, metric, value);
}

profile_counters counters_read(FILE *log) {
    static const char error_mark[] = "==ERROR== ";
    profile_counters all = {0};
    size_t columns[COLUMNS], capacity = 0;
    bool has_header = false;
    char *line = NULL;
    while (getline(&line, &capacity, log) >= 0) {
        line[strcspn(line, "\r\n")] = '\0';
        if (text_starts_with(line, error_mark))
            TEXT_APPEND(all.complaint, "%s%s", *all.complaint ? " " : "", line + strlen(error_mark));
        if (line[0] != '"')
            continue;
        csv_row row;
        csv_split(line, ',', &row);
        if (has_header)
            read_row(&all, &row, columns);
        else
            has_header = read_header(&row, columns);
        csv_free(&row);
    }
    free(line);
    return all;
}
