#include "import/torch_convolution.h"

#include <string.h>

#include "import/number_list.h"
#include "util/memory.h"

/* PyTorch runs channels last if the input or the filter is stored so. */
static bool is_channels_last(const torch_argument *tensor) {
    number_list sizes = numbers_in(tensor->sizes), strides = numbers_in(tensor->strides);
    return strides.count >= 4 && strides.at[1] == 1 &&
           (strides.at[strides.count - 1] > 1 || sizes.at[2] > 1 || sizes.at[3] > 1 || sizes.at[4] > 1);
}

/* What follows the tensors and the bias, in both directions. */
enum { STRIDE, PADDING, DILATION, TRANSPOSED, OUTPUT_PADDING, GROUPS, OUTPUT_MASK };

/* A list of one serves both axes. */
static double along(const torch_argument *list, int axis) {
    number_list values = numbers_in(list->value);
    return (double)values.at[values.count > 1 ? axis : 0];
}

/* `axis` counts from the outermost of `axes`. A transposed convolution is the dgrad of the one whose input is
 * its output. */
static void put_axis(case_draft *draft, int axis, int axes, double size, double taps,
                     const torch_argument *options) {
    static const char *const keys[][5] = {{"d", "t", "stride_d", "pad_d", "dilation_d"},
                                          {"h", "r", "stride_h", "pad_h", "dilation_h"},
                                          {"w", "s", "stride_w", "pad_w", "dilation_w"}};
    double stride = along(&options[STRIDE], axis), pad = along(&options[PADDING], axis);
    double dilation = along(&options[DILATION], axis);
    if (options[TRANSPOSED].value[0] == 'T')
        size =
            (size - 1) * stride - 2 * pad + dilation * (taps - 1) + along(&options[OUTPUT_PADDING], axis) + 1;
    const double values[] = {size, taps, stride, pad, dilation};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        draft_put_named(draft, keys[3 - axes + axis][i], values[i]);
}

/* `tensors` are the input and the filter, followed by the bias and the options. */
static bool read_convolution(call_counts *calls, const torch_argument *tensors, case_draft *draft) {
    const torch_argument *options = tensors + 3;
    number_list input = numbers_in(tensors[0].sizes), filter = numbers_in(tensors[1].sizes);
    rl_type type;
    if (input.count < 3 || input.count > 5 || filter.count != input.count) {
        calls_leave_out(calls, "convolutions that are not of one to three dimensions");
        return false;
    }
    if (!options[STRIDE].value[0] || !options[GROUPS].value[0]) {
        calls_leave_out(calls, "convolutions whose stride and padding this PyTorch does not record");
        return false;
    }
    if (!torch_read_type(calls, &tensors[0], &type))
        return false;
    torch_note_precision(calls, type);
    bool is_transposed = options[TRANSPOSED].value[0] == 'T';
    double groups = along(&options[GROUPS], 0);
    draft_start_op(draft, RL_OP_CONV);
    draft_put_named(draft, "type", type);
    draft_put_named(draft, "n", (double)input.at[0]);
    draft_put_named(draft, "c", is_transposed ? (double)filter.at[1] * groups : (double)input.at[1]);
    draft_put_named(draft, "k", (double)filter.at[0]);
    draft_put_named(draft, "groups", groups);
    draft_put_named(draft, "layout",
                    is_channels_last(&tensors[0]) || is_channels_last(&tensors[1]) ? RL_NHWC : RL_NCHW);
    draft_put_named(draft, "h", 1);
    draft_put_named(draft, "r", 1);
    for (int axis = 0; axis < input.count - 2; axis++)
        put_axis(draft, axis, input.count - 2, (double)input.at[2 + axis], (double)filter.at[2 + axis],
                 options);
    if (!tensors[0].strides[0])
        calls_assume(calls, "NCHW, as the trace has no strides");
    return true;
}

static void add_pass(call_counts *calls, case_draft *draft, rl_pass pass) {
    draft_put_named(draft, "pass", pass);
    calls_add(calls, draft);
}

void add_torch_convolution(call_counts *calls, const torch_argument *arguments) {
    case_draft draft;
    if (!read_convolution(calls, arguments, &draft))
        return;
    if (numbers_in(arguments[2].sizes).count) {
        draft_put_named(&draft, "beta", 1);
        draft_put_named(&draft, "bias", RL_BIAS_VECTOR);
    }
    add_pass(calls, &draft, arguments[3 + TRANSPOSED].value[0] == 'T' ? RL_DGRAD : RL_FPROP);
}

/* The output's gradient comes first. The mask asks for the gradients of the input, the filter and the bias.
 */
void add_torch_convolution_backward(call_counts *calls, const torch_argument *arguments) {
    case_draft draft;
    if (!read_convolution(calls, arguments + 1, &draft))
        return;
    const torch_argument *options = arguments + 4;
    const char *first = strpbrk(options[OUTPUT_MASK].value, "TF");
    const char *second = first ? strpbrk(first + 1, "TF") : NULL;
    if (!second)
        calls_assume(calls, "both gradients, as the trace does not say which were wanted");
    if (!second || *first == 'T')
        add_pass(calls, &draft, options[TRANSPOSED].value[0] == 'T' ? RL_FPROP : RL_DGRAD);
    if (!second || *second == 'T')
        add_pass(calls, &draft, RL_WGRAD);
}
