/* CUTLASS 2 writes tensorop_[C_]s16816[rounding]gemm[_A[_B]]_128x128_32x5_tn, where s is the accumulator and
 * a missing type equals it. CUTLASS 3 writes tensorop_gemm_A_B_accumulator_C_D_128x128x64_1x1x1_0_tnn. */
#include "import/cutlass_kernel_name.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#include "util/memory.h"
#include "util/text.h"

enum { MOST_PARTS = 40 };

/* Split at underscores and stars. Parts past the end are empty. */
typedef struct {
    cutlass_word text;
    bool after_star;
} name_part;

static bool matches(const char *glob, const char *text) {
    return fnmatch(glob, text, FNM_EXTMATCH) == 0;
}

static const char *first_match(const char *const (*rows)[2], size_t count, const char *name) {
    for (size_t i = 0; i < count; i++)
        if (fnmatch(rows[i][0], name, 0) == 0)
            return rows[i][1];
    return NULL;
}

static const char *unsupported_kind(const char *name) {
    static const char *const kinds[][2] = {{"*e[23]m[1-3]*", "fp4 or fp6"}, {"*xe[45]m[23]*", "block-scaled"},
                                           {"*spgemm*", "sparse"},          {"*sptensorop*", "sparse"},
                                           {"*sparse*", "sparse"},          {"*grouped*", "grouped"},
                                           {"*moe_gemm*", "grouped"},       {"*bstensorop*", "block-scaled"},
                                           {"*planar*", "complex"},         {"*syr[k2]*", "rank update"},
                                           {"*her[k2]*", "rank update"},    {"*trmm*", "triangular"},
                                           {"*symm*", "symmetric"},         {"*hemm*", "symmetric"}};
    return first_match(kinds, COUNT_OF(kinds), name);
}

/* For patterns that leave out too much for a type to be known by its place. */
static const char *hinted_type(const char *name) {
    static const char *const hints[][2] = {{"*e4m3*", "e4m3"},           {"*e5m2*", "e5m2"},
                                           {"*_s8[_*]*", "s8"},          {"*_[su][48][_*]*", "integer"},
                                           {"*i[0-9]*gemm*", "integer"}, {"*[cz]gemm*", "complex"},
                                           {"*dgemm*", "f64"},           {"*d[0-9]*gemm*", "f64"},
                                           {"*tf32*", "tf32"},           {"*bf16*", "bf16"},
                                           {"*sgemm*", "f32"},           {"*simt_s*", "f32"}};
    return first_match(hints, COUNT_OF(hints), name);
}

static size_t split(const char *name, name_part parts[MOST_PARTS + 1]) {
    size_t count = 0;
    while (count < MOST_PARTS) {
        size_t gap = strspn(name, "_*"), length = strcspn(name + gap, "_*");
        parts[count].after_star = memchr(name, '*', gap) || (!count && !gap);
        if (!length)
            break;
        /* CUTLASS 3's convolutions join the layout to the type. */
        TEXT_SET(parts[count].text, "%.*s", (int)length, name + gap);
        if (matches("?*n?(d)hwc", parts[count].text))
            *strrchr(parts[count].text, 'n') = '\0';
        /* CUTLASS 2 joins 3d to the pass. */
        if (matches("*@(fprop|dgrad|wgrad)3d", parts[count].text))
            *strrchr(parts[count].text, '3') = '\0';
        count++;
        name += gap + length;
    }
    return count;
}

static bool is_type(const name_part *part) {
    return matches("@(void|?(b|t|c|ctf)f@(4|6|8|16|32|64)|[su]@(2|4|8|16|32)|b1|e[0-9]m[0-9])", part->text);
}

static size_t count_types(const name_part *parts) {
    size_t count = 0;
    while (is_type(&parts[count]) && (!count || !parts[count].after_star))
        count++;
    return count;
}

static void read_version_3_types(const name_part *types, size_t count, cutlass_kernel *kernel) {
    TEXT_SET(kernel->a, "%s", types[0].text);
    TEXT_SET(kernel->b, "%s", count > 1 ? types[1].text : "");
    if (count > 2)
        TEXT_SET(kernel->accumulator, "%s", types[2].text);
    /* A pattern that stops after C leaves D open. */
    if (count > 4 || (count == 4 && types[4].text[0] && !types[4].after_star))
        TEXT_SET(kernel->d, "%s", types[count > 4 ? 4 : 3].text);
}

