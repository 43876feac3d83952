#include "choice.h"

#include "baselines/name_text.h"

static const char letters[LT_SETTING_COUNT] = {'a', 't', 's', 'c', 'i', 'w', 'o', 'k', 'r'};

/* These hold for both products of b2b, and are written once. */
static void write_route(route way, char *name, size_t size) {
    append(name, size, "%s%s%s%s%s%s", way.packs_weights ? "16bit-" : "", way.converts ? "convert-" : "",
           way.widens ? "acc32-" : "", way.folds ? "folded-" : "", way.expands ? "f16-" : "",
           way.scales_late ? "unscaled-" : "");
}

static route read_route(const char **text) {
    route way = {0};
    way.packs_weights = skip_word(text, "16bit-");
    way.converts = skip_word(text, "convert-");
    way.widens = skip_word(text, "acc32-");
    way.folds = skip_word(text, "folded-");
    way.expands = skip_word(text, "f16-");
    way.scales_late = skip_word(text, "unscaled-");
    return way;
}

static void write_part(const lt_choice *part, char *name, size_t size) {
    append(name, size, "%s", part->way.unfused ? "unfused-" : "");
    if (part->streams)
        append(name, size, "streams%d-", part->streams);
    if (part->asks_heuristic) {
        append(name, size, "heuristic");
        return;
    }
    for (int i = 0; i < LT_SETTING_COUNT; i++) {
        const int value = part->settings.of[i];
        if (i == LT_ID || (value != 0 && !(i == LT_SPLIT && value == 1)))
            append(name, size, "%c%d", letters[i], value);
    }
}

static bool read_part(const char **text, route way, lt_choice *part) {
    *part = (lt_choice){.way = way, .settings.of[LT_SPLIT] = 1};
    part->way.unfused = skip_word(text, "unfused-");
    if (skip_word(text, "streams") && (!read_number(text, &part->streams) || !skip_word(text, "-")))
        return false;
    part->asks_heuristic = skip_word(text, "heuristic");
    for (int i = 0; i < LT_SETTING_COUNT && !part->asks_heuristic; i++)
        if (skip_word(text, (char[]){letters[i], '\0'}) && !read_number(text, &part->settings.of[i]))
            return false;
    return part->streams >= part->asks_heuristic && part->streams <= LT_MOST_STREAMS;
}

bool lt_write_name(const lt_choices *chosen, char *name, size_t size) {
    char whole[512] = "";
    write_route(chosen->parts[0].way, whole, sizeof whole);
    for (int i = 0; i < chosen->count; i++) {
        append(whole, sizeof whole, "%s", i ? "+" : "");
        write_part(&chosen->parts[i], whole, sizeof whole);
    }
    return (size_t)snprintf(name, size, "%s", whole) < size;
}

bool lt_read_name(const char *name, lt_choices *chosen) {
    const char *text = name;
    const route way = read_route(&text);
    *chosen = (lt_choices){0};
    do {
        if (!read_part(&text, way, &chosen->parts[chosen->count++]))
            return false;
    } while (chosen->count < MOST_PRODUCTS && skip_word(&text, "+"));
    char again[sizeof((rl_candidate){0}).name];
    return lt_write_name(chosen, again, sizeof again) && strcmp(again, name) == 0;
}
