#include "import/conv_call.h"

#include <math.h>

#include "number/format.h"
#include "util/memory.h"
#include "util/text.h"

/* The nearest to the padding before that gives the call's number of outputs. */
static double padding_at_end(const conv_axis *axis) {
    double span = ((double)axis->taps - 1) * (double)axis->dilation + 1, pad = (double)axis->pad;
    double least = ((double)axis->outputs - 1) * (double)axis->stride + span - (double)axis->input - pad;
    return axis->outputs && axis->stride > 0 ? fmin(fmax(pad, least), least + (double)axis->stride - 1) : pad;
}

static void put_axis(case_draft *draft, const conv_axis *axis, char size, char taps) {
    char key[16];
    const struct {
        const char *prefix;
        char letter;
        const char *suffix;
        double value;
    } keys[] = {{"", size, "", (double)axis->input},         {"", taps, "", (double)axis->taps},
                {"pad_", size, "", (double)axis->pad},       {"pad_", size, "_end", padding_at_end(axis)},
                {"stride_", size, "", (double)axis->stride}, {"dilation_", size, "", (double)axis->dilation}};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        TEXT_SET(key, "%s%c%s", keys[i].prefix, keys[i].letter, keys[i].suffix);
        draft_put_named(draft, key, keys[i].value);
    }
}

void add_conv_call(call_counts *calls, const conv_call *call) {
    if (fmin(padding_at_end(&call->depth),
             fmin(padding_at_end(&call->height), padding_at_end(&call->width))) < 0) {
        calls_leave_out(calls, "convolutions that compute only a part of their output");
        return;
    }
    if (format_of(call->type).bits < 16) {
        calls_leave_out(calls, "convolutions of type %s", format_name(call->type));
        return;
    }
    if (call->type == RL_F32 && call->f32_mul == RL_BF16) {
        calls_leave_out(calls, "f32 operands that are rounded to bf16");
        return;
    }
    case_draft draft;
    draft_start_op(&draft, RL_OP_CONV);
    draft_put_named(&draft, "pass", call->pass);
    draft_put_named(&draft, "n", (double)call->n);
    draft_put_named(&draft, "c", (double)call->c);
    draft_put_named(&draft, "k", (double)call->k);
    draft_put_named(&draft, "groups", (double)call->groups);
    if (call->depth.input)
        put_axis(&draft, &call->depth, 'd', 't');
    put_axis(&draft, &call->height, 'h', 'r');
    put_axis(&draft, &call->width, 'w', 's');
    draft_put_named(&draft, "layout", call->channels_last ? RL_NHWC : RL_NCHW);
    draft_put_named(&draft, "type", call->type);
    draft_put_named(&draft, "filter_type", call->filter_type);
    draft_put_named(&draft, "out", call->out);
    draft_put_named(&draft, "acc", call->acc);
    draft_put_named(&draft, "mul", call->type == RL_F32 ? call->f32_mul : call->type);
    draft_put_named(&draft, "alpha", call->epilogue.alpha);
    draft_put_named(&draft, "beta", call->epilogue.beta);
    draft_put_named(&draft, "bias", call->epilogue.bias);
    draft_put_named(&draft, "act", call->epilogue.act);
    draft_put_named(&draft, "split_k", (double)call->split.count);
    draft_put_named(&draft, "split_mode", call->split.mode);
    calls_add(calls, &draft);
}
