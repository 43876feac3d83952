#include "run/supervisor/worker_process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ops/size_list.h"
#include "run/supervisor/interrupt.h"
#include "util/clock.h"
#include "util/own_files.h"
#include "util/text.h"

enum { POLL_MILLISECONDS = 50, FIRST_FREE_DESCRIPTOR = 10 };

static const double exit_seconds = 20;
/* The harness's own work between two calls, such as a reference on a slow card, has a limit apart. So has
 * compiling. */
static const double harness_seconds = 1800;

static void prepare_to_work(int socket, int page, pid_t supervisor) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != supervisor)
        _exit(EXIT_ENVIRONMENT);
    /* Ctrl-C reaches both processes, and must not look like a kernel's crash. */
    signal(SIGINT, SIG_IGN);
    signal(SIGTERM, SIG_IGN);
    signal(SIGHUP, SIG_IGN);
    socket = fcntl(socket, F_DUPFD_CLOEXEC, FIRST_FREE_DESCRIPTOR);
    page = fcntl(page, F_DUPFD_CLOEXEC, FIRST_FREE_DESCRIPTOR);
    dup2(socket, WORKER_SOCKET);
    dup2(page, WORKER_WATCH_PAGE);
    dup2(STDERR_FILENO, STDOUT_FILENO); /* what a kernel prints is no result */
}

static _Noreturn void become_interpreter(const char *const *words, watch_page *page) {
    execvp(words[0], (char *const *)words);
    TEXT_SET(page->last_words, "%s", strerror(errno));
    _exit(EXIT_ENVIRONMENT);
}

static _Noreturn void become_worker(char *executable) {
    execv(executable, (char *[]){executable, "worker", NULL});
    /* The file may have been replaced by a new build since the run began. */
    execv("/proc/self/exe", (char *[]){executable, "worker", NULL});
    _exit(EXIT_ENVIRONMENT);
}

