/* One step of each job. The host loops over them and the device gives each to a thread. */
#ifndef RIDGELINE_CHECK_REFERENCE_STEPS_H
#define RIDGELINE_CHECK_REFERENCE_STEPS_H

#include "check/reference/jobs.h"

/* The device's threads share a survey. Reading first spares most of the atomics. */
#ifdef __CUDA_ARCH__
#define SHARED_WORD(address) ((unsigned long long *)(address))
#define SHARED_MAX(address, value) (void)(*(address) < (value) && atomicMax(SHARED_WORD(address), value))
#define SHARED_OR(address, bits) (void)((~*(address) & (bits)) && atomicOr(SHARED_WORD(address), bits))
#define COUNT_BITS(bits) __popcll(bits)
#define SHARED_COUNT(address) atomicAdd(SHARED_WORD(address), 1)
#else
#define SHARED_MAX(address, value) raise_peak(address, value)
#define SHARED_OR(address, bits) (*(address) |= (bits))
#define COUNT_BITS(bits) __builtin_popcountll(bits)
#define SHARED_COUNT(address) (++*(address))
#endif

PORTABLE void raise_peak(uint64_t *peak, uint64_t value) {
    *peak = value > *peak ? value : *peak;
}

typedef struct {
    char *item;
    int64_t offset;
} element;

PORTABLE element element_at(const stored_tensor *tensor, int64_t index) {
    int64_t line = index / tensor->columns, item = line < tensor->rows ? 0 : line / tensor->rows;
    element found = {item_start(&tensor->stored, item),
                     (line - item * tensor->rows) * tensor->row_stride + index - line * tensor->columns};
    return found;
}

PORTABLE float draw(const distribution *from, uint64_t bits) {
    if (from->kind == DRAW_CONSTANT)
        return 1;
    float fraction = (float)(uint32_t)bits * 0x1p-32f;
    if (from->kind == DRAW_CODE)
        return (float)((uint32_t)(bits >> 32 & 0xffff) * (uint32_t)(from->limit + 1) >> 16);
    if (from->kind == DRAW_NEAR_ONE)
        return (float)((1 << 22) + 3 * (bits & 0x7fffff)) * 0x1p-24f;
    if (from->kind == DRAW_HALF_OR_ONE)
        return bits >> 63 ? 0.5f : 1;
    if (from->kind == DRAW_RANGE_ENDS)
        return (float)(fraction < from->density ? format_lowest(format_of(from->precision))
                                                : largest_of(from->precision));
    float sign = bits >> 63 ? -1.0f : 1.0f;
    if (from->kind == DRAW_UNIFORM)
        return sign * fraction;
    if (fraction > from->density)
        return 0;
    return sign * (float)(1 + ((uint32_t)(bits >> 32 & 0xffff) * (uint32_t)from->limit >> 16));
}

PORTABLE void generate_step(const generate_job *job, int64_t index, tally *found) {
    rl_type type = job->tensor.stored.type;
    uint64_t bits = random_at(job->seed, (uint64_t)index);
    double value = job->values.scale * draw(&job->values, bits);
    if (fabs(value) < job->least)
        value = copysign(job->least, value);
    if (job->values.has_zeros && bits >> 62 & 1)
        value = 0;
    if (job->rounds_twice)
        value = round_to(job->values.precision, value);
    element at = element_at(&job->tensor, index);
    store_value(type, at.item, at.offset, (float)round_to(type, value));
    (void)found;
}

PORTABLE void note_error(tally *found, double error) {
    error = isnan(error) ? INFINITY : fabs(error);
    found->totals[TOTAL_ERROR] += error;
    found->totals[TOTAL_ERROR_SQUARED] += error * error;
    raise_peak(&found->peaks[PEAK_ERROR], bits_of_double(error));
}

