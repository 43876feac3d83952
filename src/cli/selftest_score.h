/* Whether validation said the right thing about a kernel of the selftest. */
#ifndef RIDGELINE_CLI_SELFTEST_SCORE_H
#define RIDGELINE_CLI_SELFTEST_SCORE_H

typedef struct {
    const char *status, *diagnosis;
} selftest_outcome;

typedef struct {
    int caught, missed, false_alarms;
} selftest_score;

/* Counts it and returns the word for it. The expected diagnosis is a part of the right one. */
const char *selftest_grade(selftest_outcome expected, selftest_outcome found, selftest_score *total);

#endif
