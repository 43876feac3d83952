#include "code/call_library.h"

#include <ctype.h>

#include "case/case.h"
#include "code/operands.h"
#include "util/memory.h"

extern const char library_call_c_in[];

static void set_string(variables *all, const char *name, const char *text) {
    variable_set(all, name, "\"");
    for (; *text; text++) {
        const unsigned char each = (unsigned char)*text;
        variable_append(all, name, isalnum(each) || strchr(" _=+-./", each) ? "%c" : "\\%03o", each);
    }
    variable_append(all, name, "\"");
}

static void add_operands(variables *all, const rl_problem *problem) {
    const rl_call call = {.problem = problem};
    product parts[MOST_PRODUCTS];
    if (problem->op == RL_OP_CONV) {
        operands_of_conv(all, problem, false);
    } else if (problem->op == RL_OP_B2B) {
        products_of_b2b(&call, &(arena){0}, parts);
        operands_of_b2b(all, parts, (bool[]){false, false});
    } else {
        parts[0] = product_of_gemm(&call);
        if (problem->op == RL_OP_GROUPED)
            operands_add_offsets(all, &problem->grouped);
        operands_of_product(all, parts, false);
    }
}

static void set_buffers(variables *all, rl_op op) {
    static const struct {
        const char *member, *tensor, *in_b2b;
    } buffers[] = {
        {"a", "A", "A"},         {"b", "B", "B0"}, {"c", "C", "C0"},           {"b1", "", "B"},
        {"c1", "", "C"},         {"d", "D", "D"},  {"a_scale", "A_scale", ""}, {"b_scale", "B_scale", ""},
        {"b_zero", "B_zero", ""}};
    for (size_t i = 0; i < COUNT_OF(buffers); i++) {
        const char *tensor = op == RL_OP_B2B ? buffers[i].in_b2b : buffers[i].tensor;
        const char *items = operands_items(all, tensor);
        if (*items)
            variable_append(all, "BUFFERS", "        .%s = {%s.data, %s},\n", buffers[i].member, tensor,
                            items);
    }
    variable_flag(all, "DEVICE_OFFSETS", op == RL_OP_GROUPED);
    if (op == RL_OP_GROUPED)
        variable_append(all, "BUFFERS", "        .offsets = {offsets_on_device(), NULL},\n");
}

void call_library(variables *all, const winner *of) {
    char key[CASE_KEY_SIZE];
    case_key(of->problem, key);
    add_operands(all, of->problem);
    set_buffers(all, of->problem->op);
    set_string(all, "CASE_STRING", key);
    set_string(all, "FAMILY_STRING", of->kernel);
    set_string(all, "CONFIG_STRING", of->label);
    variable_set(all, "HEADER", "<ridgeline/ridgeline.h>");
    variable_set(all, "LIBRARIES", "$(pkg-config --cflags --libs ridgeline)");
    variable_render(all, "CALL", library_call_c_in);
}
