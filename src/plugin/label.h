/* The labels by which users and the database pick a candidate. */
#ifndef RIDGELINE_PLUGIN_LABEL_H
#define RIDGELINE_PLUGIN_LABEL_H

#include <stdbool.h>

#include <ridgeline/kernel.h>

enum { CANDIDATE_LABEL_SIZE = 96 };

/* The name with its split, such as "128x128x64/parallel4": --config takes it to pin one candidate. */
void candidate_label(const rl_candidate *candidate, char label[CANDIDATE_LABEL_SIZE]);
void split_label(const char *name, int split_k, rl_split_mode mode, char label[CANDIDATE_LABEL_SIZE]);

/* The same, with the mode as the database names it: empty for none. */
void stored_label(const char *name, int split_k, const char *mode, char label[CANDIDATE_LABEL_SIZE]);

/* Whether a --config glob selects the candidate, by its name or its label. */
bool candidate_matches(const rl_candidate *candidate, const char *glob);

#endif
