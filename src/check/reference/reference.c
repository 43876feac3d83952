#include "check/reference/reference.h"

bool reference_space_open(const device *on, reference_space *space, failure *why) {
    *space = (reference_space){.box_cells = 1 << 22, .keepable_bytes = on->available_bytes() / 3};
    return engine_open(on, &space->engine, why);
}

void reference_space_close(reference_space *space) {
    buffer_release(&space->engine, &space->box);
    buffer_release(&space->engine, &space->intermediate);
    buffer_release(&space->engine, &space->carried);
    engine_close(&space->engine);
}

static bool reserve_cells(reference_space *space, buffer *memory, const region *box, failure *why) {
    return buffer_reserve(&space->engine, memory, (size_t)region_cells(box) * sizeof(cell), why);
}

static void compute_product(reference_space *space, const expect_job *job) {
    engine_sum(&space->engine, &(sum_job){job->product, job->box, job->cells, job->by.exact});
    engine_each(&space->engine, JOB_expect, job, region_cells(&job->box), NO_TALLY);
}

/* One fp32 member of the cells of `box`, as the A of the next product. */
static operand cells_as_operand(cell *cells, const region *box, size_t member) {
    int64_t step = sizeof(cell) / sizeof(float), row = box->columns * step, item = box->rows * row;
    operand read = {.stored = {.data = (char *)cells + member, .item_stride = item, .type = RL_F32}};
    read.access.origin.offset = -(box->first.item * item + box->first.row * row);
    read.access.steps[AXIS_ROW][0].offset = row;
    read.access.steps[AXIS_SUM][0].offset = step;
    return read;
}

/* Computes the first product's rows, and points the job for the second at them. */
static bool compute_intermediate(reference_space *space, const input_set *inputs, const workload *work,
                                 expect_job *second, failure *why) {
    expect_job first = {.product = place_product(&inputs->computes.products[0], work),
                        .box = second->box,
                        .by = inputs->rules[0],
                        .intermediate = true,
                        .type = inputs->problem.type,
                        .mul = inputs->problem.mul};
    first.box.first.column = 0;
    first.box.columns = first.product.columns;
    if (!reserve_cells(space, &space->intermediate, &first.box, why) ||
        !reserve_cells(space, &space->carried, &second->box, why))
        return false;
    first.cells = space->intermediate.memory;
    compute_product(space, &first);

    second->product.a = cells_as_operand(first.cells, &first.box, offsetof(expectation, bound));
    engine_sum(&space->engine, &(sum_job){second->product, second->box, space->carried.memory, true});
    second->carried = space->carried.memory;
    second->product.a = cells_as_operand(first.cells, &first.box, offsetof(expectation, rounded));
    return true;
}

/* Sums the second half of B, and points the job at the first. */
static bool compute_up(reference_space *space, const product *gated, const workload *work, expect_job *job,
                       failure *why) {
    product gate = half_of(gated, GATE_HALF), up = half_of(gated, UP_HALF);
    if (!reserve_cells(space, &space->carried, &job->box, why))
        return false;
    engine_sum(&space->engine,
               &(sum_job){place_product(&up, work), job->box, space->carried.memory, job->by.exact});
    job->product = place_product(&gate, work);
    job->up = space->carried.memory;
    job->gate = gated->gate.act;
    return true;
}

static bool compute_box(reference_space *space, const input_set *inputs, const workload *work,
                        const region *box, cell *cells, placed_product *last, failure *why) {
    expect_job job = {.product = place_product(last_product(inputs), work),
                      .box = *box,
                      .cells = cells,
                      .by = inputs->rules[inputs->computes.count - 1]};
    if (inputs->computes.count > 1 && !compute_intermediate(space, inputs, work, &job, why))
        return false;
    if (is_gated(last_product(inputs)) && !compute_up(space, last_product(inputs), work, &job, why))
        return false;
    compute_product(space, &job);
    if (last)
        *last = job.product;
    return true;
}

region all_outputs(const input_set *inputs) {
    const product *last = last_product(inputs);
    return (region){{0}, last->items, product_extent(last, AXIS_ROW), product_extent(last, AXIS_COLUMN)};
}

region judged_outputs(const input_set *inputs) {
    region box = all_outputs(inputs);
    int64_t length = larger(1, product_extent(last_product(inputs), AXIS_SUM));
    while (inputs->most_products && region_cells(&box) > larger(256, inputs->most_products / length)) {
        int64_t *halved = box.items > 1 ? &box.items : box.rows > box.columns ? &box.rows : &box.columns;
        *halved = (*halved + 1) / 2;
    }
    return box;
}

/* Whole items, else whole rows, else part of one row: boxes then follow each other in the outputs' order. */
static region box_at(const reference_space *space, const input_set *inputs, int64_t index) {
    enum { ROW_MULTIPLE = 64 };
    region all = judged_outputs(inputs);
    region box = {position_in(&all, index), 1, 1, all.columns};
    int64_t widest = larger(all.columns, product_extent(&inputs->computes.products[0], AXIS_COLUMN));
    int64_t rows = space->box_cells / widest;
    if (rows >= all.rows) {
        box.items = smaller(rows / all.rows, all.items - box.first.item);
        box.rows = all.rows;
    } else if (rows > 0) {
        box.rows = smaller(rows > ROW_MULTIPLE ? rows - rows % ROW_MULTIPLE : rows, all.rows - box.first.row);
    } else {
        box.columns = smaller(space->box_cells, all.columns - box.first.column);
    }
    return box;
}

bool reference_keep(reference_space *space, reference *of, const workload *work, failure *why) {
    region all = judged_outputs(&of->inputs);
    if (of->kept.memory || (size_t)region_cells(&all) * sizeof(cell) > space->keepable_bytes ||
        !reserve_cells(space, &of->kept, &all, why))
        return true;
    for (int64_t done = 0; done < region_cells(&all);) {
        region box = box_at(space, &of->inputs, done);
        if (!compute_box(space, &of->inputs, work, &box, (cell *)of->kept.memory + done, NULL, why)) {
            buffer_release(&space->engine, &of->kept);
            return false;
        }
        done += region_cells(&box);
    }
    space->keepable_bytes -= of->kept.bytes;
    return true;
}

bool reference_visit(reference_space *space, const reference *of, const workload *work, box_visitor *visit,
                     void *context, failure *why) {
    region all = judged_outputs(&of->inputs);
    if (of->kept.memory) {
        visit(context, &all, of->kept.memory);
        return true;
    }
    for (int64_t done = 0; done < region_cells(&all);) {
        region box = box_at(space, &of->inputs, done);
        if (!reserve_cells(space, &space->box, &box, why) ||
            !compute_box(space, &of->inputs, work, &box, space->box.memory, NULL, why))
            return false;
        visit(context, &box, space->box.memory);
        done += region_cells(&box);
    }
    return true;
}

bool reference_at(reference_space *space, const input_set *inputs, const workload *work, position at,
                  single_output *output, failure *why) {
    region box = {at, 1, 1, 1};
    sums carried = {0};
    if (!reserve_cells(space, &space->box, &box, why) ||
        !compute_box(space, inputs, work, &box, space->box.memory, &output->last, why))
        return false;
    if (inputs->computes.count > 1 &&
        !engine_read(&space->engine, &carried, space->carried.memory, sizeof carried, why))
        return false;
    output->carried = carried.magnitudes;
    if (!engine_read(&space->engine, &output->expected, space->box.memory, sizeof output->expected, why))
        return false;
    output->expected = activated(output->last.epilogue.act, inputs->rules[0].acc, output->expected);
    return true;
}
