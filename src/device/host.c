#include "device/host.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "device/known_cards.h"
#include "util/text.h"

/* Few SMs, so that small cases already take several waves. */
static const rl_device small_card = {
    .name = "host",
    .compute_capability = 90,
    .sm_count = 4,
    .shared_bytes_per_block = (size_t)227 << 10,
    .shared_bytes_per_sm = (size_t)228 << 10,
    .l2_bytes = (size_t)2 << 20,
    .memory_bytes = (size_t)4 << 30,
    .clock_hz = 1.75e9,
    .memory_bytes_per_second = 120e9,
};

/* Half of what is free: the kernel would grant more, and then kill the worker for using it. */
static size_t available_bytes(void) {
    size_t kibibytes = (size_t)sysconf(_SC_AVPHYS_PAGES) * ((size_t)sysconf(_SC_PAGESIZE) >> 10);
    FILE *file = fopen("/proc/meminfo", "r");
    char line[128];
    static const char label[] = "MemAvailable:";
    while (file && fgets(line, sizeof line, file))
        if (strncmp(line, label, sizeof label - 1) == 0)
            kibibytes = strtoull(line + sizeof label - 1, NULL, 10);
    if (file)
        fclose(file);
    return kibibytes << 9;
}

static void *allocate(size_t bytes) {
    void *memory = NULL;
    if (bytes > (size_t)64 << 20 && bytes > available_bytes())
        return NULL;
    return posix_memalign(&memory, 256, bytes ? bytes : 1) == 0 ? memory : NULL;
}

static void fill(void *memory, int byte, size_t bytes) {
    if (bytes)
        memset(memory, byte, bytes);
}

static void copy(void *to, const void *from, size_t bytes) {
    if (bytes)
        memcpy(to, from, bytes);
}

static bool wait_for_nothing(failure *why) {
    (void)why;
    return true;
}

static bool choose_card(rl_device *card, failure *why) {
    *card = small_card;
    return !known_card_wanted() || known_card_named(known_card_wanted(), card, why);
}

static bool identify(int index, card_record *card, failure *why) {
    (void)index;
    rl_device emulated_card;
    if (!choose_card(&emulated_card, why))
        return false;
    *card = (card_record){
        .name = "host",
        .compute_capability = emulated_card.compute_capability,
        .sm_count = emulated_card.sm_count,
        .memory_bytes = -1,
        .l2_bytes = -1,
        .shared_bytes_per_block = (int64_t)emulated_card.shared_bytes_per_block,
        .max_clock_mhz = NAN,
        .power_limit_w = NAN,
    };
    TEXT_SET(card->uuid, "host");
    return true;
}

static bool open_host(int index, device *opened, failure *why) {
    *opened = (device){
        .index = index,
        .allocate = allocate,
        .release = free,
        .available_bytes = available_bytes,
        .fill = fill,
        .copy = copy,
        .wait = wait_for_nothing,
    };
    return choose_card(&opened->limits, why);
}

const device_module host_module = {identify, open_host, choose_card};
