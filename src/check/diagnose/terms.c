#include "check/diagnose/terms.h"

#include <inttypes.h>
#include <stdlib.h>

#include "util/memory.h"
#include "util/text.h"

enum { WARP_TILE = 32, LARGEST_TILE = 128 };

static const operand *operand_on(const one_hot *probe, side of) {
    return of == SIDE_A ? &probe->placed.a : &probe->placed.b;
}

static place place_of(const one_hot *probe, side of, int64_t k) {
    const operand *tensor = operand_on(probe, of);
    place line = of == SIDE_A ? line_start(&probe->placed, tensor, AXIS_ROW, probe->at.row)
                              : line_start(&probe->placed, tensor, AXIS_COLUMN, probe->at.column);
    return add_places(line, moved_by(&probe->placed, tensor, AXIS_SUM, k));
}

static int64_t output_address(const one_hot *probe, const memory_map *map, const operand *tensor) {
    return memory_map_item(map, &probe->computes, &tensor->access, probe->at.item) +
           output_offset(&probe->placed, tensor, probe->at);
}

term_list terms_of(one_hot *probe) {
    term_list self = {.probe = probe,
                      .length = probe->placed.length,
                      .addend = output_address(probe, &probe->maps[SIDE_C], &probe->placed.c)};
    for (side of = SIDE_A; of <= SIDE_B; of++) {
        const tensor_access *access = &operand_on(probe, of)->access;
        int64_t item = memory_map_item(&probe->maps[of], &probe->computes, access,
                                       of == SIDE_B ? probe->b_item : probe->at.item),
                offset;
        self.addresses[of] = allocate_zeroed((size_t)self.length + 1, sizeof(int64_t));
        for (int64_t k = 0; k < self.length; k++)
            self.addresses[of][k] =
                resolve(access, place_of(probe, of, k), &offset) ? item + offset : NO_ADDRESS;
    }
    memory_map result = memory_map_of(probe->subject->work, probe->computes.d.tensor);
    memory_map_name(&result, output_address(probe, &result, &probe->placed.d), self.output);
    memory_map_free(&result);
    return self;
}

void terms_free(term_list *self) {
    free(self->addresses[SIDE_A]);
    free(self->addresses[SIDE_B]);
}

double terms_count(const term_list *self, int64_t a, int64_t b) {
    return one_hot_launch(self->probe, (element_set[SIDES]){one_element(a), one_element(b)});
}

static int64_t term_with(const term_list *self, side of, int64_t address) {
    for (int64_t k = 0; k < self->length; k++)
        if (self->addresses[of][k] == address)
            return k;
    return -1;
}

static bool is_past_the_end(const term_list *self, const int64_t factors[2]) {
    const one_hot *probe = self->probe;
    for (int64_t k = self->length;
         k < self->length + LARGEST_TILE && self->length && !probe->computes.axes[AXIS_SUM].names[1]; k++)
        if (factors[SIDE_A] == self->addresses[SIDE_A][0] + k * probe->computes.a.steps[AXIS_SUM][0].offset &&
            factors[SIDE_B] == self->addresses[SIDE_B][0] + k * probe->computes.b.steps[AXIS_SUM][0].offset)
            return true;
    return false;
}

static bool is_used_once(const term_list *self, side of, int64_t k) {
    element_set sets[SIDES] = {all_elements(self->probe, SIDE_A), all_elements(self->probe, SIDE_B)};
    sets[of] = one_element(self->addresses[of][k]);
    return fabs(one_hot_launch(self->probe, sets) - 1) < 0.1;
}

/* Both factors belong to the output, but to different terms. A permutation uses each once. */
static const char *mispairing(const term_list *self, int64_t of_a, int64_t of_b) {
    const int64_t terms[] = {of_a, of_b, 0, self->length - 1};
    if (self->probe->computes.axes[AXIS_SUM].names[1])
        return "elements of different terms are paired, so one operand is indexed wrongly";
    bool permutes = true;
    for (size_t i = 0; i < COUNT_OF(terms) && permutes; i++)
        permutes = is_used_once(self, SIDE_A, terms[i]) && is_used_once(self, SIDE_B, terms[i]);
    if (permutes || llabs(of_a - of_b) % 8 != 0)
        return "the operands' elements are paired wrongly along k, as by a wrong fragment layout or swizzle";
    return "one operand's tile of k meets another tile of the other, as when a tile is stale (a missing barrier or wait, or the wrong stage) or its offset or swizzle is wrong";
}

static const char *absent_term(const term_list *self, side of, int64_t k) {
    const tensor_access *access = &operand_on(self->probe, of)->access;
    place at = place_of(self->probe, of, k);
    if (at.z % access->z.divisor || at.y % access->y.divisor || at.x % access->x.divisor)
        return "a wrong stride phase: a tap that falls between the strides is used";
    return "a tap that falls in the padding is not taken as zero";
}

static bool is_of_other_group(const term_list *self, side of, coordinates used) {
    const one_hot *probe = self->probe;
    const tensor_access *access = &operand_on(probe, of)->access;
    const rl_named_tensor *tensor = &probe->maps[of].tensor->described;
    for (int axis = 0; axis < tensor->rank && probe->computes.grouped && probe->computes.items > 1; axis++) {
        int64_t share = tensor->sizes[axis] / probe->computes.items;
        if (share && share * tensor->strides[axis] == access->group_stride)
            return used.index[axis] / share != probe->at.item;
    }
    return false;
}

/* Whether stepping over whole tiles of rows by the dense length comes to that distance from the right
 * element. */
