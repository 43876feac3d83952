#include "cli/selftest_score.h"

#include <stdbool.h>
#include <string.h>

const char *selftest_grade(selftest_outcome expected, selftest_outcome found, selftest_score *total) {
    bool as_expected = strcmp(found.status, expected.status) == 0;
    if (strcmp(expected.status, "ok") == 0) {
        total->false_alarms += !as_expected;
        return as_expected ? "passed" : "FALSE ALARM";
    }
    if (as_expected && strstr(found.diagnosis, expected.diagnosis)) {
        total->caught++;
        return "caught";
    }
    total->missed++;
    return as_expected ? "WRONG CAUSE" : "MISSED";
}
