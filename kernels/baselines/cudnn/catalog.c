#include "catalog.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "kernel_names.h"

typedef cudnnBackendDescriptor_t descriptor;

enum { KEPT_CATALOGS = 32, MOST_COMPILERS = 16, MOST_ENGINES = 256 };

typedef struct kept_plan {
    struct kept_plan *next; /* in the order in which they were offered */
    engine_config config;
    unsigned listing; /* above 0 if it must be compiled */
    builder descriptors;
    descriptor plan; /* NULL until it is started */
    int64_t workspace_bytes;
    int device;
} kept_plan;

struct catalog {
    catalog *next; /* the most recently opened first */
    int users;
    graph_spec spec;
    builder descriptors;
    descriptor graph;
    bool has_asked, has_served;
    engine engines[MOST_ENGINES];
    size_t engine_count;
    kept_plan *plans;
};

static cudnnHandle_t handle;
static catalog *catalogs;
static unsigned latest_listing;

int fail_with_status(rl_call *call, const char *doing, cudnnStatus_t status) {
    char detail[320] = "";
    cudnnGetLastErrorString(detail, sizeof detail);
    detail[strcspn(detail, "\n")] = '\0';
    return rl_fail(call, "%s: %s%s%s", doing, cudnnGetErrorString(status), *detail ? ": " : "", detail);
}

static void destroy(catalog *self) {
    while (self->plans) {
        kept_plan *first = self->plans;
        self->plans = first->next;
        builder_destroy(&first->descriptors);
        free(first);
    }
    builder_destroy(&self->descriptors);
    free(self);
}

/* Unlinks the catalog for `spec`, if there is one, and drops old ones that nobody uses. */
static catalog *take_kept(const graph_spec *spec) {
    catalog *found = NULL;
    int age = 0;
    for (catalog **link = &catalogs; *link; age++) {
        catalog *each = *link;
        // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): floats with the same bits are meant
        if (memcmp(&each->spec, spec, sizeof *spec) == 0) {
            found = each;
            *link = each->next;
        } else if (age >= KEPT_CATALOGS && each->users == 0) {
            *link = each->next;
            destroy(each);
        } else {
            link = &each->next;
        }
    }
    return found;
}

static catalog *create(rl_call *call, const graph_spec *spec) {
    const cudnnStatus_t status = handle ? CUDNN_STATUS_SUCCESS : cudnnCreate(&handle);
    if (status) {
        handle = NULL;
        fail_with_status(call, "starting cuDNN", status);
        return NULL;
    }
    catalog *self = calloc(1, sizeof *self);
    if (!self) {
        rl_fail(call, "out of host memory");
        return NULL;
    }
    self->spec = *spec;
    self->graph = graph_build(&self->descriptors, handle, spec);
    if (!self->descriptors.status)
        return self;
    fail_with_status(call, "describing the case to cuDNN", self->descriptors.status);
    destroy(self);
    return NULL;
}

catalog *catalog_open(rl_call *call, const graph_spec *spec) {
    catalog *self = take_kept(spec);
    if (!self)
        self = create(call, spec);
    if (!self)
        return NULL;
    self->users++;
    self->next = catalogs;
    catalogs = self;
    return self;
}

void catalog_close(catalog *self) {
    if (self)
        self->users--;
}

descriptor catalog_graph(const catalog *self) {
    return self->graph;
}

static kept_plan *plan_for(catalog *self, const engine_config *config, bool adds) {
    kept_plan **link = &self->plans;
    while (*link && memcmp(&(*link)->config, config, sizeof *config) != 0)
        link = &(*link)->next;
    if (!*link && adds && (*link = calloc(1, sizeof **link)))
        (*link)->config = *config;
    return *link;
}

static bool is_started(const kept_plan *of) {
    return of->plan || of->descriptors.status;
}

static void start_plan(const catalog *self, kept_plan *made) {
    made->plan = engine_start_plan(&made->descriptors, handle, self->graph, &made->config);
    cudaGetDevice(&made->device);
}

/* This is where cuDNN compiles. It may run on any thread. */
static void *finish_plan(void *started) {
    kept_plan *made = started;
    cudaSetDevice(made->device);
    builder_finalize(&made->descriptors, made->plan);
    builder_get(&made->descriptors, made->plan, CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE, CUDNN_TYPE_INT64, 1,
                &made->workspace_bytes);
    return NULL;
}

/* Winograd's method is for small filters without a stride. */
static bool may_be_winograd(const graph_spec *wgrad) {
    const int64_t *filter = wgrad->tensors[ID_D].sizes;
    return filter[2] == filter[3] && (filter[2] == 3 || filter[2] == 5) &&
           wgrad->strides[0] * wgrad->strides[1] == 1;
}

/* cuDNN 9 does not declare its Winograd wgrad, which would then be thrown out for being inexact. Its kernels'
 * names tell. */
