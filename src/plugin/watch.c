#include "plugin/watch.h"

#include <unistd.h>

#include "util/clock.h"
#include "util/failure.h"
#include "util/text.h"

static watch_page unshared;
static watch_page *page = &unshared;
static watch_subject focus;

void watch_attach(watch_page *shared) {
    page = shared;
}

void watch_focus(int entry, unsigned picks) {
    focus = (watch_subject){.entry = entry, .picks = picks};
}

watch_subject watch_subject_for(int plugin, const rl_candidate *candidate) {
    watch_subject subject = focus;
    subject.plugin = plugin;
    if (candidate)
        subject.candidate = *candidate;
    return subject;
}

void watch_enter(const watch_subject *subject, const char *activity) {
    page->subject = *subject;
    TEXT_SET(page->activity, "%s", activity);
    page->changed_at = seconds_now();
    page->inside = true;
}

void watch_leave(void) {
    page->inside = false;
    page->changed_at = seconds_now();
}

void watch_set_compiling(bool compiling) {
    if (page->compiling && !compiling)
        page->changed_at = seconds_now();
    page->compiling = compiling;
}

void watch_abandon(const char *reason) {
    if (page == &unshared)
        notice("%s", reason);
    TEXT_SET(page->last_words, "%s", reason);
    /* Exit handlers would use a device that has just faulted. */
    _exit(EXIT_KERNEL);
}
