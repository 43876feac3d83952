#include "cli/run_options.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "util/files.h"
#include "util/memory.h"
#include "util/text.h"

enum { MOST_SHARDS = 10000 };

static bool read_text(const arguments *given, const char *name, char *text, size_t size, failure *why) {
    const char *value = option_text(given, name, "");
    text_set(text, size, "%s", value);
    return strlen(value) < size ||
           refuse(why, EXIT_USAGE, "--%s takes at most %zu characters", name, size - 1);
}

static bool read_mode(const arguments *given, run_settings *settings, failure *why) {
    const char *mode = option_text(given, "mode", "cold");
    settings->sustained = strcmp(mode, "sustained") == 0;
    return settings->sustained || strcmp(mode, "cold") == 0 ||
           refuse(why, EXIT_USAGE, "--mode is cold or sustained, not '%s'", mode);
}

static bool read_effort(const arguments *given, search_effort *effort, failure *why) {
    const char *text = option_text(given, "effort", "quick");
    *effort = strcmp(text, "quick") == 0 ? QUICK_EFFORT : FULL_EFFORT;
    if (strcmp(text, effort->name) == 0)
        return true;
    if (!option_number(given, "effort", 0, 3600, &effort->seconds, why))
        return refuse(why, EXIT_USAGE, "--effort is quick, full or up to 3600 seconds, not '%s'", text);
    effort->patience = effort->seconds;
    TEXT_SET(effort->name, "%g s", effort->seconds);
    return true;
}

static bool read_contention(const arguments *given, run_settings *settings, failure *why) {
    static const char *const rules[] = {
        [CONTENTION_EVIDENCE] = "evidence", [CONTENTION_STRICT] = "strict", [CONTENTION_IGNORE] = "ignore"};
    const char *rule = option_text(given, "contention", rules[CONTENTION_EVIDENCE]);
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (strcmp(rule, rules[i]) == 0) {
            settings->contention = (contention_rule)i;
            return true;
        }
    return refuse(why, EXIT_USAGE, "--contention is evidence, strict or ignore, not '%s'", rule);
}

static bool read_shard(const arguments *given, run_request *request, failure *why) {
    const char *text = option_text(given, "shard", "1/1");
    char *end = NULL;
    long shard = strtol(text, &end, 10), count = *end == '/' ? strtol(end + 1, &end, 10) : 0;
    if (*end || shard < 1 || shard > count || count > MOST_SHARDS)
        return refuse(why, EXIT_USAGE, "--shard takes I/N with 1 <= I <= N <= %d, such as 2/8; not '%s'",
                      MOST_SHARDS, text);
    request->shard = (int)shard;
    request->shard_count = (int)count;
    return true;
}

static bool read_data(const arguments *given, run_settings *settings, failure *why) {
    check_options *check = &settings->check;
    int64_t seed = (int64_t)check->seed;
    if (!option_integer(given, "seed", 0, INT64_MAX, &seed, why) ||
        !option_number(given, "fill", -FLT_MAX, FLT_MAX, &check->fill, why) ||
        !read_text(given, "inputs", check->inputs, sizeof check->inputs, why) ||
        !read_text(given, "dump", check->dump, sizeof check->dump, why))
        return false;
    if (is_same_file(check->inputs, check->dump))
        return refuse(why, EXIT_USAGE, "--dump would overwrite the --inputs in %s; name another folder",
                      check->inputs);
    check->seed = (uint64_t)seed;
    check->has_fill = option_given(given, "fill");
    settings->validate_only = option_given(given, "validate-only") || check->has_fill || check->inputs[0];
    return !check->has_fill || !check->inputs[0] ||
           refuse(why, EXIT_USAGE, "give --fill or --inputs, not both");
}

static bool read_comparison(const arguments *given, run_request *request, failure *why) {
    request->against_plugins = option_text(given, "against-plugins", NULL);
    request->against = option_text(given, "against", NULL);
    request->against_name = option_text(given, "against-name", request->against ? request->against : "old");
    bool compares = request->against || request->against_plugins;
    if (request->against && request->against_plugins)
        return refuse(why, EXIT_USAGE, "give --against or --against-plugins, not both");
    if (request->against && !request->plugin_count)
        return refuse(
            why, EXIT_USAGE,
            "--against needs --plugin. For Ridgeline's own kernels, use ./run-suite --against in its checkout");
    if (!compares && option_given(given, "against-name"))
        return refuse(why, EXIT_USAGE, "--against-name needs --against-plugins or --against");
    if (strcmp(request->against_name, "current") == 0)
        return refuse(why, EXIT_USAGE, "--against-name cannot be 'current', which names this build");
    double percent = compares ? 0.25 : 100 * request->settings.precision;
    if (!option_number(given, "precision", 0.01, 50, &percent, why))
        return false;
    request->settings.precision = percent / 100;
    return option_number(given, "threshold", 0, 1000, &request->threshold, why);
}

bool run_request_read(const arguments *given, run_request *request, failure *why) {
    *request = run_defaults();
    run_settings *settings = &request->settings;
    request->kernels = option_values(given, "kernel", &request->kernel_count);
    request->plugins = option_values(given, "plugin", &request->plugin_count);
    request->build = option_text(given, "build", NULL);
    request->python = option_text(given, "python", NULL);
    if (request->build && !request->plugin_count)
        return refuse(why, EXIT_USAGE, "--build needs --plugin, to name what it makes");
    settings->all_configs = option_given(given, "all-configs");
    settings->launch_once = option_given(given, "launch-once");
    settings->verbose = option_given(given, "verbose");
    request->no_baselines = option_given(given, "no-baselines");
    request->sanitize = option_given(given, "sanitize");
    settings->check.verdict_only = option_given(given, "verdict-only");
    request->resume = option_given(given, "resume");
    request->retune = option_given(given, "retune");
    return read_mode(given, settings, why) && read_contention(given, settings, why) &&
           read_effort(given, &settings->effort, why) && read_shard(given, request, why) &&
           read_data(given, settings, why) && read_comparison(given, request, why) &&
           read_text(given, "config", settings->config, sizeof settings->config, why) &&
           option_number(given, "timeout", 0.01, 1e6, &settings->timeout_s, why) &&
           option_number(given, "time-cap", 0, 1e6, &settings->time_cap_s, why) &&
           run_choose_device(option_text(given, "device", NULL), &settings->device, why);
}

void run_request_free(run_request *request) {
    free(request->kernels);
    free(request->plugins);
}
