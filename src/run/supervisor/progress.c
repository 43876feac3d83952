#include "run/supervisor/progress.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "case/case.h"
#include "ops/operation.h"
#include "util/clock.h"
#include "util/text.h"

static const double log_interval_seconds = 5;
static const double emulator_limit = 1 << 28; /* multiply-adds, as in kernels/emulator/size_limit.cpp */

/* What doubles the time of a case of no size. The card's figures are fitted to runs on an H200,
 * where filling and checking the tensors outweighs the arithmetic. Only their ratio to that case matters. */
static const struct { double flops, bytes; } card_cost = {3e11, 8e7}, host_cost = {3e6, 1e6};

static double cost_of(const progress *self, const rl_problem *problem) {
    const operation *op = operation_of(problem);
    if (op->flops(problem) > self->most_flops)
        return 1;
    return 1 + op->flops(problem) / (self->on_host ? host_cost.flops : card_cost.flops) +
           op->least_bytes(problem) / (self->on_host ? host_cost.bytes : card_cost.bytes);
}

progress progress_start(size_t total, size_t done_before, bool emulated, const run_request *request) {
    const char *limit = getenv("RIDGELINE_EMULATOR_LIMIT");
    return (progress){
        .quiet = request->quiet,
        .every_case = request->settings.verbose,
        .redraws = !request->settings.verbose && isatty(STDERR_FILENO),
        .on_host = request->settings.device == DEVICE_HOST,
        .most_flops = emulated ? 2 * (limit ? strtod(limit, NULL) : emulator_limit) : INFINITY,
        .total = total,
        .done = done_before,
        .started_at = seconds_now(),
        .shown_at = -log_interval_seconds,
    };
}

void progress_expect(progress *self, const rl_problem *problem) {
    self->cost_left += cost_of(self, problem);
}

void progress_finish_case(progress *self, const rl_problem *problem) {
    self->done++;
    self->cost_done += cost_of(self, problem);
    self->cost_left -= cost_of(self, problem);
}

double progress_seconds_left(const progress *self, double seconds_spent) {
    return self->cost_done > 0 ? seconds_spent * fmax(self->cost_left, 0) / self->cost_done : NAN;
}

static int terminal_width(void) {
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 1 ? size.ws_col : 80;
}

void progress_show(progress *self, const rl_problem *next) {
    double now = seconds_now();
    if (self->quiet || (!self->redraws && !self->every_case && now - self->shown_at < log_interval_seconds))
        return;
    self->shown_at = now;
    char key[CASE_KEY_SIZE], line[CASE_KEY_SIZE + 64];
    case_key(next, key);
    TEXT_SET(line, "[%zu/%zu]", self->done + 1, self->total);
    double seconds_left = progress_seconds_left(self, now - self->started_at);
    if (!isnan(seconds_left)) {
        long left = (long)fmin(seconds_left, 1e9) + 1;
        TEXT_APPEND(line, " %ld:%02ld left", left / 60, left % 60);
    }
    TEXT_APPEND(line, "  %s", key);
    if (self->redraws)
        fprintf(stderr, "\r\033[K%.*s", terminal_width() - 1, line);
    else
        fprintf(stderr, "%s\n", line);
}

void progress_clear(const progress *self) {
    if (self->redraws && !self->quiet)
        fputs("\r\033[K", stderr);
}