PORTABLE void transfer_step(const transfer_job *job, int64_t index, tally *found) {
    rl_type type = job->tensor.stored.type;
    element at = element_at(&job->tensor, job->first + index);
    int width = format_of(type).bits;
    uint32_t bits = load_bits(width, at.item, at.offset);
    if (job->kind == TRANSFER_TO_DENSE) {
        job->dense[index] = type == RL_I32 ? float_of_bits(bits) : decode(type, bits);
    } else if (job->kind == TRANSFER_POISON) {
        store_bits(width, at.item, at.offset, all_ones(width));
    } else {
        uint32_t other = type == RL_I32 ? bits_of_float(job->dense[index]) : encode(type, job->dense[index]);
        if (job->kind == TRANSFER_FROM_DENSE)
            store_bits(width, at.item, at.offset, other);
        else if (decode_exactly(type, bits) != decode_exactly(type, other))
            note_error(found, decode_exactly(type, bits) - decode_exactly(type, other));
    }
}

PORTABLE bool is_negated(const sign_flips *flips, axis_kind axis, int64_t item, int64_t index) {
    if (!flips->masks[axis])
        return false;
    uint64_t bits = flips->masks[axis] & random_at((uint64_t)(flips->by_item ? item : 0) << 2 | axis,
                                                   (uint64_t)index >> flips->run_bits[axis]);
    return COUNT_BITS(bits) & 1;
}

/* Adjacent floating-point numbers that fill whole words are negated a word at a time. False for others. */
PORTABLE bool negate_words(rl_type type, char *item, int64_t offset, int64_t count) {
    number_format format = format_of(type);
    char *start = item + bytes_of(type, offset);
    int64_t bytes = bytes_of(type, count);
    if (!format.exponent_bits || ((uintptr_t)start | (uintptr_t)bytes) % 8)
        return false;
    uint64_t signs = (uint64_t)1 << (format.bits - 1), word;
    for (int filled = format.bits; filled < 64; filled *= 2)
        signs |= signs << filled;
    for (char *at = start; at < start + bytes; at += 8) {
        memcpy(&word, __builtin_assume_aligned(at, 8), sizeof word);
        word ^= signs;
        memcpy(__builtin_assume_aligned(at, 8), &word, sizeof word);
    }
    return true;
}

PORTABLE void flip_step(const flip_job *job, int64_t index, tally *found) {
    const placed_product *of = &job->product;
    position at = position_in(&job->runs, index);
    int64_t first = at.column << job->flips.run_bits[job->inner], end = (at.column + 1)
                                                                        << job->flips.run_bits[job->inner];
    (void)found;
    if (is_negated(&job->flips, job->outer, at.item, at.row) ==
        is_negated(&job->flips, job->inner, at.item, first))
        return;
    rl_type type = job->tensor.stored.type;
    char *item = item_start(&job->tensor.stored, at.item);
    int64_t line = line_start(of, &job->tensor, job->outer, at.row).offset,
            step = job->tensor.access.steps[job->inner][0].offset;
    if (step == 1 && end <= job->inner_length && end <= of->axes[job->inner].sizes[0] &&
        negate_words(type, item, line + first, end - first))
        return;
    for (int64_t i = first; i < end && i < job->inner_length; i++) {
        int64_t offset =
            line +
            (i < of->axes[job->inner].sizes[0] ? i * step : moved_by(of, &job->tensor, job->inner, i).offset);
        store_value(type, item, offset, -load_value(type, item, offset));
    }
}

PORTABLE uint64_t marked_bytes(uint64_t word) {
    const uint64_t low_bits = 0x7f7f7f7f7f7f7f7fu;
    uint64_t marks = ((((~word & low_bits) + low_bits) | ~word) & ~low_bits) >> 7;
    return marks * 0x0101010101010101u >> 56;
}

PORTABLE int64_t digest_steps(const digest_job *job) {
    return (job->bytes + (int64_t)((uintptr_t)job->start % 8) + 7) / 8;
}

PORTABLE uint64_t word_or_poison(const digest_job *job, int64_t offset) {
    uint64_t word = 0;
    if (offset >= 0 && offset + 8 <= job->bytes) {
        memcpy(&word, __builtin_assume_aligned(job->start + offset, 8), sizeof word);
        return word;
    }
    for (int64_t i = offset + 7; i >= offset; i--)
        word = word << 8 | (i >= 0 && i < job->bytes ? (uint8_t)job->start[i] : 0xff);
    return word;
}

