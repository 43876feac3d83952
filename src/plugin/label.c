#include "plugin/label.h"

#include <fnmatch.h>
#include <string.h>

#include "util/memory.h"
#include "util/text.h"

void stored_label(const char *name, int split_k, const char *mode, char label[CANDIDATE_LABEL_SIZE]) {
    text_set(label, CANDIDATE_LABEL_SIZE, "%s", name);
    if (split_k > 1 || *mode)
        text_append(label, CANDIDATE_LABEL_SIZE, "/%s", *mode ? mode : "split");
    if (split_k > 1)
        text_append(label, CANDIDATE_LABEL_SIZE, "%d", split_k);
}

void split_label(const char *name, int split_k, rl_split_mode mode, char label[CANDIDATE_LABEL_SIZE]) {
    static const char *const modes[] = {"", "serial", "parallel", "stream"};
    stored_label(name, split_k, (size_t)mode < COUNT_OF(modes) ? modes[mode] : "split", label);
}

void candidate_label(const rl_candidate *candidate, char label[CANDIDATE_LABEL_SIZE]) {
    split_label(candidate->name, candidate->split_k, candidate->split_mode, label);
}

bool candidate_matches(const rl_candidate *candidate, const char *glob) {
    char label[CANDIDATE_LABEL_SIZE];
    candidate_label(candidate, label);
    return strcmp(glob, label) == 0 || fnmatch(glob, label, 0) == 0 || fnmatch(glob, candidate->name, 0) == 0;
}
