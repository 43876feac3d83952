#include "python/details.h"

#include <inttypes.h>
#include <stdlib.h>

#include "case/case.h"
#include "number/format.h"
#include "ops/operation.h"
#include "ops/size_list.h"
#include "util/text.h"

enum { TENSOR_TEXT_SIZE = 640 };

/* As a list of bytes, since a path need not be text in any encoding. */
static char *bytes_of_path(const char *path) {
    char text[4 * PATH_MAX + 2] = "[";
    for (const char *each = path; *each; each++)
        TEXT_APPEND(text, "%s%d", each == path ? "" : ",", (unsigned char)*each);
    return text_format("%s]", text);
}

char *details_of_source(const load_request *request, const device *on) {
    char *file = bytes_of_path(request->path), *name = bytes_of_path(request->name);
    char *work_tree = bytes_of_path(request->work_tree), *exported = bytes_of_path(request->exported);
    char *text = text_format("{\"file\": %s, \"name\": %s, \"work_tree\": %s, \"exported\": %s, "
                             "\"device\": %d, \"stream\": %" PRIuPTR "}",
                             file, name, work_tree, exported, on->index, (uintptr_t)on->stream);
    free(file);
    free(name);
    free(work_tree);
    free(exported);
    return text;
}

char *details_of_case(const rl_problem *problem) {
    const operation *op = operation_of(problem);
    char keys[2 * CASE_PARAMS_SIZE] = "";
    for (const key_row *row = op->keys; row->name; row++) {
        double value = key_get(row, problem);
        TEXT_APPEND(keys, "%s\"%s\": ", keys[0] ? ", " : "", row->name);
        if (row->kind == KEY_LIST && value)
            TEXT_APPEND(keys, "\"%s\"", size_list_of((int64_t)value)->text);
        else if (row->kind == KEY_CHOICE || row->kind == KEY_LIST)
            TEXT_APPEND(keys, "\"%s\"", key_word_for(row->words, value));
        else if (row->kind == KEY_REAL)
            TEXT_APPEND(keys, "%.17e", value);
        else
            TEXT_APPEND(keys, "%" PRId64, (int64_t)value);
    }
    return text_format("{\"operation\": \"%s\", \"flops\": %.0f, \"keys\": {%s}}", op->name,
                       op->flops(problem), keys);
}

static void append_axes(char *text, size_t size, const char *name, const int64_t *values, int rank) {
    text_append(text, size, ", \"%s\": [", name);
    for (int axis = 0; axis < rank; axis++)
        text_append(text, size, "%s%" PRId64, axis ? ", " : "", values[axis]);
    text_append(text, size, "]");
}

char *details_of_tensors(const rl_named_tensor *const *tensors, int count) {
    static const char *const roles[] = {
        [RL_TENSOR_OPERAND] = "operand",       [RL_TENSOR_ADDEND] = "addend",
        [RL_TENSOR_RESULT] = "result",         [RL_TENSOR_SCALE] = "scale",
        [RL_TENSOR_ZERO_POINT] = "zero_point", [RL_TENSOR_OFFSETS] = "offsets"};
    char text[MOST_TENSORS * TENSOR_TEXT_SIZE] = "[";
    for (int i = 0; i < count; i++) {
        const rl_named_tensor *each = tensors[i];
        TEXT_APPEND(text,
                    "%s{\"name\": \"%s\", \"role\": \"%s\", \"format\": \"%s\", \"bits\": %d, "
                    "\"address\": %" PRIuPTR ", \"items\": %" PRId64 ", \"batch_stride\": %" PRId64
                    ", \"scattered\": %s",
                    i ? ", " : "", each->name, roles[each->role], format_name(each->type),
                    format_of(each->type).bits, (uintptr_t)each->memory.data, each->memory.item_count,
                    each->memory.batch_stride, each->memory.items ? "true" : "false");
        append_axes(text, sizeof text, "sizes", each->sizes, each->rank);
        append_axes(text, sizeof text, "strides", each->strides, each->rank);
        TEXT_APPEND(text, "}");
    }
    return text_format("%s]", text);
}

char *details_of_launch(const rl_call *call, int plugin, int choice) {
    char *problem = details_of_case(call->problem),
         *tensors = details_of_tensors(call->tensors, call->tensor_count);
    char *text =
        text_format("{\"plugin\": %d, \"choice\": %d, \"case\": %s, \"tensors\": %s, "
                    "\"packed\": %" PRIuPTR ", \"packed_bytes\": %zu}",
                    plugin, choice, problem, tensors, (uintptr_t)call->packed, call->candidate->packed_bytes);
    free(problem);
    free(tensors);
    return text;
}
