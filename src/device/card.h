/* What only a card can do. lib/modules/cuda.so implements it, so that the executable links no CUDA library.
 */
#ifndef RIDGELINE_DEVICE_CARD_H
#define RIDGELINE_DEVICE_CARD_H

#include "device/device.h"

enum { MOST_ROOFS = 24 };

typedef struct {
    double longest_seconds, total_seconds;
} time_gaps;

struct card_operations {
    /* Records what `queue` puts on the stream. NULL if it fails or cannot be captured. */
    void *(*capture)(int (*queue)(rl_call *call), rl_call *call, launch_facts *facts, bool *empty);
    void (*replay)(void *graph);
    void (*discard)(void *graph);

    /* Replaces the stream by one that waits for the default stream, and is waited for by it. */
    void *(*order_with_default_stream)(void);

    /* Waits for every stream, not only ours. */
    bool (*wait_for_all)(failure *why);

    /* Resets persisting lines and queues a read of several times the L2. The stream must be idle. */
    void (*displace_cache)(void);

    /* Holds the stream until the gate is opened, or for `most_seconds`. */
    void (*close_gate)(double most_seconds);
    void (*open_gate)(void);

    void (*start_timer)(void);
    /* False if the card had already reached the start, so that the time may include the host's. */
    bool (*stop_timer)(void);
    double (*timer_us)(void); /* after a wait */

    /* Spins for that long, and sees when the card is taken away from this process. */
    time_gaps (*watch_for_gaps)(double seconds);

    size_t (*measure_roofs)(roof_record roofs[MOST_ROOFS]);
    int (*queue_empty_kernel)(rl_call *unused);
    void (*set_profiling)(bool on);
};

typedef struct {
    bool (*identify)(int index, card_record *card, failure *why);
    bool (*open)(int index, device *opened, failure *why);
    /* Of the card that the calling thread uses, without opening it. */
    bool (*describe_current)(rl_device *card, failure *why);
} device_module;

#endif
