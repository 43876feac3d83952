#include "check/dump/files.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "case/case.h"
#include "check/dump/npy.h"
#include "plugin/label.h"
#include "util/files.h"
#include "util/hash.h"
#include "util/memory.h"
#include "util/text.h"

/* As stored, without padding. A batch of one has no dimension. */
static npy_shape file_shape(const tensor_shape *tensor) {
    npy_shape shape = {0};
    if (tensor->items > 1 && !tensor->shared)
        shape.sizes[shape.count++] = tensor->items;
    for (int i = 0; i < tensor->rank; i++)
        shape.sizes[shape.count++] = tensor->sizes[tensor->order[i]];
    return shape;
}

static npy_shape without_ones(const npy_shape *shape) {
    npy_shape kept = {0};
    for (int i = 0; i < shape->count; i++)
        if (shape->sizes[i] != 1)
            kept.sizes[kept.count++] = shape->sizes[i];
    return kept;
}

static bool check_shape(const char *path, const npy_shape *found, const npy_shape *needed, failure *why) {
    npy_shape one = without_ones(found), other = without_ones(needed);
    if (one.count == other.count && memcmp(one.sizes, other.sizes, sizeof one.sizes) == 0)
        return true;
    char has[192], needs[192];
    npy_shape_text(found, has, sizeof has);
    npy_shape_text(needed, needs, sizeof needs);
    return refuse(why, EXIT_USAGE, "%s has shape %s, but this case's layout stores it as %s", path, has,
                  needs);
}

/* Rounding would hide a file of real weights, or of signed codes. */
static bool check_integers(const char *path, const npy_array *array, rl_type type, failure *why) {
    for (int64_t i = 0; i < array->elements && is_integer_type(type); i++)
        if (round_to(type, array->values[i]) != array->values[i])
            return refuse(why, EXIT_USAGE, "%s holds %.10g, but %s takes whole numbers from %.0f to %.0f",
                          path, array->values[i], format_name(type), format_lowest(format_of(type)),
                          largest_of(type));
    return true;
}

static bool check_offsets(const char *path, const npy_array *array, const rl_grouped *grouped, failure *why) {
    bool valid = array->values[0] == 0 && array->values[grouped->groups] == (double)ragged_total(grouped);
    for (int64_t i = 0; i < grouped->groups; i++)
        valid &= array->values[i] <= array->values[i + 1];
    return valid ||
           refuse(why, EXIT_USAGE, "%s must start at 0, never fall, and end at the ragged size, %" PRId64,
                  path, ragged_total(grouped));
}

static bool upload(engine *on, const npy_array *array, rl_type type, buffer *into, failure *why) {
    size_t count = (size_t)array->elements;
    if (!buffer_reserve(on, into, (count + 1) * sizeof(float), why))
        return false;
    float *rounded = allocate_zeroed(count + 1, sizeof(float));
    for (size_t i = 0; i < count; i++)
        rounded[i] = type == RL_I32 ? float_of_bits((uint32_t)(int32_t)array->values[i])
                                    : (float)round_to(type, array->values[i]);
    on->device->copy(into->memory, rounded, count * sizeof(float));
    free(rounded);
    return true;
}

bool read_inputs(engine *on, const char *folder, const workload *work, input_set *inputs,
                 buffer held[MOST_TENSORS], failure *why) {
    for (int index = 0; index < work->count; index++) {
        if (inputs->tensors[index].kind == DRAW_NOTHING)
            continue;
        const tensor_shape *tensor = &work->tensors[index].shape;
        npy_shape needed = file_shape(tensor);
        char *path = text_format("%s/%s.npy", folder, tensor->name);
        npy_array array;
        bool loaded = npy_read(path, &array, why) && check_shape(path, &array.shape, &needed, why) &&
                      check_integers(path, &array, tensor->type, why) &&
                      (tensor->role != RL_TENSOR_OFFSETS ||
                       check_offsets(path, &array, &inputs->problem.grouped, why)) &&
                      upload(on, &array, tensor->type, &held[index], why);
        free(array.values);
        free(path);
        if (!loaded)
            return false;
        inputs->given[index] = held[index].memory;
    }
    return true;
}

enum { PIECE = 1 << 20 };

static bool write_elements(engine *on, const stored_tensor *tensor, FILE *file, failure *why) {
    rl_type saved_as = format_row_of(tensor->stored.type)->saved_as;
    buffer piece = {0};
    float *values = allocate_zeroed(PIECE, sizeof(float));
    bool read = buffer_reserve(on, &piece, PIECE * sizeof(float), why);
    for (int64_t first = 0; read && first < stored_elements(tensor); first += PIECE) {
        int64_t count = smaller(PIECE, stored_elements(tensor) - first);
        engine_each(on, JOB_transfer, &(transfer_job){TRANSFER_TO_DENSE, *tensor, first, piece.memory}, count,
                    NO_TALLY);
        read = engine_read(on, values, piece.memory, (size_t)count * sizeof(float), why);
        for (int64_t i = 0; i < count; i++)
            fwrite_unlocked(
                &(uint32_t){saved_as == RL_I32 ? bits_of_float(values[i]) : encode(saved_as, values[i])},
                (size_t)bytes_of(saved_as, 1), 1, file);
    }
    free(values);
    buffer_release(on, &piece);
    return read;
}

