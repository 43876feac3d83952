#include "util/hash.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t count) {
    for (size_t i = 0; i < count; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3u;
    return hash;
}

uint64_t hash_text(uint64_t hash, const char *text) {
    return hash_bytes(hash, text, strlen(text) + 1);
}

bool hash_file(const char *path, uint64_t *hash, failure *why) {
    FILE *file = fopen(path, "rb");
    if (!file)
        return refuse(why, EXIT_USAGE, "cannot read %s: %s", path, strerror(errno));
    char block[1 << 16];
    size_t count = 0;
    *hash = HASH_START;
    while ((count = fread(block, 1, sizeof block, file)) > 0)
        *hash = hash_bytes(*hash, block, count);
    bool whole = !ferror(file) || refuse(why, EXIT_USAGE, "cannot read %s: %s", path, strerror(errno));
    fclose(file);
    return whole;
}
