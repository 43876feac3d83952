#include "source/compiler.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "source/user_flags.h"
#include "util/hash.h"
#include "util/memory.h"
#include "util/program.h"
#include "util/text.h"

enum { EMULATED_CAPABILITY = 90 };

void compiler_add_cuda_flags(word_list *flags, int compute_capability) {
    int capability = compute_capability ? compute_capability : EMULATED_CAPABILITY;
    /* From Hopper on, a card's own instructions need the suffix. */
    const char *suffix = capability >= 90 ? "a" : "";
    WORDS_ADD(flags, "-O3", "-lineinfo", "-shared", "-Xcompiler=-fPIC,-fvisibility=hidden,-fno-gnu-unique");
    word_list_format(flags, "-gencode=arch=compute_%d%s,code=sm_%d%s", capability, suffix, capability,
                     suffix);
    /* The emulator runs the PTX, and a report reads the instructions from it. */
    word_list_format(flags, "-gencode=arch=compute_%d%s,code=compute_%d%s", capability, suffix, capability,
                     suffix);
    WORDS_ADD(flags, "-no-compress");
    /* Unused host code is dropped, so that a main() which calls cuBLAS does not stand in the way. */
    if (!compute_capability)
        WORDS_ADD(flags, "-cudart=none", "-Xcompiler=-ffunction-sections", "-Xlinker=--gc-sections");
}

void compiler_add_c_flags(word_list *flags) {
    WORDS_ADD(flags, "-O2", "-shared", "-fPIC", "-fvisibility=hidden");
}

static void add_nvcc_in(word_list *program, const char *toolkit) {
    char *path = text_format("%s/bin/nvcc", toolkit ? toolkit : "");
    if (!program->count && toolkit && access(path, X_OK) == 0)
        WORDS_ADD(program, path);
    free(path);
}

/* In the order of scripts/find-nvcc. */
static void find_nvcc(word_list *program) {
    char ignored[8];
    add_nvcc_in(program, getenv("CUDA_HOME"));
    add_nvcc_in(program, getenv("CONDA_PREFIX"));
    if (!program->count && program_run(".", (const char *[]){"nvcc", "--version", NULL}, ignored,
                                       sizeof ignored) == PROGRAM_NOT_FOUND)
        add_nvcc_in(program, "/usr/local/cuda");
}

static void mix_in(compiler *self, const char *text) {
    self->identity = hash_text(self->identity, text);
}

static bool ask_version(compiler *self, const char *file, bool with_nvcc, failure *why) {
    word_list command = {0};
    char output[1024];
    word_list_add(&command, self->program.words);
    WORDS_ADD(&command, "--version");
    int status = program_run(".", command.words, output, sizeof output);
    word_list_free(&command);
    if (status != 0)
        return refuse(why, EXIT_ENVIRONMENT, "%s needs %s, and %s does not run: %.300s", file,
                      with_nvcc ? "the CUDA Toolkit's compiler, even on the emulator (set CUDA_HOME or NVCC)"
                                : "a C compiler (set CC)",
                      self->program.words[0], output);
    mix_in(self, output);
    const char *release = strstr(output, "release "), *line = with_nvcc && release ? release : output;
    TEXT_SET(self->version, "%s%.*s", with_nvcc ? "nvcc " : "", (int)strcspn(line, "\n"), line);
    if (with_nvcc) {
        const char *host = getenv("NVCC_CCBIN");
        program_run(".", (const char *[]){host ? host : "gcc", "--version", NULL}, output, sizeof output);
        mix_in(self, output);
    }
    return true;
}

static void mix_in_settings(compiler *self) {
    static const char *const variables[] = {
        "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS",  "NVCC_CCBIN",  "CPATH",
        "C_INCLUDE_PATH",     "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *value = getenv(variables[i]);
        mix_in(self, value ? value : "");
    }
    const word_list *lists[] = {&self->program, &self->flags, &self->user_flags};
    for (size_t list = 0; list < COUNT_OF(lists); list++)
        for (size_t i = 0; i < lists[list]->count; i++)
            mix_in(self, lists[list]->words[i]);
}

/* The emulator stands in for these, or declines a kernel that calls them; the machine need not have them. */
static void drop_cuda_libraries(word_list *flags) {
    static const char *const starts[] = {"-lcuda", "-lcublas", "-lcudnn"};
    word_list kept = {0};
    for (size_t i = 0; i < flags->count; i++) {
        bool is_cudas = false;
        for (size_t j = 0; j < COUNT_OF(starts); j++)
            is_cudas |= text_starts_with(flags->words[i], starts[j]);
        if (!is_cudas)
            WORDS_ADD(&kept, flags->words[i]);
    }
    word_list_free(flags);
    *flags = kept;
}

bool compiler_choose(const char *file, bool with_nvcc, const source_target *target, compiler *self,
                     failure *why) {
    *self = (compiler){.identity = HASH_START};
    if (!user_flags_from_variable(with_nvcc ? "NVCC" : "CC", &self->program, why) ||
        !user_flags_from_file(file, &self->user_flags, why) ||
        !user_flags_from_variable(with_nvcc ? "NVCCFLAGS" : "CFLAGS", &self->user_flags, why))
        return false;
    if (with_nvcc) {
        find_nvcc(&self->program);
        compiler_add_cuda_flags(&self->flags, target->compute_capability);
    } else {
        compiler_add_c_flags(&self->flags);
    }
    if (with_nvcc && !target->compute_capability)
        drop_cuda_libraries(&self->user_flags);
    if (!self->program.count)
        WORDS_ADD(&self->program, with_nvcc ? "nvcc" : "cc");
    mix_in_settings(self);
    if (target->exported)
        user_flags_move(&self->user_flags, target->work_tree, target->exported);
    return ask_version(self, file, with_nvcc, why);
}

void compiler_free(compiler *self) {
    word_list_free(&self->program);
    word_list_free(&self->flags);
    word_list_free(&self->user_flags);
}
