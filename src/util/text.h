/* Formatting into fixed and allocated strings. */
#ifndef RIDGELINE_UTIL_TEXT_H
#define RIDGELINE_UTIL_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

/* Both cut what does not fit. */
__attribute__((format(printf, 3, 4))) void text_set(char *text, size_t size, const char *format, ...);
__attribute__((format(printf, 3, 4))) void text_append(char *text, size_t size, const char *format, ...);
#define TEXT_SET(array, ...) text_set(array, sizeof(array), __VA_ARGS__)
#define TEXT_APPEND(array, ...) text_append(array, sizeof(array), __VA_ARGS__)

/* The caller frees these. */
__attribute__((format(printf, 1, 2), returns_nonnull)) char *text_format(const char *format, ...);
__attribute__((returns_nonnull)) char *text_copy(const char *text);

/* For a terminal: a control character other than a line break or a tab becomes a space. */
__attribute__((format(printf, 2, 3))) void text_print(FILE *out, const char *format, ...);

bool text_starts_with(const char *text, const char *start);

/* `globs` are separated by spaces. */
bool text_matches_any(const char *globs, const char *text);

/* Appends `word`, after a space unless it is the first, and quoted if a POSIX shell needs that. */
void text_append_shell_word(char *text, size_t size, const char *word);

#endif
