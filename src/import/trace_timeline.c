#include "import/trace_timeline.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "case/case.h"
#include "import/json_text.h"
#include "import/kernel_name.h"
#include "util/hash.h"
#include "util/memory.h"
#include "util/text.h"

struct operator_span {
    time_span span; /* first, to be sorted and found as one */
    uint32_t external_id, case_index, line;
    uint8_t outcome;
    int16_t layout;
};

struct kernel_launch {
    double time;
    uint32_t correlation;
    uint32_t thread : 31, is_graph : 1;
};

/* Why a kernel is no part of the import. */
typedef enum {
    IN_GRAPH,
    UNDER_LEFT_OUT,
    OUTSIDE_OPERATORS,
    QUEUED_EARLIER,
    IMPORTED,
    KERNEL_FATES
} kernel_fate;

struct gemm_kernel {
    float duration;
    uint32_t correlation, external_id;
    int16_t layout;
    uint8_t fate;
};

static double number_member(const char *event, const char *name) {
    const char *text = json_member(event, name);
    double number = strtod(text + (*text == '"'), NULL);
    return isfinite(number) ? number : 0;
}

static uint32_t id_member(const char *event, const char *name) {
    return (uint32_t)strtoull(json_member(event, name), NULL, 10);
}

static uint64_t hash_member(uint64_t hash, const char *event, const char *name) {
    const char *text = json_member(event, name);
    text += *text == '"';
    return hash_bytes(hash, text, strcspn(text, "\",}\n")) * 31;
}

time_span event_span(const char *event) {
    double start = number_member(event, "\"ts\"");
    uint64_t thread = hash_member(hash_member(HASH_START, event, "\"pid\""), event, "\"tid\"");
    return (time_span){start, start + number_member(event, "\"dur\""),
                       (uint32_t)((thread ^ thread >> 32) & INT32_MAX)};
}

uint32_t event_external_id(const char *event) {
    return id_member(event, "\"External id\"");
}

static bool category_is(const char *category, const char *quoted) {
    return strncasecmp(category, quoted, strlen(quoted)) == 0;
}

void timeline_add_event(trace_timeline *timeline, const char *event) {
    const char *category = json_member(event, "\"cat\""), *quoted = json_member(event, "\"name\"");
    if (*quoted != '"')
        return;
    char name[256] = "";
    size_t length = strcspn(quoted + 1, "\"");
    memcpy(name, quoted + 1, length < sizeof name ? length : sizeof name - 1);
    if (category_is(category, "\"kernel\"")) {
        if (kernel_name_is_gemm(name))
            *ARRAY_PUSH(timeline->kernels, timeline->kernel_count) =
                (gemm_kernel){(float)fmin(fmax(number_member(event, "\"dur\""), 0), 1e30),
                              id_member(event, "\"correlation\""), event_external_id(event),
                              (int16_t)kernel_name_layout(name), OUTSIDE_OPERATORS};
    } else if (category_is(category, "\"cuda_") || category_is(category, "\"runtime\"")) {
        if (strstr(name, "Launch")) {
            time_span span = event_span(event);
            *ARRAY_PUSH(timeline->launches, timeline->launch_count) =
                (kernel_launch){span.start, id_member(event, "\"correlation\""), span.thread,
                                strstr(name, "GraphLaunch") != NULL};
        }
    } else if (strcmp(name, "aten::linear") == 0 && !*json_member(event, "\"Input Strides\"")) {
        *ARRAY_PUSH(timeline->linears, timeline->linear_count) = event_span(event);
    }
}

void timeline_add_operator(trace_timeline *timeline, time_span span, uint32_t external_id,
                           operator_outcome outcome, const call_counts *calls) {
    *ARRAY_PUSH(timeline->operators, timeline->operator_count) = (operator_span){span,
                                                                                 external_id,
                                                                                 (uint32_t)calls->last_case,
                                                                                 (uint32_t)calls->line,
                                                                                 (uint8_t)outcome,
                                                                                 KERNEL_LAYOUT_UNKNOWN};
}

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int by_start(const void *first, const void *second) {
    const time_span *a = first, *b = second;
    return a->thread != b->thread ? ORDER(a->thread, b->thread) : ORDER(a->start, b->start);
}

static int by_correlation(const void *a, const void *b) {
    return ORDER(((const kernel_launch *)a)->correlation, ((const kernel_launch *)b)->correlation);
}

static int by_external_id(const void *a, const void *b) {
    return ORDER(((const operator_span *)a)->external_id, ((const operator_span *)b)->external_id);
}

static void sort(void *items, size_t count, size_t size, int (*order)(const void *, const void *)) {
    if (count)
        qsort(items, count, size, order);
}

