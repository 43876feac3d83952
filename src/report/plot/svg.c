#include "report/plot/svg.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "report/formats/escape.h"
#include "util/memory.h"
#include "util/text.h"

/* A point with hypertext is <g onmousemove="...(evt,'NUMBER')" ...><use .../></g>. */
#define POINT_START "<g onmousemove"

static const char *after(const char *text, const char *marker) {
    while (*text && !text_starts_with(text, marker))
        text++;
    return *text ? text + strlen(marker) : text;
}

static const char *after_space(const char *text) {
    return text + strspn(text, " \t\n");
}

/* Returns what follows the point. */
static const char *write_point(FILE *out, const char *group, const svg_point *points, size_t point_count) {
    size_t number = strtoul(after(group, "evt,'"), NULL, 10);
    const char *mark = after(group, "<use");
    fprintf(out, "<use fill='none'%.*s", (int)(after(mark, "/>") - mark) - 2, mark);
    if (number < point_count) {
        fprintf(out, " data-entry='%lld'><title>", points[number].entry);
        write_xml(out, points[number].tip);
    }
    fputs(number < point_count ? "</title></use>\n" : "/>\n", out);
    return after_space(after(mark, "</g>"));
}

/* gnuplot puts an empty group and a group of its own around each point, which are most of a large file. */
char *svg_tidy(const char *svg, const svg_point *points, size_t point_count) {
    char *tidy = NULL;
    size_t size = 0;
    FILE *out = allocated(open_memstream(&tidy, &size));
    for (const char *at = strstr(svg, "<svg"); at && *at;) {
        const char *next = after(at, ">"), *inner = after_space(next);
        if (text_starts_with(at, POINT_START)) {
            at = write_point(out, at, points, point_count);
        } else if (text_starts_with(at, "<title>")) {
            at = after_space(after(at, "</title>"));
        } else if (text_starts_with(at, "<g ") &&
                   (text_starts_with(inner, "</g>") || text_starts_with(inner, POINT_START))) {
            while (text_starts_with(inner, POINT_START))
                inner = write_point(out, inner, points, point_count);
            bool ended = text_starts_with(inner, "</g>");
            fwrite(at, 1, ended ? 0 : (size_t)(next - at), out);
            at = ended ? after_space(inner + strlen("</g>")) : inner;
        } else {
            next += strcspn(next, "<");
            fwrite(at, 1, (size_t)(next - at), out);
            at = next;
        }
    }
    fclose(out);
    return tidy;
}
