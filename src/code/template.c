#include "code/template.h"

#include <assert.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "util/memory.h"
#include "util/text.h"

static variable *find(const variables *all, const char *name, size_t length) {
    for (size_t i = 0; i < all->count; i++)
        if (strncmp(all->items[i].name, name, length) == 0 && all->items[i].name[length] == '\0')
            return &all->items[i];
    return NULL;
}

static void assign(variables *all, const char *name, bool keeps, const char *format, va_list arguments) {
    char *added = NULL;
    allocated(vasprintf(&added, format, arguments) < 0 ? NULL : added);
    variable *found = find(all, name, strlen(name));
    if (!found) {
        found = ARRAY_PUSH(all->items, all->count);
        found->name = text_copy(name);
    }
    char *whole = text_format("%s%s", keeps && found->text ? found->text : "", added);
    free(added);
    free(found->text);
    found->text = whole;
}

void variable_set(variables *all, const char *name, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    assign(all, name, false, format, arguments);
    va_end(arguments);
}

void variable_append(variables *all, const char *name, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    assign(all, name, true, format, arguments);
    va_end(arguments);
}

void variable_flag(variables *all, const char *name, bool is_set) {
    variable_set(all, name, "%s", is_set ? "1" : "");
}

void variable_list(variables *all, const char *name, const int64_t *values, int count) {
    enum { ON_A_LINE = 12 };
    char *text = NULL;
    size_t size = 0;
    FILE *out = allocated(open_memstream(&text, &size));
    for (int i = 0; i < count; i++)
        fprintf(out, "%s%lld", i == 0 ? "" : i % ON_A_LINE ? ", " : ",\n    ", (long long)values[i]);
    fclose(out);
    variable_set(all, name, "%s", text);
    free(text);
}

const char *variable_text(const variables *all, const char *name) {
    const variable *found = find(all, name, strlen(name));
    return found ? found->text : "";
}

static void write_line(const variables *all, const char *line, const char *end, FILE *out) {
    for (; line < end; line++) {
        if (*line != '@') {
            fputc(*line, out);
            continue;
        }
        const size_t length = strcspn(++line, "@\n");
        const variable *found = find(all, line, length);
        assert(line[length] == '@' && (found || length == 0));
        fputs(found ? found->text : "@", out);
        line += length;
    }
}

void variable_render(variables *all, const char *name, const char *template) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = allocated(open_memstream(&text, &size));
    unsigned dropping = 0; /* a bit for each open @if, the innermost lowest */
    for (const char *line = template, *end; *line; line = end) {
        const size_t length = strcspn(line, "\n");
        end = line + length + (line[length] != '\0');
        if (text_starts_with(line, "@if ")) {
            const variable *found = find(all, line + strlen("@if "), length - strlen("@if "));
            dropping = dropping << 1 | !(found && found->text[0]);
        } else if (text_starts_with(line, "@else\n")) {
            dropping ^= 1;
        } else if (text_starts_with(line, "@end\n")) {
            dropping >>= 1;
        } else if (!dropping) {
            write_line(all, line, end, out);
        }
    }
    fclose(out);
    variable_append(all, name, "%s", text);
    free(text);
}

void variables_free(variables *all) {
    for (size_t i = 0; i < all->count; i++) {
        free(all->items[i].name);
        free(all->items[i].text);
    }
    free(all->items);
    *all = (variables){0};
}
