/* Rows of the database in formats for other programs. */
#ifndef RIDGELINE_EXPORT_ROWS_H
#define RIDGELINE_EXPORT_ROWS_H

#include <stdio.h>

#include "store/store.h"

typedef enum { FORMAT_TABLE, FORMAT_TSV, FORMAT_CSV, FORMAT_JSON } row_format;

bool row_format_named(const char *name, row_format *format);

/* A single statement that only reads. */
bool export_query(store *db, const char *statement, row_format format, bool header, FILE *out, failure *why);

/* The rows of `results` for a run and its other shards. */
bool export_results(store *db, int64_t run_id, row_format format, FILE *out, failure *why);

/* As CSV, for rl_load_winners. A run_id of 0 stands for all runs. */
bool export_winners(store *db, int64_t run_id, FILE *out, failure *why);

#endif
