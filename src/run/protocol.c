#include "run/protocol.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "util/memory.h"
#include "util/text.h"

enum { MOST_PAYLOAD_BYTES = 16 << 20 };

typedef struct {
    uint32_t type, size;
} header;

static bool send_all(int socket, const char *bytes, size_t size) {
    while (size) {
        ssize_t sent = send(socket, bytes, size, MSG_NOSIGNAL);
        if (sent < 0 && errno == EINTR)
            continue;
        if (sent <= 0)
            return false;
        bytes += sent;
        size -= (size_t)sent;
    }
    return true;
}

static bool receive_all(int socket, char *bytes, size_t size) {
    while (size) {
        ssize_t received = recv(socket, bytes, size, 0);
        if (received < 0 && errno == EINTR)
            continue;
        if (received <= 0)
            return false;
        bytes += received;
        size -= (size_t)received;
    }
    return true;
}

bool message_send(int socket, message_type type, const void *payload, size_t size) {
    header head = {type, (uint32_t)size};
    return send_all(socket, (const char *)&head, sizeof head) && send_all(socket, payload, size);
}

bool message_receive(int socket, message *received) {
    header head;
    if (!receive_all(socket, (char *)&head, sizeof head) || head.size > MOST_PAYLOAD_BYTES)
        return false;
    char *payload = allocate_zeroed((size_t)head.size + 1, 1);
    if (!receive_all(socket, payload, head.size)) {
        free(payload);
        return false;
    }
    *received = (message){head.type, head.size, payload};
    return true;
}

result_record result_start(size_t plugin, const rl_candidate *candidate) {
    result_record record = {
        .plugin = plugin,
        .split_k = -1,
        .workspace_bytes = -1,
        .bank_conflicts = -1,
        .launch = LAUNCH_FACTS_UNKNOWN,
        .checked =
            {.deterministic = -1, .acc_bits = -1, .partial_bits = -1, .operand_bits = -1, .wrong_count = -1},
    };
    verdict *checked = &record.checked;
    checked->max_abs_err = checked->mean_abs_err = checked->rel_l2_err = checked->err_score = NAN;
    checked->baseline_max_diff = checked->baseline_mean_diff = NAN;
    record.time_us = record.time_lo_us = record.time_hi_us = record.pack_us = NAN;
    record.speedup = record.speedup_lo = record.speedup_hi = NAN;
    record.roof_tflops = record.roof_fraction = NAN;
    if (!candidate)
        return record;
    TEXT_SET(record.config, "%.63s", candidate->name);
    TEXT_SET(record.notes, "%.159s", candidate->notes);
    record.split_k = candidate->split_k > 1 ? candidate->split_k : 1;
    record.split_mode = candidate->split_mode;
    record.tile_m = candidate->tile_m;
    record.tile_n = candidate->tile_n;
    record.tile_k = candidate->tile_k;
    record.transform = candidate->flags & RL_TRANSFORM;
    record.host_offsets = candidate->flags & RL_HOST_OFFSETS;
    record.packed_bytes = (int64_t)candidate->packed_bytes;
    record.workspace_bytes = (int64_t)(candidate->plan_bytes + candidate->scratch_bytes);
    return record;
}
