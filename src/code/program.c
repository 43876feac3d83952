#include "code/program.h"

#include <math.h>
#include <string.h>

#include "case/case.h"
#include "code/call_cublas.h"
#include "code/call_cublaslt.h"
#include "code/call_cudnn.h"
#include "code/call_library.h"
#include "util/text.h"

extern const char program_head_c_in[], program_tail_c_in[];

/* A database may come from anywhere, so nothing in its text may end a comment or a line. */
static void set_comment(variables *all, const char *name, const char *text) {
    char safe[CASE_KEY_SIZE];
    TEXT_SET(safe, "%s", text);
    for (char *at = safe; *at; at++)
        if (*at < ' ' || *at > '~' || strchr("*\\?", *at))
            *at = ' ';
    variable_set(all, name, "%s", safe);
}

static void describe(variables *all, const winner *of) {
    char key[CASE_KEY_SIZE];

    case_key(of->problem, key);
    set_comment(all, "CASE", key);
    set_comment(all, "KERNEL", of->kernel);
    set_comment(all, "CONFIG", of->is_ours ? of->label : of->config);
    set_comment(all, "DEVICE", of->device);
    set_comment(all, "VERSIONS", of->versions);
    variable_set(all, "RUN", "%lld", (long long)of->run_id);

    variable_flag(all, "DIRECT", of->is_launched_directly);
    const char *left_out = variable_text(all, "LEFT_OUT");
    variable_set(all, "STORED_TIME", "%s", "");
    if (isfinite(of->time_us))
        variable_set(all, "STORED_TIME", "; Ridgeline stored %.2f us%s", of->time_us,
                     *left_out ? ", with what this leaves out" : "");
    if (*left_out) {
        variable_set(all, "LEFT_OUT", "%s", left_out + strlen("; "));
        notice("the program has the library's call alone, without the rest of its sequence: %s",
               variable_text(all, "LEFT_OUT"));
    }
}

/* Each caller sets CALL, HEADER, LIBRARIES and the operands, and LEFT_OUT if the stored time covers more. */
static bool add_call(variables *all, const winner *of, failure *why) {
    if (of->is_ours) {
        call_library(all, of);
        return true;
    }
    if (strcmp(of->kernel, "cudnn") == 0)
        return call_cudnn(all, of, why);
    if (strcmp(of->kernel, "cublas") == 0)
        return call_cublas(all, of, why);
    if (strcmp(of->kernel, "cublaslt") == 0)
        return call_cublaslt(all, of, why);
    return refuse(why, EXIT_USAGE, "a program cannot call %s", of->kernel);
}

/* Parts that end in an empty line would otherwise leave two. */
static void print_squeezed(const char *text, FILE *out) {
    for (const char *at = text; *at; at++)
        if (strncmp(at, "\n\n\n", 3) != 0)
            fputc(*at, out);
}

bool program_print(const winner *of, FILE *out, failure *why) {
    variables all = {0};
    const bool is_known = add_call(&all, of, why);
    if (is_known) {
        describe(&all, of);
        variable_render(&all, "PROGRAM", program_head_c_in);
        variable_append(&all, "PROGRAM", "%s\n", variable_text(&all, "CALL"));
        variable_render(&all, "PROGRAM", program_tail_c_in);
        print_squeezed(variable_text(&all, "PROGRAM"), out);
    }
    variables_free(&all);
    return is_known;
}
