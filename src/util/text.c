#include "util/text.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/memory.h"

void text_set(char *text, size_t size, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
}

void text_append(char *text, size_t size, const char *format, ...) {
    size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + used, size - used, format, arguments);
    va_end(arguments);
}

char *text_format(const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return allocated(length < 0 ? NULL : text);
}

char *text_copy(const char *text) {
    return allocated(strdup(text));
}

void text_print(FILE *out, const char *format, ...) {
    char text[16384];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (char *at = text; *at; at++)
        if (iscntrl((unsigned char)*at) && *at != '\n' && *at != '\t')
            *at = ' ';
    fputs(text, out);
}

bool text_starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

bool text_matches_any(const char *globs, const char *text) {
    char *copy = text_copy(globs), *rest = copy;
    bool matched = false;
    for (const char *glob; !matched && (glob = strsep(&rest, " "));)
        matched = *glob && fnmatch(glob, text, 0) == 0;
    free(copy);
    return matched;
}

void text_append_shell_word(char *text, size_t size, const char *word) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@";
    const char *gap = text[0] ? " " : "";
    if (word[0] && word[strspn(word, plain)] == '\0') {
        text_append(text, size, "%s%s", gap, word);
        return;
    }
    text_append(text, size, "%s'", gap);
    for (const char *at = word; *at; at++) {
        if (*at == '\'')
            text_append(text, size, "'\\''");
        else
            text_append(text, size, "%c", *at);
    }
    text_append(text, size, "'");
}