/* Among items that start with a span and are sorted by it: the last to start, if it is still open. */
static void *open_at(void *items, size_t count, size_t size, uint32_t thread, double time) {
    time_span moment = {time, time, thread};
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (by_start((char *)items + middle * size, &moment) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    time_span *last = low ? (void *)((char *)items + (low - 1) * size) : NULL;
    return last && last->thread == thread && time <= last->end ? last : NULL;
}

static void tie(gemm_kernel *kernel, operator_span *launcher) {
    if (!launcher)
        return;
    kernel->fate = launcher->outcome == OPERATOR_LEFT_OUT ? UNDER_LEFT_OUT : IMPORTED;
    if (kernel->layout != KERNEL_LAYOUT_UNKNOWN)
        launcher->layout = kernel->layout;
}

static void tie_by_launches(trace_timeline *timeline) {
    sort(timeline->operators, timeline->operator_count, sizeof(operator_span), by_start);
    sort(timeline->launches, timeline->launch_count, sizeof(kernel_launch), by_correlation);
    for (size_t i = 0; timeline->launch_count && i < timeline->kernel_count; i++) {
        gemm_kernel *kernel = &timeline->kernels[i];
        const kernel_launch *launch =
            bsearch(&(kernel_launch){.correlation = kernel->correlation}, timeline->launches,
                    timeline->launch_count, sizeof *launch, by_correlation);
        if (launch && launch->is_graph)
            kernel->fate = IN_GRAPH;
        else if (launch)
            tie(kernel, open_at(timeline->operators, timeline->operator_count, sizeof(operator_span),
                                launch->thread, launch->time));
        else if (kernel->correlation && kernel->correlation < timeline->launches[0].correlation)
            kernel->fate = QUEUED_EARLIER;
    }
}

/* For kernels whose launch the trace lacks, or puts on a thread of its own. */
static void tie_by_external_ids(trace_timeline *timeline) {
    sort(timeline->operators, timeline->operator_count, sizeof(operator_span), by_external_id);
    for (size_t i = 0; timeline->operator_count && i < timeline->kernel_count; i++) {
        gemm_kernel *kernel = &timeline->kernels[i];
        if ((kernel->fate == OUTSIDE_OPERATORS || kernel->fate == QUEUED_EARLIER) && kernel->external_id)
            tie(kernel, bsearch(&(operator_span){.external_id = kernel->external_id}, timeline->operators,
                                timeline->operator_count, sizeof(operator_span), by_external_id));
    }
}

static rl_layout likely_layout(trace_timeline *timeline, const operator_span *product, call_counts *calls) {
    calls->line = product->line;
    if (product->layout != KERNEL_LAYOUT_UNKNOWN) {
        calls_assume(calls, "the layout in the kernel's name, as the trace has no strides");
        return (rl_layout)product->layout;
    }
    if (open_at(timeline->linears, timeline->linear_count, sizeof(time_span), product->span.thread,
                product->span.start)) {
        calls_assume(calls, "a weight stored n x k under aten::linear, as the trace has no strides");
        return RL_LAYOUT_NT;
    }
    calls_assume(calls, "row-major tensors, as the trace has no strides");
    return RL_LAYOUT_NN;
}

static void correct_layouts(trace_timeline *timeline, call_counts *calls) {
    static const char *const words[] = {
        [RL_LAYOUT_NT] = "nt", [RL_LAYOUT_NN] = "nn", [RL_LAYOUT_TN] = "tn", [RL_LAYOUT_TT] = "tt"};
    size_t case_count = calls->case_count;
    int64_t(*moved)[COUNT_OF(words)] = allocate_zeroed(case_count + 1, sizeof *moved);
    sort(timeline->linears, timeline->linear_count, sizeof(time_span), by_start);
    for (size_t i = 0; i < timeline->operator_count; i++) {
        const operator_span *product = &timeline->operators[i];
        if (product->outcome == OPERATOR_WITHOUT_LAYOUT)
            moved[product->case_index][likely_layout(timeline, product, calls)]++;
    }
    for (size_t i = 0; i < case_count; i++) {
        for (size_t layout = 0; layout < COUNT_OF(words); layout++) {
            rl_problem problem;
            failure why;
            memcpy(&problem, &calls->cases[i].problem, sizeof problem);
            if (moved[i][layout] && case_set(&problem, "layout", words[layout], &why))
                calls_restate(calls, i, &problem, moved[i][layout]);
        }
    }
    free(moved);
}

static void report_kernels(const trace_timeline *timeline, call_counts *calls) {
    static const char *const advice[IMPORTED] = {
        [IN_GRAPH] =
            "ran inside a CUDA graph replay, which records no shapes; profile a step with graphs off (vLLM: "
            "--enforce-eager; torch.compile: not mode=\"reduce-overhead\")",
        [UNDER_LEFT_OUT] = "ran under operators that were left out, for the reasons above",
        [OUTSIDE_OPERATORS] =
            "ran outside the operators that import reads, as those of Triton, torch.compile and "
            "extensions do; profile in eager mode with CPU activity on, capture cuBLASLt's or "
            "cuDNN's log, or list their shapes in a CSV file",
        [QUEUED_EARLIER] =
            "had been launched before the profile began; call torch.cuda.synchronize() before it"};
    if (!timeline->kernel_count) {
        calls_remark(
            calls, "the trace has no GEMM kernels, so their share that was left out is unknown; profile with "
                   "ProfilerActivity.CUDA to see it");
        return;
    }
    size_t counts[KERNEL_FATES] = {0};
    double times[KERNEL_FATES] = {0}, total = 0;
    for (size_t i = 0; i < timeline->kernel_count; i++) {
        const gemm_kernel *kernel = &timeline->kernels[i];
        counts[kernel->fate]++;
        times[kernel->fate] += kernel->duration;
        total += kernel->duration;
    }
    double percent = total > 0 ? 100 / total : 0;
    calls_remark(calls, "left out %zu of %zu GEMM kernels, with %.1f%% of the GEMM time",
                 timeline->kernel_count - counts[IMPORTED], timeline->kernel_count,
                 fmax(total - times[IMPORTED], 0) * percent);
    for (size_t fate = 0; fate < IMPORTED; fate++)
        if (counts[fate])
            calls_remark(calls, "%zu GEMM kernel%s (%.1f%%) %s", counts[fate], counts[fate] == 1 ? "" : "s",
                         times[fate] * percent, advice[fate]);
}

void timeline_finish(trace_timeline *timeline, call_counts *calls) {
    tie_by_launches(timeline);
    tie_by_external_ids(timeline);
    correct_layouts(timeline, calls);
    report_kernels(timeline, calls);
}

void timeline_free(trace_timeline *timeline) {
    free(timeline->operators);
    free(timeline->linears);
    free(timeline->launches);
    free(timeline->kernels);
}
