#include "library/entry.h"

#include <pthread.h>
#include <setjmp.h>

#include "util/memory.h"
#include "util/text.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static jmp_buf out_of_memory;

void memory_ran_out(void) {
    longjmp(out_of_memory, 1);
}

static bool run_body(bool (*body)(void *context, failure *why), void *context, failure *why) {
    if (setjmp(out_of_memory))
        return refuse(why, EXIT_ENVIRONMENT, "out of host memory");
    return body(context, why);
}

bool library_enter(bool (*body)(void *context, failure *why), void *context, rl_error *error) {
    failure why = {0};
    pthread_mutex_lock(&lock);
    bool done = run_body(body, context, &why);
    pthread_mutex_unlock(&lock);
    if (!done && error)
        TEXT_SET(error->text, "%s", why.text);
    return done;
}
