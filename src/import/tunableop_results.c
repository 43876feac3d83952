/* GemmTunableOp_Half_TN,tn_M_N_K[_B_BATCH][_ld_LDA_LDB_LDC],...: a column-major BLAS call. */
#include "import/tunableop_results.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "import/gemm_call.h"
#include "util/text.h"

static const char marker[] = "TunableOp_";

/* Moves past `prefix` and a number, if both come next. */
static bool take_number(const char **at, const char *prefix, int64_t *number) {
    if (!text_starts_with(*at, prefix) || !isdigit((unsigned char)(*at)[strlen(prefix)]))
        return false;
    char *end = NULL;
    *number = strtoll(*at + strlen(prefix), &end, 10);
    *at = end;
    return true;
}

static bool read_signature(call_counts *calls, const char *at, bool is_batched, gemm_call *call) {
    if (strspn(at, "ntNT") != 2)
        return false;
    call->a.column_major = tolower((unsigned char)at[0]) == 'n';
    call->b.column_major = tolower((unsigned char)at[1]) == 'n';
    call->d.column_major = true;
    at += 2;
    if (!take_number(&at, "_", &call->m) || !take_number(&at, "_", &call->n) ||
        !take_number(&at, "_", &call->k) || take_number(&at, "_B_", &call->batch) != is_batched)
        return false;
    if (!take_number(&at, "_ld_", &call->a.ld))
        calls_assume(calls, "dense matrices, as this PyTorch does not record leading dimensions");
    else if (!take_number(&at, "_", &call->b.ld) || !take_number(&at, "_", &call->d.ld))
        return false;
    if (call->scale) {
        call->scale = text_starts_with(at, "_rw_1") ? RL_SCALE_ROW : RL_SCALE_TENSOR;
        if (strstr(at, "_bias_") && !strstr(at, "_bias_None"))
            call->epilogue = (rl_epilogue){.alpha = 1, .beta = 1, .bias = RL_BIAS_VECTOR};
        return true;
    }
    return *at != '_' && !isalnum((unsigned char)*at);
}

/* Reads a type's name, which has an underscore of its own if it is an fp8, and moves past the next one. */
static bool take_type(call_counts *calls, const char **at, rl_type *type) {
    static const type_name types[] = {{"Half", RL_F16},
                                      {"BFloat16", RL_BF16},
                                      {"float", RL_F32},
                                      {"tf32", RL_F32},
                                      {"Float8_e4m3fn", RL_E4M3},
                                      {"Float8_e5m2", RL_E5M2},
                                      {0}};
    size_t length = text_starts_with(*at, "Float8_") ? strlen("Float8_") : 0;
    length += strcspn(*at + length, "_");
    char name[32];
    TEXT_SET(name, "%.*s", (int)length, *at);
    *at += length + ((*at)[length] == '_');
    return read_tensor_type(calls, types, name, type);
}

/* `name` is the operator's, and `rest` what follows the marker. */
static void read_entry(call_counts *calls, const char *name, const char *rest) {
    bool has_bias = strcmp(name, "GemmAndBias") == 0, is_batched = strcmp(name, "GemmStridedBatched") == 0;
    bool is_scaled = strcmp(name, "ScaledGemm") == 0;
    if (!has_bias && !is_batched && !is_scaled && strcmp(name, "Gemm") != 0) {
        calls_leave_out(calls, "%sTunableOp", name);
        return;
    }
    gemm_call call = {GEMM_CALL_DEFAULTS, .scale = is_scaled ? RL_SCALE_TENSOR : RL_SCALE_NONE};
    call.f32_mul = text_starts_with(rest, "tf32") ? RL_TF32 : RL_F32;
    if (!take_type(calls, &rest, &call.a.type))
        return;
    call.b.type = call.d.type = call.a.type;
    if (is_scaled && (!take_type(calls, &rest, &call.b.type) || !take_type(calls, &rest, &call.d.type)))
        return;
    static const char gaps[] = ",;|\t \"(";
    rest += strcspn(rest, gaps);
    if (!read_signature(calls, rest + strspn(rest, gaps), is_batched, &call)) {
        calls_leave_out(calls, "entries whose sizes cannot be read");
        return;
    }

    if (has_bias)
        call.epilogue = (rl_epilogue){.alpha = 1, .beta = 1, .bias = RL_BIAS_VECTOR};
    if (call.batch > 1)
        calls_assume(calls, "batch items lie one after another; the file has no batch strides");
    calls_assume(calls, "count=1 and no alpha, beta or activation, which the file does not record");
    add_gemm_call(calls, call);
}

static bool recognises(const char *line) {
    const char *found = strstr(line, marker);
    return found && found > line && isalpha((unsigned char)found[-1]);
}

static bool read_entries(text_source *source, char *line, call_counts *calls, failure *why) {
    (void)why;
    calls_start_listing(calls);
    for (; line; line = import_line(source, &tunableop_results_format, calls)) {
        if (!recognises(line)) {
            if (strstr(line, "_ld_"))
                calls_leave_out(calls, "sizes without an operator's name");
            continue;
        }
        char *end = strstr(line, marker), *name = end;
        while (name > line && isalpha((unsigned char)name[-1]))
            name--;
        *end = '\0';
        read_entry(calls, name, end + strlen(marker));
    }
    return true;
}

const line_format tunableop_results_format = {"PyTorch TunableOp results", recognises, read_entries};
