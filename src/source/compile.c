/* The cache holds KEY-inputs, the files that the last compilation read, and KEY-HASH.so, the result for one
 * state of them. KEY covers the source's path and the compiler's identity. */
#include "source/compile.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "source/cache.h"
#include "source/compiler.h"
#include "util/files.h"
#include "util/hash.h"
#include "util/program.h"
#include "util/text.h"

typedef struct {
    plugin_source *source;
    compiler tool;
    char folder[PATH_MAX], file[PATH_MAX]; /* absolute */
    char include[PATH_MAX];
    char stem[PATH_MAX]; /* of its files in the cache */
} compilation;

static void add_input(compilation *self, const char *path) {
    word_list_format(&self->source->inputs, "%s%s%s", path[0] == '/' ? "" : self->folder,
                     path[0] == '/' ? "" : "/", path);
}

/* A rule for make: "plugin: one.cu two\ words.h \", and so on. Flags may name files too, such as archives. */
static bool read_inputs(compilation *self, const char *rule_path) {
    char *rule = file_read(rule_path), *colon = rule ? strchr(rule, ':') : NULL;
    word_list_free(&self->source->inputs);
    for (const char *at = colon ? colon + 1 : ""; *at; at += *at != '\0') {
        char path[PATH_MAX];
        size_t length = 0;
        for (; *at && *at != ' ' && *at != '\n' && length + 1 < sizeof path; at++) {
            at += (at[0] == '\\' && at[1] && strchr(" #\n", at[1])) || (at[0] == '$' && at[1] == '$');
            if (*at != '\n')
                path[length++] = *at;
        }
        path[length] = '\0';
        if (length)
            add_input(self, path);
    }
    free(rule);
    for (size_t i = 0; colon && i < self->tool.user_flags.count; i++) {
        const char *word = self->tool.user_flags.words[i];
        char *path = word[0] == '/' ? text_copy(word) : text_format("%s/%s", self->folder, word);
        if (is_regular_file(path))
            add_input(self, path);
        free(path);
    }
    return colon != NULL;
}

/* Sets the hash and the place of the shared object from the inputs as they are now. */
static bool name_result(compilation *self, failure *why) {
    plugin_source *source = self->source;
    source->hash = self->tool.identity;
    for (size_t i = 0; i < source->inputs.count; i++) {
        uint64_t hash = 0;
        if (!hash_file(source->inputs.words[i], &hash, why))
            return false;
        source->hash = hash_bytes(source->hash, &hash, sizeof hash);
    }
    TEXT_SET(source->loaded, "%s-%016" PRIx64 ".so", self->stem, source->hash);
    return true;
}

static bool is_newer(struct timespec one, struct timespec other) {
    return one.tv_sec != other.tv_sec ? one.tv_sec > other.tv_sec : one.tv_nsec > other.tv_nsec;
}

/* Otherwise the cache would keep the old text's code under the new text's hash. Only a time within the
 * compilation counts, since a file server's clock may run ahead. */
static bool inputs_held_still(const compilation *self, struct timespec start, failure *why) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    for (size_t i = 0; i < self->source->inputs.count; i++) {
        const char *path = self->source->inputs.words[i];
        /* Runs that start together each write our header, whose folder is named after its text. */
        if (path_within(self->include, path))
            continue;
        struct stat facts;
        if (stat(path, &facts) == 0 && is_newer(facts.st_ctim, start) && is_newer(now, facts.st_ctim))
            return refuse(why, EXIT_USAGE, "%s changed while it was being compiled; try again", path);
    }
    return true;
}

static bool run_compiler(const compilation *self, const char *result, const char *rule, failure *why) {
    word_list command = {0};
    word_list_add(&command, self->tool.program.words);
    word_list_add(&command, self->tool.flags.words);
    WORDS_ADD(&command, "-I", self->include, "-MD", "-MT", "plugin", "-MF", rule, "-o", result, self->file);
    word_list_add(&command, self->tool.user_flags.words);
    WORDS_ADD(&command, "-lm");
    int status = program_show(self->folder, command.words);
    word_list_free(&command);
    return status == 0 || refuse(why, EXIT_USAGE, "%s does not compile", self->source->typed);
}

