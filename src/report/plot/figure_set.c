#include "report/plot/figure_set.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/files.h"
#include "util/program.h"
#include "util/text.h"

void figures_free(figure_set *set) {
    for (size_t i = 0; i < set->figure_count; i++) {
        for (size_t j = 0; j < set->figures[i].point_count; j++)
            free(set->figures[i].points[j].tip);
        free(set->figures[i].points);
    }
    free(set->figures);
}

static void write_driver(figure_set *set) {
    FILE *script = folder_file_open(set->folder, "draw", "gp");
    fputs("# Draws every figure as SVG and as PNG. In this folder: gnuplot draw.gp\n"
          "png = strstrt(GPVAL_TERMINALS, 'pngcairo') ? 'pngcairo fontscale 0.75' : 'png'\n",
          script);
    for (size_t i = 0; i < set->figure_count; i++) {
        const figure *drawing = &set->figures[i];
        for (int png = 0; png <= 1; png++)
            fprintf(script,
                    "reset; set terminal %s size %d,%d font 'DejaVu Sans,12' background 'white'; "
                    "set output '%s.%s'; load '%s.gp'\n",
                    png ? "@png" : "svg", FIGURE_WIDTH, drawing->height, drawing->name, png ? "png" : "svg",
                    drawing->name);
    }
    fputs("unset output\n", script);
    folder_file_close(set->folder, script);
}

/* The caller frees it. */
static char *picture_path(const figure_set *set, const figure *drawing, const char *ending) {
    return text_format("%s/%s.%s", set->folder->draft_path, drawing->name, ending);
}

/* gnuplot does not notice a full disk. */
static bool is_whole(const figure_set *set, const figure *drawing, const char *ending,
                     const char *last_mark) {
    char *path = picture_path(set, drawing, ending), tail[16];
    FILE *file = fopen(path, "re");
    free(path);
    if (!file)
        return false;
    bool whole = fseek(file, -(long)sizeof tail, SEEK_END) == 0 && fread(tail, sizeof tail, 1, file) == 1 &&
                 memmem(tail, sizeof tail, last_mark, strlen(last_mark));
    fclose(file);
    return whole;
}

/* Only the page's copy has the values for hovering, which are most of its size. */
static void adopt_drawing(figure_set *set, const figure *drawing) {
    char *path = picture_path(set, drawing, "svg"), *svg = file_read(path);
    if (svg && *svg) {
        char *bare = svg_tidy(svg, NULL, 0);
        FILE *tidied = folder_file_open(set->folder, drawing->name, "svg");
        fputs(bare, tidied);
        folder_file_close(set->folder, tidied);
        free(bare);
        for (block *part = set->page->blocks; part < set->page->blocks + set->page->block_count; part++)
            if (part->kind == BLOCK_FIGURE && strcmp(part->target, drawing->name) == 0)
                part->svg = svg_tidy(svg, drawing->points, drawing->point_count);
    }
    free(svg);
    free(path);
}

static void do_without_pictures(figure_set *set, const char *cause) {
    for (size_t i = 0; i < 2 * set->figure_count; i++) {
        char *path = picture_path(set, &set->figures[i / 2], i % 2 ? "png" : "svg");
        unlink(path);
        free(path);
    }
    char *advice =
        text_format("%s, so there are no plots; to draw them later, run 'ridgeline report' again, or "
                    "'gnuplot draw.gp' in %s",
                    cause, set->folder->path);
    notice("%s", advice);
    document_add(set->page, BLOCK_WARNING, "%s.", advice);
    free(advice);
}

void figures_draw(figure_set *set) {
    if (set->figure_count > 0)
        write_driver(set);
    if (set->figure_count == 0 || set->folder->failed)
        return;
    char output[600];
    int status = program_run(set->folder->draft_path,
                             (const char *[]){"gnuplot", "--default-settings", "draw.gp", NULL}, output,
                             sizeof output);
    if (status == PROGRAM_NOT_FOUND) {
        do_without_pictures(set, "gnuplot is not installed");
    } else if (status != 0 && folder_has_pictures(set->folder)) {
        folder_fail(set->folder, "gnuplot failed%s%s", output[0] ? ": " : "", output);
    } else if (status != 0) {
        notice("gnuplot failed: %s", output);
        do_without_pictures(set, "gnuplot failed");
    }
    for (size_t i = 0; status == 0 && i < set->figure_count; i++) {
        const figure *drawing = &set->figures[i];
        if (is_whole(set, drawing, "svg", "</svg>") && is_whole(set, drawing, "png", "IEND"))
            adopt_drawing(set, drawing);
        else
            folder_fail(set->folder, "the picture '%s' was cut short, as on a full disk", drawing->name);
    }
}
