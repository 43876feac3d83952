#include "device/known_cards.h"

#include <stdlib.h>
#include <strings.h>

#include "util/memory.h"
#include "util/text.h"

/* Shared memory is documented, in the CUDA Programming Guide and cuda_occupancy.h. The other columns are
 * recorded, from the published deviceQuery output of the model named, except where a row says otherwise.
 * Bandwidth is twice the memory clock times the bus width. Memory differs by about 1% between drivers. */
static const struct {
    const char *name;
    int capability, sm_count;
    size_t block_kib, sm_kib, l2_kib, memory_mib;
    double clock_mhz, memory_gbps;
} cards[] = {
    /* Tesla P40: 3615 MHz, 384 bits. */
    {"p40", 61, 30, 48, 96, 3072, 22919, 1531, 347},
    /* Tesla V100-SXM2-16GB: 877 MHz, 4096 bits. */
    {"v100", 70, 80, 96, 96, 6144, 16128, 1530, 898},
    /* Tesla T4: 5001 MHz, 256 bits. */
    {"t4", 75, 40, 64, 64, 4096, 15110, 1590, 320},
    /* A100-PCIE-40GB: 1215 MHz, 5120 bits. */
    {"a100", 80, 108, 163, 164, 40960, 40339, 1410, 1555},
    /* SMs and memory as `nvidia-smi mig -lgip` lists them. The rest is derived, not recorded: the A100's
     * clock, and an eighth of its L2 and bandwidth. */
    {"a100-1g.5gb", 80, 14, 163, 164, 5120, 4864, 1410, 194},
    /* Orin with 32 GB: 1300 MHz, 128 bits, which misses most of its bandwidth. */
    {"orin", 87, 16, 163, 164, 4096, 30623, 1300, 41.6},
    /* GeForce RTX 4090: 10501 MHz, 384 bits. */
    {"rtx4090", 89, 128, 99, 100, 73728, 24081, 2520, 1008},
    /* H200 (SXM), as Ridgeline's own runs record it. */
    {"h200", 90, 132, 227, 228, 61440, 143156, 1980, 4814},
    /* SMs, memory and L2 (to the whole MiB) are recorded, by PyTorch. The L2's last half MiB, the clock and
     * the bandwidth (3996 MHz, 7680 bits) are from a third party's notes, neither recorded nor documented. */
    {"b200", 100, 148, 227, 228, 129536, 182631, 1965, 7672},
    /* GeForce RTX 5090: 14001 MHz, 512 bits. */
    {"rtx5090", 120, 170, 99, 100, 98304, 32101, 2407, 1792},
};

const char *known_card_wanted(void) {
    const char *name = getenv("RIDGELINE_EMULATOR_CARD");
    return name && name[0] ? name : NULL;
}

bool known_card_named(const char *name, rl_device *card, failure *why) {
    char names[256] = "";
    for (size_t i = 0; i < COUNT_OF(cards); i++) {
        TEXT_APPEND(names, " %s", cards[i].name);
        if (strcasecmp(name, cards[i].name) != 0)
            continue;
        *card = (rl_device){
            .compute_capability = cards[i].capability,
            .sm_count = cards[i].sm_count,
            .shared_bytes_per_block = cards[i].block_kib << 10,
            .shared_bytes_per_sm = cards[i].sm_kib << 10,
            .l2_bytes = cards[i].l2_kib << 10,
            .memory_bytes = cards[i].memory_mib << 20,
            .clock_hz = 1e6 * cards[i].clock_mhz,
            .memory_bytes_per_second = 1e9 * cards[i].memory_gbps,
        };
        TEXT_SET(card->name, "%s", cards[i].name);
        return true;
    }
    return refuse(why, EXIT_USAGE, "RIDGELINE_EMULATOR_CARD cannot be '%.60s'. It takes:%s", name, names);
}