static const char *accumulator_of(char letter) {
    return letter == 's'   ? "f32"
           : letter == 'h' ? "f16"
           : letter == 'd' ? "f64"
           : letter == 'i' ? "s32"
                           : "complex";
}

/* The part that starts with the accumulator's letter, such as s16816gemm or the s of s*gemm; or NULL. */
static const name_part *find_instruction(const name_part *parts, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (matches("?(g)[shdicz]*([0-9x])?(f16|bf16|tf32)@(gemm|fprop|dgrad|wgrad)", parts[i].text) ||
            matches("[shdi][0-9][0-9][0-9]*([0-9x])", parts[i].text) ||
            (matches("[shdi]", parts[i].text) && parts[i + 1].after_star))
            return &parts[i];
    return NULL;
}

static void read_version_2_types(const name_part *parts, const name_part *instruction,
                                 const name_part *operands, cutlass_kernel *kernel) {
    if (instruction && instruction > parts && !instruction->after_star)
        TEXT_SET(kernel->d, "%s", is_type(instruction - 1) ? instruction[-1].text : kernel->accumulator);
    if (operands && is_type(operands)) {
        TEXT_SET(kernel->a, "%s", operands->text);
        TEXT_SET(kernel->b, "%s", count_types(operands) > 1 ? operands[1].text : "");
    } else if (kernel->rounded_to[0] || strcmp(kernel->accumulator, "f32") != 0 ||
               (operands && !operands->after_star && isdigit((unsigned char)operands->text[0]))) {
        TEXT_SET(kernel->a, "%s", kernel->accumulator);
    }
}

/* Returns the part after the operation and its algorithm, or NULL. */
static const name_part *read_operation(const name_part *parts, size_t count, cutlass_kernel *kernel) {
    static const char *const roundings[][2] = {{"*bf16*", "bf16"}, {"*f16*", "f16"}, {"*tf32*", "tf32"}};
    for (size_t i = 0; i < count; i++) {
        const char *text = parts[i].text, *rounding = first_match(roundings, COUNT_OF(roundings), text);
        if (!matches("*@(gemm|fprop|dgrad|wgrad)", text))
            continue;
        if (!strstr(text, "gemm"))
            TEXT_SET(kernel->pass, "%s", text + strlen(text) - strlen("fprop"));
        TEXT_SET(kernel->rounded_to, "%s", rounding ? rounding : "");
        while (matches("@(optimized|analytic|few|fixed|channels)", parts[i + 1].text))
            i++;
        return &parts[i + 1];
    }
    return NULL;
}

cutlass_kernel cutlass_kernel_named(const char *pattern) {
    char name[256];
    TEXT_SET(name, "%s", pattern);
    cutlass_kernel kernel = {.unsupported = unsupported_kind(name)};
    name_part parts[MOST_PARTS + 1] = {0};
    size_t count = split(name, parts);
    const name_part *operands = read_operation(parts, count, &kernel),
                    *instruction = find_instruction(parts, count);
    if (instruction)
        TEXT_SET(kernel.accumulator, "%s", accumulator_of(instruction->text[0]));
    const name_part *types = parts;
    while (types < parts + count && count_types(types) < 3)
        types++;
    bool is_version_3 = types < parts + count || strstr(name, "cutlass3x");
    if (types == parts + count && operands && !operands->after_star)
        types = operands;
    if (!is_version_3)
        read_version_2_types(parts, instruction, operands, &kernel);
    else if (is_type(types))
        read_version_3_types(types, count_types(types), &kernel);
    /* CUTLASS 3's tensor cores take f32 only as tf32. */
    if (is_version_3 && !kernel.rounded_to[0] && strstr(name, "_tensorop"))
        TEXT_SET(kernel.rounded_to, "tf32");
    if (!kernel.a[0] && hinted_type(name))
        TEXT_SET(kernel.a, "%s", hinted_type(name));
    for (size_t i = 0; i < count; i++) {
        if (matches("[nt][nt]?([nt])", parts[i].text)) {
            kernel.a_order[0] = parts[i].text[0];
            kernel.b_order[0] = parts[i].text[1];
            kernel.d_order[0] = parts[i].text[2];
        }
    }
    return kernel;
}
