/* Writes and reads the names of candidates. */
#ifndef RIDGELINE_BASELINES_NAME_TEXT_H
#define RIDGELINE_BASELINES_NAME_TEXT_H

#include <ridgeline/kernel.h>
#include <stdlib.h>

__attribute__((format(printf, 3, 4))) static inline void append(char *text, size_t size, const char *format,
                                                                ...) {
    const size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + used, size - used, format, arguments);
    va_end(arguments);
}

/* These two advance `text` if they succeed. */
static inline bool skip_word(const char **text, const char *word) {
    const bool found = strncmp(*text, word, strlen(word)) == 0;
    *text += found ? strlen(word) : 0;
    return found;
}

static inline bool read_number(const char **text, int32_t *value) {
    char *end = NULL;
    const long long number = strtoll(*text, &end, 10);
    if (end == *text || number < INT32_MIN || number > INT32_MAX)
        return false;
    *text = end;
    *value = (int32_t)number;
    return true;
}

#endif
