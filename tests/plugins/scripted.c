/* An fp32 GEMM for the host whose candidates are the words of $SCRIPTED (default "good"). A candidate does
 * what its name starts with. Words after a `|` are not listed: only a search finds them. Built a second time
 * as a baseline, which reads $SCRIPTED_BASELINE. */
#include <ridgeline/kernel.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef AS_BASELINE
#define NAME "vendor"
#define SCRIPT "SCRIPTED_BASELINE"
#define IS_BASELINE true
#else
#define NAME "scripted"
#define SCRIPT "SCRIPTED"
#define IS_BASELINE false
#endif

static bool is(const char *name, const char *behaviour) {
    return strncmp(name, behaviour, strlen(behaviour)) == 0;
}

static size_t bytes_of_b(const rl_call *call) {
    return (size_t)(call->problem->gemm.n * call->problem->gemm.k) * sizeof(float);
}

static void offer(rl_call *call, const char *word) {
    rl_candidate candidate = {.scratch_bytes = is(word, "greedy") ? (size_t)1 << 50 : 4};
    snprintf(candidate.name, sizeof candidate.name, "%.*s", (int)strcspn(word, " "), word);
    if (is(word, "halves")) {
        candidate.split_k = 2;
        candidate.split_mode = RL_SPLIT_SERIAL;
    }
    candidate.flags = is(word, "in-place") ? RL_IN_PLACE : 0;
    candidate.packed_bytes = is(word, "pack") ? bytes_of_b(call) : 0;
    rl_offer(call, &candidate);
}

static const char *next_word(const char *word) {
    word += strcspn(word, " ");
    return word + strspn(word, " ");
}

static int list(rl_call *call) {
    const char *script = getenv(SCRIPT);
    for (const char *word = script ? script : "good"; *word && *word != '|'; word = next_word(word)) {
        if (is(word, "decline"))
            return rl_fail(call, "not today");
        if (is(word, "list-crash"))
            raise(SIGKILL);
        offer(call, word);
    }
    return 0;
}

static const char *unlisted_words(void) {
    const char *script = getenv(SCRIPT), *bar = script ? strchr(script, '|') : NULL;
    return bar ? next_word(bar) : "";
}

static const char *find_unlisted(const char *name) {
    const char *word = unlisted_words();
    while (*word && !(is(word, name) && strcspn(word, " ") == strlen(name)))
        word = next_word(word);
    return *word ? word : NULL;
}

/* The two words that follow. */
static int list_neighbours(rl_call *call) {
    const char *own = find_unlisted(call->candidate->name), *word = own ? next_word(own) : unlisted_words();
    for (int i = 0; i < 2 && *word; i++, word = next_word(word))
        offer(call, word);
    return 0;
}

static int list_named(rl_call *call, const char *name) {
    if (!find_unlisted(name))
        return rl_fail(call, "no such word");
    offer(call, name);
    return 0;
}

static int prepare(rl_call *call) {
    static int plans;
    call->state = call->a.data;
    if (is(call->candidate->name, "few-plans") && ++plans > 8)
        return rl_fail(call, "at most 8 plans");
    return is(call->candidate->name, "unready") ? rl_fail(call, "no plan") : 0;
}

static int pack(rl_call *call) {
    const char *name = call->candidate->name;
    if (call->a.data || call->c.data || call->d.data || call->tensor_count != 1 || !rl_find_tensor(call, "B"))
        return rl_fail(call, "it sees more than B");
    if (is(name, "pack-refuses"))
        return rl_fail(call, "no room");
    float *packed = call->packed;
    memcpy(packed, call->b.data, bytes_of_b(call));
    if (is(name, "pack-overruns"))
        packed[bytes_of_b(call) / sizeof(float)] = 0;
    if (is(name, "pack-peeks"))
        packed[0] += 0 * *(const float *)call->state;
    return 0;
}

static void multiply(const rl_call *call) {
    const rl_gemm *gemm = &call->problem->gemm;
    const float *a = call->a.data, *b = call->packed ? call->packed : call->b.data;
    float *d = call->d.data;
    const float *c = call->candidate->flags & RL_IN_PLACE ? d : call->c.data;
    for (int64_t i = 0; i < gemm->m * gemm->n; i++) {
        float sum = 0;
        for (int64_t k = 0; k < gemm->k; k++)
            sum += a[i / gemm->n * gemm->k + k] * b[i % gemm->n * gemm->k + k];
        d[i] = gemm->epilogue.beta != 0 ? sum + gemm->epilogue.beta * c[i] : sum;
    }
}

/* True in the first process that asks, in this folder. */
static bool in_first_worker(void) {
    static int answer = -1;
    if (answer < 0)
        answer = mkdir("first-worker", 0777) == 0;
    return answer;
}

static bool has_first_buffers(const rl_call *call) {
    static uintptr_t first;
    static bool seen;
    if (!seen)
        first = (uintptr_t)call->d.data;
    seen = true;
    return (uintptr_t)call->d.data == first;
}

static int launch(rl_call *call) {
    enum { TIRELESS_LAUNCHES = 8 };
    static int tiring_launches;
    const char *name = call->candidate->name;
    if (is(name, "abort"))
        abort();
    if (is(name, "exit"))
        _exit(0);
    if (is(name, "refuse"))
        return rl_fail(call, "out of luck");
    if (is(name, "hang"))
        sleep(30);
    if (is(name, "slow") || (is(name, "tires") && ++tiring_launches > TIRELESS_LAUNCHES))
        usleep(is(name, "slow") && !is(name, "slower") ? 3000 : 12000);
    if (is(name, "noisy"))
        puts("a kernel's own output");
    if (is(name, "stale") && !has_first_buffers(call))
        return 0;
    multiply(call);
    if (is(name, "pack-spoilt"))
        *(float *)call->packed = 77;
    bool scratch_is_poison = *(const unsigned char *)call->scratch == 0xff;
    if (is(name, "wrong") || (is(name, "flaky") && in_first_worker()) ||
        (is(name, "needs-poison") && !scratch_is_poison))
        *(float *)call->d.data += 100;
    return 0;
}

RL_KERNEL = {RL_KERNEL_HEADER,
             .name = NAME,
             .accepts = "gemm type=f32 beta split_k split_mode",
             .target = RL_TARGET_HOST,
             .is_baseline = IS_BASELINE,
             .list = list,
             .prepare = prepare,
             .launch = launch,
             .pack = pack,
             .list_neighbours = list_neighbours,
             .list_named = list_named};