PORTABLE void digest_step(const digest_job *job, int64_t index, tally *found) {
    int64_t offset = index * 8 - (int64_t)((uintptr_t)job->start % 8);
    uint64_t word = word_or_poison(job, offset);
    if (word == UINT64_MAX)
        return;
    found->counts[COUNT_HASH] += random_at(word, (uint64_t)index);
    found->counts[COUNT_MARKED_BYTES] += marked_bytes(word);
    for (; (word & 0xff) == 0xff; word >>= 8)
        offset++;
    raise_peak(&found->peaks[PEAK_FIRST_MARK], ~(uint64_t)offset);
}

PORTABLE void expect_step(const expect_job *job, int64_t index, tally *found) {
    const placed_product *of = &job->product;
    position at = position_in(&job->box, index);
    float length =
        (float)(is_ragged_along(of, AXIS_SUM) ? of->offsets[at.item + 1] - of->offsets[at.item] : of->length);
    (void)found;
    if (job->up) {
        rl_epilogue gating = {of->epilogue.alpha, 0, RL_BIAS_MATRIX, job->gate};
        job->cells[index].expected =
            expect_gated(&job->by, gating, job->cells[index].summed, job->up[index].summed, length);
        return;
    }
    float c = addend_at(of, at);
    float carried = job->carried ? job->carried[index].summed.magnitudes : 0;
    expectation linear = expect_linear(&job->by, of->epilogue, job->cells[index].summed, length, c, carried);
    if (job->intermediate) {
        expectation whole = activated(of->epilogue.act, job->by.acc, linear);
        job->cells[index].expected =
            job->by.truncates ? as_truncated(whole, job->type) : as_intermediate(whole, job->type, job->mul);
    } else {
        job->cells[index].expected = linear;
    }
}

PORTABLE void widen_span(span *range, int64_t index) {
    SHARED_MAX(&range->last, (uint64_t)index);
    SHARED_MAX(&range->first_complement, ~(uint64_t)index);
}

PORTABLE bool in_partial_tile(int64_t index, int64_t extent, int64_t tile) {
    return extent > tile && index >= (extent & -tile);
}

PORTABLE int64_t map_side(int64_t extent) {
    return extent < SURVEY_SIDE ? extent : (int64_t)SURVEY_SIDE;
}

PORTABLE void survey_output(survey *into, const placed_product *of, position at) {
    widen_span(&into->items, at.item);
    SHARED_OR(&into->item_residues, (uint64_t)1 << at.item % 64);
    for (int axis = AXIS_ROW; axis <= AXIS_COLUMN; axis++) {
        int64_t index = axis == AXIS_ROW ? at.row : at.column, counters[LOOPS];
        loop_counters(&of->axes[axis], index, counters);
        for (int i = 0; i < LOOPS; i++)
            widen_span(&into->loops[axis][i], counters[i]);
        SHARED_OR(&into->residues[axis], (uint64_t)1 << index % 64);
    }
    if (of->a.access.windowed) {
        place start = line_start(of, &of->a, AXIS_ROW, at.row);
        int64_t y = start.y - of->a.access.origin.y, x = start.x - of->a.access.origin.x;
        SHARED_OR(&into->phases,
                  (uint64_t)1 << (y % of->a.access.y.divisor % 8 * 8 + x % of->a.access.x.divisor % 8));
    }
    uint64_t inside = 0;
    for (int i = 0; i < TILE_SIZES; i++)
        if (!in_partial_tile(at.row, of->rows, SMALLEST_TILE << i) &&
            !in_partial_tile(at.column, of->columns, SMALLEST_TILE << i))
            inside |= 1u << i;
    SHARED_OR(&into->inside_tiles, inside);

    uint64_t index = (uint64_t)output_index(of, at), rank = random_at(0, index) | 1;
    SHARED_MAX(&into->samples[index % 251 % SURVEY_SAMPLES], rank << INDEX_BITS | index);
    int64_t lines = of->items * of->rows, line = at.item * of->rows + at.row, width = map_side(of->columns);
    SHARED_COUNT(&into->map[line * map_side(lines) / lines * width + at.column * width / of->columns]);
}

