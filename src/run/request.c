#include "run/request.h"

#include <stdlib.h>
#include <string.h>

#include "device/hardware.h"

enum { MOST_CARDS = 1024 };

run_request run_defaults(void) {
    return (run_request){
        .settings = {.timeout_s = 60,
                     .time_cap_s = 2,
                     .precision = 0.005,
                     .effort = QUICK_EFFORT,
                     .check = {.seed = 1}},
        .threshold = 1,
        .shard = 1,
        .shard_count = 1,
        .suite_name = "",
        .command = "",
        .program = "ridgeline",
    };
}

bool run_choose_device(const char *text, int *device_index, failure *why) {
    if (!text) {
        *device_index = nvidia_hardware_present() ? 0 : DEVICE_HOST;
        if (*device_index == DEVICE_HOST)
            notice(
                "this machine has no NVIDIA GPU: kernels for one are validated on the CPU emulator, and not timed");
        return true;
    }
    char *end = NULL;
    long number = strtol(text, &end, 10);
    if (strcmp(text, "host") == 0 || strcmp(text, "emulator") == 0)
        number = DEVICE_HOST;
    else if (end == text || *end || number < 0 || number >= MOST_CARDS)
        return refuse(why, EXIT_USAGE,
                      "--device takes a card's number, from 0, or 'host' (also called 'emulator'); not '%s'",
                      text);
    *device_index = (int)number;
    return true;
}