static bool fits_other_row_length(const tensor_shape *shape, coordinates right, int64_t distance) {
    int64_t slip = shape->columns - shape->row_stride, row = right.index[shape->order[0]];
    for (int64_t tile = 1; tile <= LARGEST_TILE && shape->rank == 2 && slip; tile *= 2)
        if (distance == row / tile * tile * slip || distance == row % tile * slip)
            return true;
    return false;
}

/* Judged by a few, from end to end. One false term does not show whether the others are right. */
static bool lacks_own_terms(const term_list *self) {
    enum { SAMPLES = 4 };
    int64_t looked_for = 0;
    for (int64_t k = 0; k < self->length; k++) {
        int64_t a = self->addresses[SIDE_A][k], b = self->addresses[SIDE_B][k];
        if (a == NO_ADDRESS || b == NO_ADDRESS || k * (SAMPLES - 1) < looked_for * (self->length - 1))
            continue;
        if (terms_count(self, a, b) != 0)
            return false;
        looked_for++;
    }
    return looked_for > 0;
}

/* What kind of mistake reads `address` for term k. */
static const char *misreading(const term_list *self, side of, int64_t k, int64_t address) {
    const memory_map *map = &self->probe->maps[of];
    const tensor_access *access = &operand_on(self->probe, of)->access;
    const char *misplaced =
        "other terms take the place of the right ones, so an input is read or the result is stored with a wrong index";
    if (self->addresses[of][k] == NO_ADDRESS)
        return lacks_own_terms(self) ? misplaced : absent_term(self, of, k);
    coordinates used = memory_map_locate(map, address),
                right = memory_map_locate(map, self->addresses[of][k]);
    if (!used.inside)
        return "it reads outside an input";
    if (used.item != right.item)
        return self->probe->computes.ragged.groups ? "the wrong group is read"
                                                   : "the wrong batch item is read";
    if (is_of_other_group(self, of, used))
        return "the wrong group is read";
    if (access->windowed && (access->z.divisor > 1 || access->y.divisor > 1 || access->x.divisor > 1))
        return "a wrong element is read under the stride, as by a wrong stride phase or index";
    if (fits_other_row_length(&map->tensor->shape, right, address - self->addresses[of][k]))
        return "a wrong element is read, as by a wrong leading dimension in some step";
    if (map->tensor->shape.rank == 2 && used.index[0] / WARP_TILE == right.index[0] / WARP_TILE &&
        used.index[1] / WARP_TILE == right.index[1] / WARP_TILE)
        return "rows or columns are mixed up, as by a wrong fragment layout, swizzle or index within a tile";
    return lacks_own_terms(self) ? misplaced : "a wrong element is read";
}

static bool has_own_terms(const term_list *self) {
    element_set own[SIDES] = {all_elements(self->probe, SIDE_A), all_elements(self->probe, SIDE_B)};
    for (side of = SIDE_A; of <= SIDE_B; of++)
        own[of] = (element_set){0, own[of].end, ONLY_LISTED, self->addresses[of], self->length};
    return one_hot_launch(self->probe, own) > (double)self->length * 0.9;
}

bool blame_false_term(const term_list *self, const int64_t factors[2], cause *found) {
    const memory_map *maps = self->probe->maps;
    char names[2][ELEMENT_NAME_SIZE], fact[CAUSE_SIZE];
    int64_t terms[2];
    for (side of = SIDE_A; of <= SIDE_B; of++) {
        memory_map_name(&maps[of], factors[of], names[of]);
        terms[of] = term_with(self, of, factors[of]);
    }
    TEXT_SET(fact, "%s has the product of %s and %s", self->output, names[SIDE_A], names[SIDE_B]);
    double weight = terms_count(self, factors[SIDE_A], factors[SIDE_B]);
    if (!(fabs(weight) >= 0.5))
        return fabs(weight) > 0 &&
               blame(found, CAUSE_TRACED, "a small share of one element leaks into another: %s, times %.2g",
                     fact, weight);
    if (is_past_the_end(self, factors))
        return blame(found, CAUSE_TRACED,
                     "the sum runs past the end of k, since the last tile's tail is not masked: %s", fact);
    if (terms[SIDE_A] >= 0 && terms[SIDE_B] >= 0 && self->addresses[SIDE_A][terms[SIDE_B]] != NO_ADDRESS &&
        self->addresses[SIDE_B][terms[SIDE_A]] != NO_ADDRESS)
        return blame(found, CAUSE_TRACED, "%s: %s", mispairing(self, terms[SIDE_A], terms[SIDE_B]), fact);
    side odd =
        terms[SIDE_B] >= 0 && (terms[SIDE_A] < 0 || self->addresses[SIDE_A][terms[SIDE_B]] == NO_ADDRESS)
            ? SIDE_A
            : SIDE_B;
    int64_t k = terms[!odd];
    bool is_extra = k >= 0 && self->addresses[odd][k] == NO_ADDRESS;
    if (!is_extra && has_own_terms(self) &&
        (k < 0 || terms_count(self, self->addresses[SIDE_A][k], self->addresses[SIDE_B][k]) > 0))
        return blame(
            found, CAUSE_TRACED,
            "other terms are added to the right ones, as when an accumulator or a staged tile is not cleared between tiles, or a tail is not masked: %s",
            fact);
    if (k < 0)
        return blame(
            found, CAUSE_TRACED,
            "another output's terms land here, as by a wrong fragment layout or a wrong index of the tile or the store: %s",
            fact);
    if (!is_extra) {
        memory_map_name(&maps[odd], self->addresses[odd][k], names[odd]);
        TEXT_APPEND(fact, ", where %s belongs", names[odd]);
    }
    return blame(found, CAUSE_TRACED, "%s: %s", misreading(self, odd, k, factors[odd]), fact);
}