static bool dump_tensor(const trial *done, const placed_tensor *placed, const char *folder, const char *name,
                        failure *why) {
    npy_shape shape = file_shape(&placed->shape);
    stored_tensor tensor = stored_tensor_of(placed);
    char *path = text_format("%s/%s.npy", folder, name);
    FILE *file = npy_create(path, format_row_of(placed->shape.type)->npy_name, &shape, why);
    bool written = file && write_elements(&done->space->engine, &tensor, file, why);
    written = file && npy_finish(file, path, why) && written;
    free(path);
    return written;
}

typedef struct {
    const device *device;
    placed_product product;
    stored_tensor result;
    double *values; /* in the order of the result's elements */
} reference_copy;

static void copy_box(void *context, const region *box, const cell *cells) {
    reference_copy *copy = context;
    const stored_tensor *result = &copy->result;
    int64_t item_size =
        result->items > 1 ? result->rows * result->row_stride : copy->product.d.access.group_stride;
    cell *piece = allocate_zeroed(PIECE, sizeof(cell));
    for (int64_t i = 0; i < region_cells(box); i++) {
        if (i % PIECE == 0)
            copy->device->copy(piece, cells + i,
                               (size_t)smaller(PIECE, region_cells(box) - i) * sizeof(cell));
        position at = position_in(box, i);
        int64_t offset = at.item * item_size + output_offset(&copy->product, &copy->product.d, at);
        copy->values[offset / result->row_stride * result->columns + offset % result->row_stride] =
            activate(copy->product.epilogue.act, piece[i % PIECE].expected.value);
    }
    free(piece);
}

static bool dump_reference(const trial *done, const char *folder, failure *why) {
    const workload *work = done->subject->work;
    reference_copy copy = {work->device, place_product(last_product(&done->against->inputs), work),
                           stored_tensor_of(work->result),
                           allocate_zeroed((size_t)done->outputs, sizeof(double))};
    npy_shape shape = file_shape(&work->result->shape);
    char *path = text_format("%s/reference.npy", folder);
    bool computed = reference_visit(done->space, done->against, work, copy_box, &copy, why) &&
                    engine_wait(&done->space->engine, why);
    FILE *file = computed ? npy_create(path, "<f8", &shape, why) : NULL;
    if (file)
        fwrite(copy.values, sizeof(double), (size_t)done->outputs, file);
    bool written = file && npy_finish(file, path, why);
    free(path);
    free(copy.values);
    return written;
}

static void make_file_name(char *name) {
    for (; *name; name++)
        if (!isalnum((unsigned char)*name) && !strchr(".=-", *name))
            *name = '_';
}

static bool holds_arrays(const char *folder) {
    DIR *listing = opendir(folder);
    bool found = false;
    for (const struct dirent *each; listing && !found && (each = readdir(listing));)
        found = fnmatch("*.npy", each->d_name, 0) == 0;
    if (listing)
        closedir(listing);
    return found;
}

/* A folder belongs to the case named in its case.txt. */
static bool claim(const char *folder, const char *key, bool *ours, failure *why) {
    if (!make_directories(folder, why)) {
        why->status = EXIT_USAGE;
        return false;
    }
    char *path = text_format("%s/case.txt", folder), owner[CASE_KEY_SIZE + 1] = "";
    if (access(path, F_OK) != 0 && holds_arrays(folder)) {
        free(path);
        return refuse(why, EXIT_USAGE, "--dump could overwrite the .npy files in %s; name another folder",
                      folder);
    }
    FILE *file = fopen(path, "a+e");
    if (file && fgets(owner, sizeof owner, file))
        owner[strcspn(owner, "\n")] = '\0';
    else if (file)
        fprintf(file, "%s\n", key);
    *ours = !*owner || strcmp(owner, key) == 0;
    bool written = file && fclose(file) == 0;
    if (!written)
        failure_set(why, EXIT_USAGE, "cannot write %s: %s", path, strerror(errno));
    free(path);
    return written;
}

/* The first case takes the folder itself, so that --inputs reads it back; others get one inside it. */
static bool choose_folder(const trial *done, const char *root, const char *pass, char folder[PATH_MAX],
                          failure *why) {
    char key[CASE_KEY_SIZE], name[200];
    bool ours;
    case_key(&done->against->inputs.problem, key);
    text_set(folder, PATH_MAX, "%s%s%s", root, pass ? "/" : "", pass ? pass : "");
    if (!claim(folder, key, &ours, why))
        return false;
    if (ours)
        return true;
    TEXT_SET(name, "%s", key);
    make_file_name(name);
    text_append(folder, PATH_MAX, "/%s", name);
    if (strlen(key) >= sizeof name)
        text_append(folder, PATH_MAX, "_%08x", (unsigned)hash_bytes(HASH_START, key, strlen(key)));
    return claim(folder, key, &ours, why);
}

bool dump_trial(const trial *done, const char *root, const char *pass, failure *why) {
    const launcher *subject = done->subject;
    char folder[PATH_MAX], label[CANDIDATE_LABEL_SIZE], name[200];
    if (!choose_folder(done, root, pass, folder, why))
        return false;
    candidate_label(&subject->candidate, label);
    TEXT_SET(name, "result.%s.%s", subject->plugin->kernel.name, label);
    make_file_name(name);
    for (int index = 0; index < subject->work->count; index++)
        if (done->against->inputs.tensors[index].kind != DRAW_NOTHING &&
            !dump_tensor(done, &subject->work->tensors[index], folder,
                         subject->work->tensors[index].shape.name, why))
            return false;
    return dump_tensor(done, subject->work->result, folder, name, why) && dump_reference(done, folder, why);
}
