/* The settings in a Hugging Face config.json. Those of its text_config come before the outer ones.
 * `keys` is a list of alternatives, parted by spaces; the first that is present and not null applies. */
#ifndef RIDGELINE_IMPORT_CONFIG_JSON_H
#define RIDGELINE_IMPORT_CONFIG_JSON_H

#include "case/source.h"
#include <stdint.h>

typedef struct config_json config_json;

/* NULL on failure. */
config_json *config_read(text_source *source, failure *why);
void config_free(config_json *config);

/* Makes each member of the object at `key` a setting, named `prefix` and then its own name. */
void config_unfold(config_json *config, const char *key, const char *prefix);

/* False if the config has the key, even as null. */
bool config_set_default(config_json *config, const char *key, int64_t value);

/* The key that is present, or NULL. This and config_text's result last until the next call. */
const char *config_has(config_json *config, const char *keys);

/* Empty if absent. A list or an object is JSON without spaces. */
const char *config_text(config_json *config, const char *keys);

/* true is 1. A value that is no whole number from 0 to 2^31 - 1 gives the fallback, and fails
 * config_is_sound. */
int64_t config_integer(config_json *config, const char *keys, int64_t fallback);
bool config_is_sound(const config_json *config, failure *why);

/* How many of a list's first `limit` items match a GLOB pattern; -1 if the key is no list. */
int64_t config_count(config_json *config, const char *key, const char *pattern, int64_t limit);

#endif