static bool runs_winograd(catalog *self, const engine *of) {
    if (self->spec.operation != GRAPH_WGRAD || !may_be_winograd(&self->spec) || of->is_compiled_at_run_time)
        return false;
    kept_plan *made = plan_for(self, &of->config, true);
    if (made && !is_started(made)) {
        start_plan(self, made);
        finish_plan(made);
    }
    return made && !made->descriptors.status &&
           plan_runs_kernel_named(handle, made->plan, &self->spec, "winograd");
}

static const engine *first_of_engine(const catalog *self, int index) {
    for (size_t i = 0; i < self->engine_count; i++)
        if (self->engines[i].config.index == index)
            return &self->engines[i];
    return NULL;
}

static void add_missing_notes(catalog *self, engine *of) {
    const engine *first = first_of_engine(self, of->config.index);
    if (first && first != of ? engine_has_note(first, CUDNN_NUMERICAL_NOTE_WINOGRAD)
                             : runs_winograd(self, of))
        of->notes |= 1U << CUDNN_NUMERICAL_NOTE_WINOGRAD;
}

const engine *catalog_engines(catalog *self, size_t *count) {
    static const cudnnBackendHeurMode_t modes[] = {CUDNN_HEUR_MODE_A, CUDNN_HEUR_MODE_B,
                                                   CUDNN_HEUR_MODE_FALLBACK};
    if (!self->has_asked) {
        for (size_t i = 0; i < sizeof modes / sizeof *modes; i++)
            self->engine_count =
                engines_proposed(self->graph, modes[i], self->engines, self->engine_count, MOST_ENGINES);
        for (size_t i = 0; i < self->engine_count; i++)
            add_missing_notes(self, &self->engines[i]);
    }
    self->has_asked = true;
    *count = self->engine_count;
    return self->engines;
}

static const engine *proposed(const catalog *self, const engine_config *config) {
    for (size_t i = 0; i < self->engine_count; i++)
        if (memcmp(&self->engines[i].config, config, sizeof *config) == 0)
            return &self->engines[i];
    return NULL;
}

bool catalog_find(catalog *self, const engine_config *config, engine *found) {
    const engine *known = proposed(self, config);
    if (known)
        *found = *known;
    else if (engine_with(self->graph, config, found))
        add_missing_notes(self, found);
    else
        return false;
    return true;
}

void catalogs_begin_listing(void) {
    latest_listing++;
}

void catalog_expect(catalog *self, const engine *offered) {
    kept_plan *later = offered->is_compiled_at_run_time ? plan_for(self, &offered->config, true) : NULL;
    if (later)
        later->listing = latest_listing;
}

static void compile_with_its_listing(kept_plan *wanted) {
    pthread_t threads[MOST_COMPILERS - 1];
    size_t running = 0;
    for (catalog *each = catalogs; each; each = each->next) {
        for (kept_plan *other = each->plans; other && running < MOST_COMPILERS - 1; other = other->next) {
            if (other->listing != wanted->listing || is_started(other))
                continue;
            start_plan(each, other);
            if (pthread_create(&threads[running], NULL, finish_plan, other) == 0)
                running++;
            else
                finish_plan(other);
        }
    }
    finish_plan(wanted);
    while (running > 0)
        pthread_join(threads[--running], NULL);
}

static bool has_run_same_shape(const catalog *self) {
    for (const catalog *each = catalogs; each; each = each->next)
        if (each->has_served && memcmp(each->spec.tensors[ID_D].sizes, self->spec.tensors[ID_D].sizes,
                                       sizeof self->spec.tensors->sizes) == 0)
            return true;
    return false;
}

/* Compiling takes a second an engine. Once a case has other plans, it is being tuned, and all will be tried.
 */
static void build_plan(catalog *self, kept_plan *wanted) {
    const bool is_tuned = has_run_same_shape(self);
    start_plan(self, wanted);
    if (wanted->listing > 0 && is_tuned)
        compile_with_its_listing(wanted);
    else
        finish_plan(wanted);
}

descriptor catalog_plan(rl_call *call, catalog *self, const engine_config *config, size_t workspace_bytes,
                        builder *owner) {
    kept_plan passing = {.config = *config}, *kept = plan_for(self, config, proposed(self, config) != NULL);
    kept_plan *made = kept ? kept : &passing;
    if (!is_started(made))
        build_plan(self, made);

    self->has_served = true;
    *owner = passing.descriptors;
    if (made->descriptors.status)
        fail_with_status(call, "building the engine's plan", made->descriptors.status);
    else if ((size_t)made->workspace_bytes > workspace_bytes)
        rl_fail(call, "the plan needs %lld bytes of workspace, but its engine announced %zu",
                (long long)made->workspace_bytes, workspace_bytes);
    else
        return made->plan;
    return NULL;
}

int execute_plan(rl_call *call, descriptor plan, descriptor tensors) {
    cudaStream_t current = NULL;
    cudnnStatus_t status = cudnnGetStream(handle, &current);
    if (!status && current != call->stream)
        status = cudnnSetStream(handle, call->stream);
    if (!status)
        status = cudnnBackendExecute(handle, plan, tensors);
    return status ? fail_with_status(call, "cudnnBackendExecute", status) : 0;
}
