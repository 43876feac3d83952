/* ridgeline profile */
#include <stdlib.h>
#include <string.h>

#include "case/case.h"
#include "cli/command.h"
#include "profile/findings.h"
#include "profile/ncu.h"
#include "run/request.h"
#include "util/memory.h"
#include "util/own_files.h"

/* These choose the candidate, and go to `run` as they are. */
static const char *const run_options[] = {"--kernel", "--config", "--plugin", "--python",
                                          "--build",  "--device", "--timeout"};

static bool profile_case(const arguments *given, const char *key, failure *why) {
    char *self = executable_path();
    const char *program[5 + 2 * COUNT_OF(run_options)] = {self, "run", key, "--launch-once"};
    size_t count = 4;
    for (size_t i = 0; i < COUNT_OF(run_options); i++) {
        const char *value = option_text(given, run_options[i] + strlen("--"), NULL);
        if (value) {
            program[count++] = run_options[i];
            program[count++] = value;
        }
    }
    const ncu_request request = {option_text(given, "ncu", NULL), option_text(given, "save", NULL), program};
    profile_counters found;
    const bool profiled = ncu_profile(&request, &found, why);
    if (profiled) {
        printf("%s\n", key);
        findings_print(stdout, &found);
    }
    free(found.launches);
    free(self);
    return profiled;
}

static int run_profile(const arguments *given) {
    failure why;
    rl_problem problem;
    if (!case_parse(given->operands[0], &problem, &why))
        return failure_report(&why);
    int device_index = 0;
    if (!run_choose_device(option_text(given, "device", "0"), &device_index, &why))
        return failure_report(&why);
    if (device_index == DEVICE_HOST) {
        notice("profile reads a GPU's counters, so it cannot use --device host");
        return EXIT_USAGE;
    }
    char key[CASE_KEY_SIZE];
    case_key(&problem, key);
    return profile_case(given, key, &why) ? EXIT_FINE : failure_report(&why);
}

const command profile_command = {
    .name = "profile",
    .operands = "'CASE'",
    .summary = "Say what holds one candidate back, from Nsight Compute's counters",
    .description =
        "Launches one candidate under Nsight Compute, which must be installed, and leaves the clocks alone.\n"
        "For each GPU function that it launches you get the use of the tensor pipe and of memory, the bank\n"
        "conflicts, the main stalls, and what they point to. The result is not validated and nothing is "
        "stored.\n"
        "'ridgeline list CASE --configs' names the candidates.\n\n"
        "  ridgeline profile 'gemm m=4096 n=4096 k=4096' --kernel sm80\n"
        "  ridgeline profile 'gemm m=1024 n=1024 k=1024' --plugin mine.cu --save mine.ncu-rep",
    .least_operands = 1,
    .most_operands = 1,
    .options =
        (const option[]){
            {"kernel", "NAME", "the kernel or baseline to profile", false},
            {"config", "NAME", "its candidate (default: its default)", false},
            {"plugin", "FILE", "profile this plug-in", false},
            BUILD_OPTION,
            PYTHON_OPTION,
            {"device", "N", "the card (default 0)", false},
            {"timeout", "S", "give up on the launch, its replays included, after this long", false},
            {"save", "FILE", "also keep a full report, for ncu-ui", false},
            {"ncu", "PROGRAM", "Nsight Compute, if it is not on the path or in the CUDA Toolkit", false},
            {0},
        },
    .run = run_profile,
};
