/* Fills in the templates of printed programs.
 *
 * @NAME@ stands for a variable and @@ for an @. Lines between `@if NAME`, `@else` and `@end` are kept or
 * dropped by whether the variable has any text. What a variable holds is never read as a template. */
#ifndef RIDGELINE_CODE_TEMPLATE_H
#define RIDGELINE_CODE_TEMPLATE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    char *name, *text;
} variable;

typedef struct {
    variable *items;
    size_t count;
} variables;

__attribute__((format(printf, 3, 4))) void variable_set(variables *all, const char *name, const char *format,
                                                        ...);
__attribute__((format(printf, 3, 4))) void variable_append(variables *all, const char *name,
                                                           const char *format, ...);
void variable_flag(variables *all, const char *name, bool is_set);

/* As "1, 2, 3". */
void variable_list(variables *all, const char *name, const int64_t *values, int count);

/* "" if it was never set. It lasts until the variable changes. */
const char *variable_text(const variables *all, const char *name);

/* Appends the filled template to a variable. */
void variable_render(variables *all, const char *name, const char *template);

void variables_free(variables *all);

#endif
