/* FNV-1a: tells builds apart, and is no defence against forgery. */
#ifndef RIDGELINE_UTIL_HASH_H
#define RIDGELINE_UTIL_HASH_H

#include <stddef.h>
#include <stdint.h>

#include "util/failure.h"

#define HASH_START 0xcbf29ce484222325u

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t count);

/* With its final zero, so that a series of texts differs from their concatenation. */
uint64_t hash_text(uint64_t hash, const char *text);

bool hash_file(const char *path, uint64_t *hash, failure *why);

#endif
