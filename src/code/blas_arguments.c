#include "code/blas_arguments.h"

#include "baselines/table.h"
#include "code/operands.h"
#include "number/codec.h"
#include "util/memory.h"
#include "util/text.h"

static const struct {
    int key;
    const char *name;
} cuda_type_names[] = {{RL_F16, "CUDA_R_16F"},  {RL_BF16, "CUDA_R_16BF"},    {RL_F32, "CUDA_R_32F"},
                       {RL_FAST, "CUDA_R_32F"}, {RL_E4M3, "CUDA_R_8F_E4M3"}, {RL_E5M2, "CUDA_R_8F_E5M2"},
                       {RL_I8, "CUDA_R_8I"},    {RL_I32, "CUDA_R_32I"}},
  compute_names[] = {{RL_F16, "16F"}, {RL_F32, "32F"}, {RL_FAST, "32F"}, {RL_I32, "32I"}},
  fp32_compute_names[] = {
      {RL_F16, "32F_FAST_16F"}, {RL_BF16, "32F_FAST_16BF"}, {RL_F32, "32F"}, {RL_TF32, "32F_FAST_TF32"}};

typedef enum { WHOLE, OWN_ITEM, BAND_OF_ROWS, BAND_OF_COLUMNS } part;

static void set_member(variables *all, const char *role, const char *member, const char *text) {
    char name[32];
    TEXT_SET(name, "%s_%s", role, member);
    variable_set(all, name, "%s", text);
}

static void set_size(variables *all, const char *role, const char *member, const char *prefix,
                     int64_t value) {
    char text[64];
    TEXT_SET(text, "%s%lld", prefix, (long long)value);
    set_member(all, role, member, text);
}

/* A band starts at `first` of the stored rows or columns, which are the other way round if `transposed`. */
static void set_matrix(variables *all, const char *role, const char *tensor, const matrix *of,
                       bool transposed, part taken) {
    char address[96];
    set_member(all, role, "TYPE", ROW_OF(cuda_type_names, of->type).name);
    set_member(all, role, "OPERATION", transposed ? "CUBLAS_OP_T" : "CUBLAS_OP_N");
    set_size(all, role, "ROWS", "", of->rows);
    set_size(all, role, "COLUMNS", "", of->columns);
    set_size(all, role, "LD", "", of->ld > 0 ? of->ld : 1);
    set_size(all, role, "STRIDE", "", of->batch_stride);
    if (taken >= BAND_OF_ROWS) {
        set_member(all, role, taken == BAND_OF_ROWS ? "ROWS" : "COLUMNS", "size");
        set_size(all, role, "STRIDE", "size * ", taken == BAND_OF_ROWS ? of->ld : 1);
        TEXT_SET(address, "address(&%s, AT(0, %sfirst))", tensor,
                 (taken == BAND_OF_ROWS) == transposed ? "0, " : "");
    } else if (taken == OWN_ITEM) {
        TEXT_SET(address, "address(&%s, AT(group))", tensor);
    } else if (of->scattered) {
        TEXT_SET(address, "pointers_to(&%s, %lld)", tensor, (long long)of->batch);
    } else {
        TEXT_SET(address, "%s.data", tensor);
    }
    set_member(all, role, "ADDRESS", address);
}

static void set_scalar(variables *all, const char *name, rl_type acc, float value) {
    if (acc == RL_F16)
        variable_set(all, name, "0x%04x /* %g */", (unsigned)encode(RL_F16, value), (double)value);
    else if (acc == RL_I32)
        variable_set(all, name, "%d", (int)value);
    else
        variable_set(all, name, "%s", float_literal(value));
}

void blas_set_arguments(variables *all, const product *core, tensor_names names) {
    const bool cuts_m = product_is_ragged(core, RL_RAGGED_M), cuts_k = product_is_ragged(core, RL_RAGGED_K);
    const bool ta = core->a_transposed, tb = core->b_transposed, adds_vector = product_adds_vector(core);
    const bool reads_c = core->epilogue.beta != 0 && !adds_vector;
    const part of_d = cuts_m ? BAND_OF_ROWS : cuts_k ? OWN_ITEM : WHOLE;
    matrix c = reads_c ? core->c : core->d;
    c.type = c.type == RL_E4M3 ? RL_BF16 : c.type;
    set_matrix(all, "A", names.a, &core->a, ta,
               core->groups == 0 ? WHOLE
               : cuts_m != ta    ? BAND_OF_ROWS
                                 : BAND_OF_COLUMNS);
    set_matrix(all, "B", names.b, &core->b, tb,
               cuts_m    ? OWN_ITEM
               : !cuts_k ? WHOLE
               : tb      ? BAND_OF_COLUMNS
                         : BAND_OF_ROWS);
    set_matrix(all, "C", reads_c ? names.c : names.d, &c, false, of_d);
    set_matrix(all, "D", names.d, &core->d, false, of_d);
    if (c.type != core->d.type)
        variable_set(all, "C_ADDRESS", "NULL");
    const struct {
        const char *name, *if_grouped;
        int64_t value;
    } sizes[] = {{"M", cuts_m ? "size" : NULL, core->m},
                 {"N", NULL, core->n},
                 {"K", cuts_k ? "size" : NULL, core->k},
                 {"BATCH", core->groups > 0 ? "count" : NULL, core->d.batch}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        variable_set(all, sizes[i].name, "%lld", (long long)sizes[i].value);
        if (sizes[i].if_grouped)
            variable_set(all, sizes[i].name, "%s", sizes[i].if_grouped);
    }
    variable_flag(all, "RUNS", core->groups > 0);
    variable_set(all, "COMPUTE_TYPE", "CUBLAS_COMPUTE_%s",
                 core->type == RL_F32 ? ROW_OF(fp32_compute_names, core->mul).name
                                      : ROW_OF(compute_names, core->acc).name);
    variable_set(all, "SCALAR_TYPE", "%s", ROW_OF(cuda_type_names, core->acc).name);
    set_scalar(all, "ALPHA_SCALAR", core->acc, core->epilogue.alpha);
    set_scalar(all, "BETA_SCALAR", core->acc, adds_vector ? 0 : core->epilogue.beta);
}

void blas_note_passes(variables *all, const sequence *steps) {
    sequence timed = *steps;
    char passes[256] = "";
    timed.b = timed.packs_b ? AS_IT_IS : timed.b;
    timed.b_scale = AS_IT_IS;
    sequence_describe(&timed, passes, sizeof passes);
    variable_append(all, "LEFT_OUT", "%s", passes);
}
