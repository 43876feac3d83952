#include "plugin/interpretation.h"

#include <ctype.h>
#include <dlfcn.h>
#include <elf.h>
#include <stdlib.h>

#include "../../kernels/interpreter/interface.h"
#include "util/memory.h"
#include "util/own_files.h"
#include "util/text.h"

/* cudaMalloc, cublasGemmEx and cuTensorMapEncodeTiled are; cuserid is not. */
static bool is_from_cuda(const char *name) {
    static const char *const starts[] = {"__cuda",   "cuda",     "cublas",   "cudnn", "cufft", "curand",
                                         "cusolver", "cusparse", "cutensor", "nccl",  "nvrtc"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (text_starts_with(name, starts[i]))
            return true;
    return text_starts_with(name, "cu") && isupper((unsigned char)name[2]);
}

static bool read_at(FILE *file, size_t offset, void *into, size_t bytes) {
    return fseek(file, (long)offset, SEEK_SET) == 0 && fread(into, 1, bytes, file) == bytes;
}

static void read_imports_in(FILE *file, const Elf64_Shdr *symbols, const Elf64_Shdr *names,
                            interpretation *self) {
    Elf64_Sym symbol;
    for (size_t at = 0;
         at < symbols->sh_size && read_at(file, symbols->sh_offset + at, &symbol, sizeof symbol);
         at += sizeof symbol) {
        char name[128] = "";
        if (symbol.st_shndx != SHN_UNDEF)
            continue;
        read_at(file, names->sh_offset + symbol.st_name, name, sizeof name - 1);
        if (is_from_cuda(name))
            *ARRAY_PUSH(self->imports, self->import_count) = text_copy(name);
    }
}

/* A file that is no shared object has none, and dlopen will say what is wrong with it. */
static void read_imports(const char *path, interpretation *self) {
    FILE *file = fopen(path, "rb");
    if (!file)
        return;
    Elf64_Ehdr header;
    Elf64_Shdr section, names;
    bool is_elf = read_at(file, 0, &header, sizeof header) && memcmp(header.e_ident, ELFMAG, SELFMAG) == 0;
    for (size_t i = 0; is_elf && i < header.e_shnum; i++)
        if (read_at(file, header.e_shoff + i * sizeof section, &section, sizeof section) &&
            section.sh_type == SHT_DYNSYM &&
            read_at(file, header.e_shoff + section.sh_link * sizeof names, &names, sizeof names))
            read_imports_in(file, &section, &names, self);
    fclose(file);
}

static bool has_vector_instructions(void) {
#ifdef __x86_64__
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#else
    return true;
#endif
}

bool interpretation_begin(const char *path, interpretation *self, failure *why) {
    read_imports(path, self);
    if (self->import_count == 0)
        return true;
    if (!has_vector_instructions())
        return refuse(why, EXIT_ENVIRONMENT,
                      "%s is a CUDA plug-in, and to emulate it the CPU needs AVX2 and FMA", path);
    char *module_path = library_path("modules/interpreter.so");
    self->module = dlopen(module_path, RTLD_NOW | RTLD_GLOBAL);
    free(module_path);
    if (!self->module)
        return refuse(why, EXIT_ENVIRONMENT, "cannot load the interpreter, which %s needs on the host: %s",
                      path, dlerror());
    for (size_t i = 0; i < self->import_count; i++)
        if (!dlsym(self->module, self->imports[i]))
            self->binding = RTLD_LAZY;
    return true;
}

bool interpretation_wrap(const interpretation *self, rl_kernel *kernel, failure *why) {
    if (!self->module)
        return true;
    ridgeline_emulate_function *emulate =
        (ridgeline_emulate_function *)dlsym(self->module, "ridgeline_emulate");
    return (emulate && emulate(kernel, (const char *const *)self->imports, self->import_count)) ||
           refuse(why, EXIT_USAGE, "too many CUDA plug-ins for one run on the host");
}

void interpretation_free(interpretation *self) {
    for (size_t i = 0; i < self->import_count; i++)
        free(self->imports[i]);
    free(self->imports);
}
