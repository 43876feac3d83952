#include "profile/ncu.h"

#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/memory.h"
#include "util/text.h"

typedef struct {
    const char **words;
    size_t count;
} command_line;

static void add_words(command_line *line, const char *const *words) {
    for (; *words; words++)
        *ARRAY_PUSH(line->words, line->count) = *words;
}

#define ADD_WORDS(line, ...) add_words(line, (const char *const[]){__VA_ARGS__, NULL})

/* Returns an errno. The toolkit's folder is often not on the path. */
static int start(const char *chosen, const char **words, pid_t *child) {
    const char *cuda_home = getenv("CUDA_HOME");
    char *in_toolkit = text_format("%s/bin/ncu", cuda_home && *cuda_home ? cuda_home : "/usr/local/cuda");
    const char *places[] = {chosen ? chosen : "ncu", chosen ? NULL : in_toolkit};
    int error = ENOENT;
    for (size_t i = 0; i < COUNT_OF(places) && places[i] && error == ENOENT; i++) {
        words[0] = places[i];
        error = posix_spawnp(child, places[i], NULL, NULL, (char *const *)words, environ);
    }
    words[0] = NULL;
    free(in_toolkit);
    return error;
}

static bool run_and_wait(const ncu_request *request, const char *log, int *status, failure *why) {
    char *metrics = counters_request();
    command_line line = {0};
    ADD_WORDS(&line, "ncu", "--clock-control", "none", "--profile-from-start", "off", "--target-processes",
              "all", "--csv", "--page", "details", "--print-units", "base", "--print-kernel-base", "function",
              "--log-file", log, "--metrics", metrics);
    if (request->report)
        ADD_WORDS(&line, "--export", request->report, "--set", "full");
    add_words(&line, request->program);
    *ARRAY_PUSH(line.words, line.count) = NULL;

    setenv("LC_ALL", "C", 1); /* ncu writes numbers in the user's locale */
    pid_t child = 0;
    const int error = start(request->ncu, line.words, &child);
    free(line.words);
    free(metrics);
    if (error == ENOENT && !request->ncu)
        return refuse(why, EXIT_ENVIRONMENT,
                      "Nsight Compute (ncu) is neither on the path nor in the CUDA Toolkit; install it, or "
                      "name it with --ncu");
    if (error)
        return refuse(why, request->ncu ? EXIT_USAGE : EXIT_ENVIRONMENT, "cannot run %s: %s",
                      request->ncu ? request->ncu : "ncu", strerror(error));
    while (waitpid(child, status, 0) < 0)
        if (errno != EINTR)
            return refuse(why, EXIT_ENVIRONMENT, "waiting for ncu: %s", strerror(errno));
    return true;
}

static bool judge(const profile_counters *found, int status, failure *why) {
    static const char program_failed[] = "The application returned an error code";
    const char *complaint = found->complaint;
    if (strstr(complaint, "ERR_NVGPUCTRPERM"))
        return refuse(
            why, EXIT_ENVIRONMENT,
            "the driver lets only administrators read the GPU's counters (ERR_NVGPUCTRPERM).\n"
            "Profile as root (in a container, with --cap-add SYS_ADMIN), or have an administrator put\n"
            "  options nvidia NVreg_RestrictProfilingToAdminUsers=0\n"
            "in a file in /etc/modprobe.d and reboot. 'ridgeline run' needs no counters.");
    if (WIFSIGNALED(status))
        return refuse(why, EXIT_ENVIRONMENT, "ncu was ended by signal %d", WTERMSIG(status));
    const int code = WEXITSTATUS(status);
    /* ncu hands on the exit status of the program, which has said why already. */
    if (text_starts_with(complaint, program_failed) && code >= EXIT_KERNEL && code <= EXIT_ENVIRONMENT)
        return refuse(why, (exit_status)code, "nothing was profiled");
    if (*complaint)
        return refuse(why, EXIT_ENVIRONMENT, "Nsight Compute failed: %s", complaint);
    if (code != 0)
        return refuse(why, EXIT_ENVIRONMENT, "Nsight Compute failed with exit status %d", code);
    if (found->count == 0)
        return refuse(why, EXIT_ENVIRONMENT,
                      "Nsight Compute saw no kernel: the candidate launched none on the GPU");
    return true;
}

static bool read_log(const char *path, profile_counters *found, failure *why) {
    FILE *log = fopen(path, "r");
    if (!log)
        return refuse(why, EXIT_ENVIRONMENT, "cannot read ncu's log %s: %s", path, strerror(errno));
    *found = counters_read(log);
    fclose(log);
    return true;
}

bool ncu_profile(const ncu_request *request, profile_counters *found, failure *why) {
    *found = (profile_counters){0};
    const char *folder = getenv("TMPDIR");
    char *log = text_format("%s/ridgeline-profile-XXXXXX", folder && *folder ? folder : "/tmp");
    const int reserved = mkstemp(log);
    bool done = reserved >= 0;
    if (done) {
        int status = 0;
        close(reserved);
        done = run_and_wait(request, log, &status, why) && read_log(log, found, why) &&
               judge(found, status, why);
        unlink(log);
    } else {
        failure_set(why, EXIT_ENVIRONMENT, "cannot create %s: %s", log, strerror(errno));
    }
    free(log);
    return done;
}
