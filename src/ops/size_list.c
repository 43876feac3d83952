#include "ops/size_list.h"

#include <ctype.h>
#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "util/memory.h"
#include "util/random.h"
#include "util/text.h"

static void *known_lists;

static int by_id(const void *left, const void *right) {
    int64_t a = ((const size_list *)left)->id, b = ((const size_list *)right)->id;
    return (a > b) - (a < b);
}

const size_list *size_list_of(int64_t id) {
    size_list *const *found = tfind(&(size_list){.id = id}, &known_lists, by_id);
    return found ? *found : NULL;
}

static bool split(const char *text, size_list *list, failure *why) {
    for (const char *at = text;;) {
        char *end = NULL;
        int64_t size = strtoll(at, &end, 10);
        if (!isdigit((unsigned char)*at) || (*end && *end != '+'))
            return refuse(why, EXIT_USAGE,
                          "sizes takes whole numbers joined by +, as in 48+0+72, not '%.60s'", text);
        if (size > INT32_MAX - list->total)
            return refuse(why, EXIT_USAGE, "the sizes add up to more than %d", INT32_MAX);
        text_append(list->text, SIZE_LIST_TEXT_SIZE, "%s%" PRId64, list->count ? "+" : "", size);
        list->sizes[list->count++] = (int32_t)size;
        list->total += size;
        /* 52 bits, which a double holds. */
        list->id = (int64_t)(random_at((uint64_t)list->id, (uint64_t)size) >> 12 | 1);
        if (!*end)
            return true;
        at = end + 1;
    }
}

static void keep(size_list list) {
    size_list *kept = allocate_zeroed(1, sizeof *kept);
    *kept = list;
    kept->text = text_copy(list.text);
    kept->sizes = allocate_zeroed((size_t)list.count, sizeof *list.sizes);
    memcpy(kept->sizes, list.sizes, (size_t)list.count * sizeof *list.sizes);
    allocated(tsearch(kept, &known_lists, by_id));
}

bool size_list_read(const char *text, int64_t *id, failure *why) {
    int32_t sizes[SIZE_LIST_TEXT_SIZE / 2];
    char canonical[SIZE_LIST_TEXT_SIZE] = "";
    size_list list = {.sizes = sizes, .text = canonical};
    if (strlen(text) >= SIZE_LIST_TEXT_SIZE)
        return refuse(why, EXIT_USAGE,
                      "sizes is longer than the limit of %d characters; use groups and spread",
                      SIZE_LIST_TEXT_SIZE - 1);
    if (!split(text, &list, why))
        return false;
    const size_list *known = size_list_of(list.id);
    if (known && strcmp(known->text, canonical) != 0)
        return refuse(why, EXIT_USAGE, "these sizes have the same hash as %.60s; run the two apart",
                      known->text);
    if (!known)
        keep(list);
    *id = list.id;
    return true;
}
