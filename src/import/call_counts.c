#include "import/call_counts.h"

#include <stdlib.h>
#include <string.h>

#include "case/case.h"
#include "case/suite.h"
#include "case/tidy.h"
#include "util/hash.h"
#include "util/memory.h"
#include "util/text.h"

enum { MOST_NOTES = 100 };

static uint32_t *find_slot(const call_counts *calls, const rl_problem *problem) {
    size_t at = hash_bytes(HASH_START, problem, sizeof *problem) >> 16;
    for (;; at++) {
        uint32_t *slot = &calls->slots[at % calls->slot_count];
        if (!*slot || case_equal(&calls->cases[*slot - 1].problem, problem))
            return slot;
    }
}

static void grow(call_counts *calls) {
    free(calls->slots);
    calls->slot_count = 4 * calls->case_count + 61;
    calls->slots = allocate_zeroed(calls->slot_count, sizeof *calls->slots);
    for (size_t i = 0; i < calls->case_count; i++)
        *find_slot(calls, &calls->cases[i].problem) = (uint32_t)i + 1;
}

static void add_problem(call_counts *calls, const rl_problem *problem, int64_t count) {
    if (2 * calls->case_count >= calls->slot_count)
        grow(calls);
    uint32_t *slot = find_slot(calls, problem);
    if (!*slot && calls->case_count == SUITE_MOST_CASES) {
        calls->overflowed = true;
        return;
    }
    if (!*slot) {
        counted_case *added = ARRAY_PUSH(calls->cases, calls->case_count);
        memcpy(&added->problem, problem, sizeof *problem);
        *slot = (uint32_t)calls->case_count;
    }
    calls->last_case = *slot - 1;
    counted_case *found = &calls->cases[calls->last_case];
    if (calls->is_listing && found->listing == calls->listings)
        return;
    found->listing = calls->listings;
    found->count += count;
    calls->total += count;
}

void calls_add_many(call_counts *calls, const case_draft *draft, int64_t count) {
    rl_problem problem;
    failure why;
    if (draft_finish(draft, &problem, &why))
        add_problem(calls, &problem, count);
    else
        calls_leave_out(calls, "%s", why.text);
}

void calls_add(call_counts *calls, const case_draft *draft) {
    calls_add_many(calls, draft, 1);
}

void calls_restate(call_counts *calls, size_t index, const rl_problem *problem, int64_t count) {
    calls->cases[index].count -= count;
    calls->total -= count;
    add_problem(calls, problem, count);
}

void calls_start_listing(call_counts *calls) {
    calls->is_listing = true;
    calls->listings++;
}

static bool count_again(call_counts *calls, const char *text) {
    for (size_t i = 0; i < calls->note_count; i++) {
        if (strcmp(calls->notes[i].text, text) == 0) {
            calls->notes[i].count++;
            return true;
        }
    }
    return false;
}

/* Most notes repeat one that needed no tidying, which is slow. */
static void add_note(call_counts *calls, const char *verdict, const char *detail) {
    import_note note = {.count = 1, .path = calls->path, .line = calls->line};
    TEXT_SET(note.text, "%s: %s", verdict, detail);
    if (count_again(calls, note.text))
        return;
    char *tidy = tidied_text(detail);
    TEXT_SET(note.text, "%s: %s", verdict, tidy);
    free(tidy);
    if (count_again(calls, note.text))
        return;
    if (calls->note_count >= MOST_NOTES)
        TEXT_SET(note.text, "%s: more, too varied to list", verdict);
    if (!count_again(calls, note.text))
        *ARRAY_PUSH(calls->notes, calls->note_count) = note;
}

void calls_leave_out(call_counts *calls, const char *format, ...) {
    char detail[200];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    add_note(calls, "left out", detail);
}

void calls_assume(call_counts *calls, const char *format, ...) {
    char detail[200];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    add_note(calls, "assumed", detail);
}

void calls_remark(call_counts *calls, const char *format, ...) {
    import_note *note = ARRAY_PUSH(calls->notes, calls->note_count);
    *note = (import_note){.count = 1, .path = calls->path, .is_remark = true};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note->text, sizeof note->text, format, arguments);
    va_end(arguments);
}

void calls_free(call_counts *calls) {
    free(calls->cases);
    free(calls->slots);
    free(calls->notes);
    *calls = (call_counts){0};
}