static watch_page *map_page(int file) {
    if (file < 0 || ftruncate(file, sizeof(watch_page)) != 0)
        return NULL;
    watch_page *page = mmap(NULL, sizeof *page, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (page == MAP_FAILED)
        return NULL;
    page->subject.plugin = -1;
    page->changed_at = seconds_now();
    return page;
}

bool worker_process_start(worker_process *self, const char *const *interpreter, double timeout_s,
                          failure *why) {
    int ends[2] = {-1, -1}, file = memfd_create("ridgeline-watch", MFD_CLOEXEC);
    *self = (worker_process){.timeout_s = timeout_s, .page = map_page(file), .pid = -1};
    char *executable = executable_path();
    if (self->page && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0) {
        pid_t supervisor = getpid();
        self->pid = fork();
        if (self->pid == 0) {
            prepare_to_work(ends[1], file, supervisor);
            if (interpreter)
                become_interpreter(interpreter, self->page);
            become_worker(executable);
        }
    }
    int error = errno;
    free(executable);
    close(file);
    close(ends[1]);
    self->socket = ends[0];
    if (self->pid > 0)
        return true;
    close(ends[0]);
    if (self->page)
        munmap(self->page, sizeof *self->page);
    *self = (worker_process){0};
    return refuse(why, EXIT_ENVIRONMENT, "cannot start a worker process: %s", strerror(error));
}

/* Returns its wait status. */
static int reap(worker_process *self, double patience_seconds) {
    int status = 0;
    double start = seconds_now();
    while (waitpid(self->pid, &status, WNOHANG) == 0) {
        if (seconds_now() - start >= patience_seconds)
            kill(self->pid, SIGKILL);
        sleep_seconds(1e-3);
    }
    return status;
}

static void forget(worker_process *self) {
    close(self->socket);
    munmap(self->page, sizeof *self->page);
    self->page = NULL;
    self->pid = 0;
}

void worker_process_stop(worker_process *self) {
    if (!self->pid)
        return;
    shutdown(self->socket, SHUT_RDWR);
    reap(self, exit_seconds);
    forget(self);
}

static void worker_process_kill(worker_process *self) {
    if (!self->pid)
        return;
    reap(self, 0);
    forget(self);
}

void worker_process_send(const worker_process *self, message_type type, const void *payload, size_t size) {
    message_send(self->socket, type, payload, size);
}

/* The page is read with bounds, since a kernel on the host can write anywhere. */
static bool describe_loss(worker_process *self, bool timed_out, failure *why) {
    int status = reap(self, timed_out ? 0 : exit_seconds);
    const watch_page *page = self->page;
    self->timed_out = timed_out;
    self->suspect = page->subject;
    self->suspect.candidate.name[sizeof self->suspect.candidate.name - 1] = '\0';
    char when[64];
    TEXT_SET(when, "%s %.31s", page->inside ? "in" : "after",
             page->activity[0] ? page->activity : "starting");
    if (timed_out && page->compiling)
        failure_set(why, EXIT_KERNEL, "hung %s: still compiling after %g s", when,
                    self->timeout_s + harness_seconds);
    else if (timed_out && page->inside)
        failure_set(why, EXIT_KERNEL, "hung %s: no end after %g s (--timeout)", when, self->timeout_s);
    else if (timed_out)
        failure_set(why, EXIT_KERNEL, "the worker hung %s", when);
    else if (page->last_words[0])
        failure_set(why, EXIT_KERNEL, "%.767s", page->last_words);
    else if (WIFSIGNALED(status))
        failure_set(why, EXIT_KERNEL, "%s (signal %d) %s", strsignal(WTERMSIG(status)), WTERMSIG(status),
                    when);
    else
        failure_set(why, EXIT_KERNEL, "exited with status %d %s", WEXITSTATUS(status), when);
    forget(self);
    return false;
}

void worker_process_send_entry(const worker_process *self, const entry_order *order) {
    const size_list *sizes =
        order->problem.op == RL_OP_GROUPED ? size_list_of(order->problem.grouped.size_list) : NULL;
    worker_process_send(self, MESSAGE_ENTRY, order, sizeof *order);
    if (sizes)
        worker_process_send(self, MESSAGE_SIZES, sizes->text, strlen(sizes->text) + 1);
}

bool worker_process_receive(worker_process *self, message *received, failure *why) {
    double awake_since = seconds_now();
    for (;;) {
        double before = seconds_now();
        struct pollfd waiting = {.fd = self->socket, .events = POLLIN};
        int ready = poll(&waiting, 1, POLL_MILLISECONDS);
        if (!interrupt_check(why)) {
            worker_process_kill(self);
            return false;
        }
        if (ready > 0)
            return message_receive(self->socket, received) || describe_loss(self, false, why);
        /* Time spent suspended, as by Ctrl-Z, is not the kernel's. */
        double now = seconds_now();
        if (now - before > 2)
            awake_since = now;
        bool in_kernel = self->page->inside && !self->page->compiling;
        double limit = in_kernel ? self->timeout_s : self->timeout_s + harness_seconds;
        if (now - self->page->changed_at > limit && now - awake_since > limit)
            return describe_loss(self, true, why);
    }
}

bool worker_process_ask(worker_process *self, message_type type, const void *request, size_t request_size,
                        void *reply, size_t reply_size, failure *why) {
    worker_process_send(self, type, request, request_size);
    message answer;
    while (worker_process_receive(self, &answer, why)) {
        if (answer.type == MESSAGE_TEXT)
            puts(answer.payload);
        else if (answer.type == MESSAGE_FAILURE)
            *why = *(const failure *)answer.payload;
        else if (reply_size)
            memcpy(reply, answer.payload, answer.size < reply_size ? answer.size : reply_size);
        free(answer.payload);
        if (answer.type != MESSAGE_TEXT)
            return answer.type == MESSAGE_DONE;
    }
    return false;
}