PORTABLE void judge_step(const judge_job *job, int64_t index, tally *found) {
    const placed_product *of = &job->product;
    rl_type out = of->d.stored.type;
    position at = position_in(&job->box, index);
    uint32_t bits = output_bits(of, &of->d, at);
    uint64_t marked = marked_bytes(UINT64_MAX << format_of(out).bits | bits);
    expectation expected = job->cells[index].expected;
    if (is_negated(&job->flips, AXIS_ROW, at.item, at.row) !=
        is_negated(&job->flips, AXIS_COLUMN, at.item, at.column))
        expected.value = -expected.value;
    expected = activated(of->epilogue.act, job->acc, expected);
    float got = decode(out, bits);
    found->counts[COUNT_HASH] += random_at(bits_of_float(fabsf(got)), (uint64_t)output_index(of, at));
    found->counts[COUNT_MARKED_BYTES] += marked;
    if (!isfinite(expected.value)) /* only a user's own data leads here */
        return;

    float x = excess(out, decode_exactly(out, bits), expected.value, expected.bound);
    if (x > job->threshold) {
        bool flushed = is_flushed(out, got, expected), saturated = is_saturated(out, got, expected);
        found->counts[COUNT_FLUSHED] += flushed;
        found->counts[COUNT_SATURATED] += saturated;
        if ((flushed && (job->excuses & RL_FLUSHES_SUBNORMALS)) ||
            (saturated && (job->excuses & RL_SATURATES)))
            return;
    }
    if (isfinite(got) || x > 0) {
        note_error(found, decode_exactly(out, bits) - expected.value);
        found->totals[TOTAL_VALUE_SQUARED] += expected.value * expected.value;
    }
    found->totals[TOTAL_EXCESS_SQUARED] += (double)x * x;
    raise_peak(&found->peaks[PEAK_EXCESS], bits_of_double(x));
    if (x <= job->threshold)
        return;
    found->counts[COUNT_WRONG]++;
    found->counts[COUNT_UNWRITTEN] += marked == 0;
    found->counts[COUNT_NOT_FINITE] += !isfinite(got);
    raise_peak(&found->peaks[PEAK_WORST],
               (uint64_t)(bits_of_float(x) >> 7) << INDEX_BITS | (uint64_t)output_index(of, at));
    raise_peak(&found->peaks[PEAK_FIRST_WRONG], ~(uint64_t)output_index(of, at));
    if (job->surveyed)
        survey_output(job->surveyed, of, at);
}

PORTABLE float factor_at(const gather_job *job, const operand *tensor, int64_t item, axis_kind axis,
                         int64_t k) {
    const placed_product *of = &job->product;
    place at = add_places(line_start(of, tensor, axis, axis == AXIS_ROW ? job->at.row : job->at.column),
                          moved_by(of, tensor, AXIS_SUM, k));
    if (job->part == PART_STORED)
        return decode(tensor->stored.type, bits_at(tensor, item_start(&tensor->stored, item), at));
    return job->part == PART_SCALE        ? scale_at(tensor, item, at)
           : job->part == PART_ZERO_POINT ? zero_point_at(tensor, item, at)
                                          : value_at(tensor, item, at);
}

/* It takes length + 1 steps. */
PORTABLE void gather_step(const gather_job *job, int64_t k, tally *found) {
    const placed_product *of = &job->product;
    if (k < of->length) {
        job->to[k] = factor_at(job, &of->a, job->at.item, AXIS_ROW, k);
        job->to[of->length + k] =
            factor_at(job, &of->b, terms_of_row(of, job->at.item, job->at.row).b_item, AXIS_COLUMN, k);
    } else {
        job->to[2 * k] = addend_at(of, job->at);
        job->to[2 * k + 1] = decode(of->d.stored.type, output_bits(of, &of->d, job->at));
    }
    (void)found;
}

PORTABLE void pick_step(const pick_job *job, int64_t index, tally *found) {
    rl_type type = job->stored.type;
    char *item = item_start(&job->stored, 0);
    if (job->to)
        job->to[index] = load_value(type, item, job->offsets[index]);
    else
        store_value(type, item, job->offsets[index], job->values[index]);
    (void)found;
}

#endif