static bool compile_afresh(compilation *self, const char *kept_rule, failure *why) {
    char scratch[PATH_MAX], result[PATH_MAX], rule[PATH_MAX];
    TEXT_SET(scratch, "%s-XXXXXX", self->stem);
    if (!mkdtemp(scratch))
        return refuse(why, EXIT_ENVIRONMENT, "cannot create %s: %s", scratch, strerror(errno));
    TEXT_SET(result, "%s/plugin.so", scratch);
    TEXT_SET(rule, "%s/inputs", scratch);
    struct timespec start;
    clock_gettime(CLOCK_REALTIME, &start);
    bool fine = run_compiler(self, result, rule, why) &&
                (read_inputs(self, rule) ||
                 refuse(why, EXIT_ENVIRONMENT, "the compiler did not say which files %s includes",
                        self->source->typed)) &&
                name_result(self, why) && inputs_held_still(self, start, why);
    /* Another run may be using the same result, and would notice a change in its bytes. */
    if (fine && ((access(self->source->loaded, R_OK) != 0 && rename(result, self->source->loaded) != 0) ||
                 rename(rule, kept_rule) != 0))
        fine = refuse(why, EXIT_ENVIRONMENT, "cannot write %s: %s", self->source->loaded, strerror(errno));
    remove_tree(scratch);
    return fine;
}

/* The compiler would list the headers of one source alone. */
static bool has_one_source(const compilation *self, failure *why) {
    for (size_t i = 0; i < self->tool.user_flags.count; i++) {
        const char *word = self->tool.user_flags.words[i], *suffix = strrchr(word, '.');
        if (word[0] != '-' && suffix &&
            (!strcmp(suffix, ".c") || !strcmp(suffix, ".cu") || !strcmp(suffix, ".cpp") ||
             !strcmp(suffix, ".cc")))
            return refuse(why, EXIT_USAGE,
                          "%s: the flags name a second source, %s. Include it, or use --build",
                          self->source->typed, word);
    }
    return true;
}

static bool find_places(compilation *self, failure *why) {
    char *include = cache_include_folder(why), *results = include ? cache_folder("plugins", why) : NULL;
    if (results) {
        char *file = path_resolved(self->source->file);
        TEXT_SET(self->file, "%s", file);
        TEXT_SET(self->folder, "%.*s/.", (int)(strrchr(file, '/') - file), file);
        TEXT_SET(self->include, "%s", include);
        uint64_t key =
            hash_bytes(hash_bytes(self->tool.identity, file, strlen(file)), include, strlen(include));
        TEXT_SET(self->stem, "%s/%016" PRIx64, results, key);
        cache_prune(results);
        free(file);
    }
    free(include);
    free(results);
    return results != NULL;
}

/* nvcc hands its paths to a shell, inside double quotes. */
static bool nvcc_can_take(const char *path, failure *why) {
    const char *special = strpbrk(path, "$`\"\\\n");
    return !special || refuse(why, EXIT_USAGE, "nvcc cannot handle the '%c' in the path %s", *special, path);
}

static bool find_or_compile(compilation *self, const source_target *target, failure *why) {
    char rule[PATH_MAX];
    TEXT_SET(rule, "%s-inputs", self->stem);
    if (read_inputs(self, rule) && name_result(self, why) && access(self->source->loaded, R_OK) == 0) {
        cache_touch(rule);
        cache_touch(self->source->loaded);
        return true;
    }
    notice("compiling %s%s", self->source->typed, target->exported ? " of the other commit" : "");
    return compile_afresh(self, rule, why);
}

static void describe_compiler(const compiler *tool, plugin_source *source) {
    TEXT_SET(source->compiler, "%s:", tool->version);
    for (size_t i = 0; i < tool->flags.count; i++)
        TEXT_APPEND(source->compiler, " %s", tool->flags.words[i]);
    for (size_t i = 0; i < tool->user_flags.count; i++)
        text_append_shell_word(source->compiler, sizeof source->compiler, tool->user_flags.words[i]);
}

static bool compile(plugin_source *source, bool with_nvcc, const source_target *target, failure *why) {
    compilation self = {.source = source};
    bool fine = compiler_choose(source->file, with_nvcc, target, &self.tool, why) &&
                has_one_source(&self, why) && find_places(&self, why) &&
                (!with_nvcc || (nvcc_can_take(self.file, why) && nvcc_can_take(self.include, why))) &&
                find_or_compile(&self, target, why);
    describe_compiler(&self.tool, source);
    compiler_free(&self.tool);
    return fine;
}

bool compile_cuda(plugin_source *self, const source_target *target, failure *why) {
    return compile(self, true, target, why);
}

/* For a card, C calls CUDA's libraries, and nvcc knows where they are. */
bool compile_c(plugin_source *self, const source_target *target, failure *why) {
    return compile(self, target->compute_capability != 0, target, why);
}
