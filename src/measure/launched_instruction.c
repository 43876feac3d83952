#include "measure/launched_instruction.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "util/memory.h"
#include "util/text.h"

typedef struct {
    const char *start, *end;
} span;

static const char *find(span text, const char *word) {
    return memmem(text.start, (size_t)(text.end - text.start), word, strlen(word));
}

static rl_instruction tensor_instruction(span body, int compute_capability) {
    if (find(body, "wgmma.mma_async"))
        return RL_INSTRUCTION_WGMMA;
    if (find(body, "mma.sync") &&
        (find(body, ".m16n8k32") || find(body, ".s32.s8.") || find(body, ".s32.u8.")))
        return RL_INSTRUCTION_MMA_M16N8K32;
    /* wmma becomes the card's widest mma.sync. */
    bool by_wmma = find(body, "wmma.mma.sync") && compute_capability >= 75;
    bool wmma_of_halves =
        by_wmma && (find(body, ".m16n16k16") || find(body, ".m32n8k16") || find(body, ".m8n32k16"));
    if (find(body, "mma.sync.aligned.m16n8k16") || (wmma_of_halves && compute_capability >= 80))
        return RL_INSTRUCTION_MMA_M16N8K16;
    if (find(body, "mma.sync.aligned.m16n8k8") || wmma_of_halves || (by_wmma && find(body, ".m16n16k8")))
        return RL_INSTRUCTION_MMA_M16N8K8;
    return RL_INSTRUCTION_UNDECLARED;
}

/* Any of these could outrun fp32 arithmetic, whose roof would then flatter. */
static bool may_be_faster_than_ffma(span body) {
    static const char *const words[] = {"mma.s",    "tcgen05.mma", "fma.rn.f16", "fma.rn.bf16", "mul.f16",
                                        "mul.bf16", "dp4a.",       "dp2a.",      "call.uni",    "call "};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (find(body, words[i]))
            return true;
    return false;
}

/* No zero ends it: -lineinfo puts a copy of the PTX in the machine code, with zeros between its lines. */
static span body_from(span rest) {
    static const char *const next[] = {".entry ", ".func ", ".section"};
    for (size_t i = 0; i < COUNT_OF(next); i++) {
        const char *end = find(rest, next[i]);
        rest.end = end ? end : rest.end;
    }
    return rest;
}

rl_instruction launched_instruction_in(const char *bytes, size_t size, const launch_facts *launch,
                                       int compute_capability) {
    bool is_cut = strlen(launch->function) == sizeof launch->function - 1;
    char heading[sizeof launch->function + 16];
    TEXT_SET(heading, ".entry %s%s", launch->function, is_cut ? "" : "(");
    rl_instruction agreed = RL_INSTRUCTION_UNDECLARED;
    span rest = {bytes, bytes + size};
    /* Several functions match if the name was cut, or if there is PTX for several cards. */
    for (const char *found; (found = find(rest, heading));) {
        rest.start = found + strlen(heading);
        span body = body_from(rest);
        rl_instruction used = tensor_instruction(body, compute_capability);
        /* Of several kernels, one without tensor instructions may only repack for another. */
        if (!used && launch->kernel_count == 1 && !may_be_faster_than_ffma(body))
            used = RL_INSTRUCTION_FFMA;
        if (!used || (agreed && used != agreed))
            return RL_INSTRUCTION_UNDECLARED;
        agreed = used;
    }
    return agreed;
}

rl_instruction launched_instruction_in_file(const char *path, const launch_facts *launch,
                                            int compute_capability) {
    int file = launch->function[0] ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0)
        return RL_INSTRUCTION_UNDECLARED;
    size_t size = (size_t)lseek(file, 0, SEEK_END);
    char *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (bytes == MAP_FAILED)
        return RL_INSTRUCTION_UNDECLARED;
    rl_instruction found = launched_instruction_in(bytes, size, launch, compute_capability);
    munmap(bytes, size);
    return found;
}
