#include "library/plan.h"

#include <stdlib.h>

#include "case/accepts.h"
#include "case/case.h"
#include "case/draft.h"
#include "library/library.h"
#include "number/format.h"
#include "plugin/label.h"
#include "util/memory.h"
#include "util/text.h"

#define SLOT(name)                                                                                           \
    { .member = #name, .in_call = offsetof(rl_call, name), .in_arguments = offsetof(rl_arguments, name) }
static const tensor_slot slots[] = {SLOT(a),  SLOT(b),       SLOT(c),       SLOT(d),      SLOT(b1),
                                    SLOT(c1), SLOT(a_scale), SLOT(b_scale), SLOT(b_zero), SLOT(offsets)};

/* Planning only looks at how an address is aligned. */
static _Alignas(256) char stand_in[256];

static bool follows_sizes(const key_row *row) {
    return row->kind == KEY_INTEGER && row->follow;
}

rl_problem rl_default_problem(rl_op op, rl_type type) {
    rl_problem problem;
    memset(&problem, 0, sizeof problem);
    problem.op = op;
    problem.type = type;
    if ((unsigned)op >= OPERATION_COUNT)
        return problem;
    for (const key_row *row = operations[op]->keys; row->name; row++)
        if (!row->required && row->offset != offsetof(rl_problem, type))
            key_put(row, &problem, follows_sizes(row) ? RL_FOLLOWS : key_default(row, &problem));
    return problem;
}

/* A struct passes the same checks as a case's text. */
static bool complete_problem(const rl_problem *given, rl_problem *whole, failure *why) {
    if ((unsigned)given->op >= OPERATION_COUNT)
        return refuse(why, EXIT_USAGE, "op is %d, which is no rl_op", (int)given->op);
    case_draft draft;
    draft_start_op(&draft, given->op);
    for (const key_row *row = operations[given->op]->keys; row->name; row++)
        if (row->kind != KEY_LIST && !(follows_sizes(row) && key_get(row, given) == RL_FOLLOWS))
            draft_put_named(&draft, row->name, key_get(row, given));
    return draft_finish(&draft, whole, why);
}

static bool is_used(const formula *computes, int tensor) {
    for (const product *each = computes->products; each < computes->products + computes->count; each++)
        if (each->c.tensor == tensor)
            return each->epilogue.beta != 0;
    return true;
}

static void describe_tensors(rl_plan *plan) {
    const operation *op = operation_of(&plan->problem);
    tensor_table table = op->tensors(&plan->problem);
    formula computes = op->reference(&plan->problem);
    const tensor_shape *b = &table.rows[TENSOR_B];
    plan->tensor_count = table.count;
    for (int i = 0; i < table.count; i++) {
        const tensor_shape *shape = &table.rows[i];
        rl_named_tensor *tensor = &plan->tensors[i];
        tensor_slot *slot = &plan->slots[i];
        *tensor = tensor_described(shape);
        tensor->scale = shape->scale ? &plan->tensors[shape->scale] : NULL;
        tensor->zero_point = shape->zero_point ? &plan->tensors[shape->zero_point] : NULL;
        for (size_t j = 0; j < COUNT_OF(slots); j++)
            if (slots[j].in_call == shape->member)
                *slot = slots[j];
        slot->is_used = is_used(&computes, i) && tensor->memory.item_bytes;
        slot->is_scattered = shape->scattered && !shape->shared;
        slot->is_packed = i == TENSOR_B || (i && (i == b->scale || i == b->zero_point));
        slot->misalignment = (size_t)bytes_of(shape->type, shape->offset) % 16;
    }
}

typedef struct {
    rl_plan *plan;
    const char *config; /* NULL for the default */
    bool found;
} search;

static void consider(rl_call *call, const rl_candidate *candidate, size_t size) {
    search *self = call->harness;
    char label[CANDIDATE_LABEL_SIZE];
    candidate_label(candidate, label);
    if (self->found || (self->config && strcmp(label, self->config) != 0))
        return;
    self->found = true;
    memcpy(&self->plan->candidate, candidate, size);
    TEXT_SET(self->plan->label, "%s", label);
}

static bool choose_candidate(rl_plan *plan, const char *config, failure *why) {
    search wanted = {plan, config, false};
    rl_call call = {.problem = &plan->problem, .device = &plan->card, .offer = consider, .harness = &wanted};
    if (case_accepted_by(&plan->problem, plan->family->accepts, why) != CASE_ACCEPTED)
        return false;
    if (plan->family->list(&call) != 0)
        return refuse(why, EXIT_USAGE, "%s", call.message);
    /* What an earlier release found may no longer be among the likely ones. */
    if (!wanted.found && config && plan->family->list_named) {
        char name[sizeof plan->candidate.name];
        TEXT_SET(name, "%.*s", (int)strcspn(config, "/"), config);
        plan->family->list_named(&call, name);
    }
    return wanted.found ||
           refuse(why, EXIT_USAGE, "it does not offer %s for this case", config ? config : "anything");
}

static bool prepare(rl_plan *plan, failure *why) {
    rl_named_tensor placed[MOST_TENSORS];
    const rl_named_tensor *tensors[MOST_TENSORS];
    plan->call = (rl_call){.problem = &plan->problem,
                           .device = &plan->card,
                           .candidate = &plan->candidate,
                           .scratch = stand_in,
                           .packed = stand_in,
                           .tensors = tensors};
    describe_tensors(plan);
    for (int i = 0; i < plan->tensor_count; i++) {
        const tensor_slot *slot = &plan->slots[i];
        placed[i] = plan->tensors[i];
        placed[i].memory.data = stand_in + slot->misalignment;
        placed[i].memory.items = slot->is_scattered ? (void *const *)stand_in : NULL;
        memcpy((char *)&plan->call + slot->in_call, &placed[i].memory, sizeof(rl_tensor));
        tensors[plan->call.tensor_count++] = &placed[i];
    }
    bool prepared = plan->family->prepare(&plan->call) == 0;
    plan->call.tensors = NULL;
    return prepared || refuse(why, EXIT_ENVIRONMENT, "%s", plan->call.message);
}

typedef struct {
    rl_library *library;
    const char *text, *family, *config;
    const rl_problem *given; /* if there is no text */
    rl_problem problem;
    rl_plan *plan;
} request;

static bool plan_with(request *self, const char *family, const char *config, failure *why) {
    rl_plan *plan = allocate_zeroed(1, sizeof *plan);
    plan->problem = self->problem;
    plan->card = self->library->card;
    plan->family = library_family(self->library, family, why);
    if (plan->family && choose_candidate(plan, config, why) && prepare(plan, why)) {
        self->plan = plan;
        return true;
    }
    failure_prefix(why, "%.60s", family);
    free(plan);
    return false;
}

static bool plan_request(void *context, failure *why) {
    request *self = context;
    if (!self->library || (!self->text && !self->given))
        return refuse(why, EXIT_USAGE, "the library or the problem is NULL");
    if (!(self->text ? case_parse(self->text, &self->problem, why)
                     : complete_problem(self->given, &self->problem, why)))
        return false;
    if (self->family)
        return plan_with(self, self->family, self->config, why);
    /* A winner of another release may be gone. */
    failure declined;
    const winner *known = winners_find(&self->library->winners, &self->problem);
    if (known && plan_with(self, known->family, known->config, &declined))
        return true;
    failure_set(why, EXIT_USAGE, "no family takes this problem");
    for (const char *const *name = family_names; *name; name++) {
        if (plan_with(self, *name, NULL, &declined))
            return true;
        TEXT_APPEND(why->text, "; %.150s", declined.text);
    }
    return false;
}

static rl_plan *make_plan(request self, rl_error *error) {
    return library_enter(plan_request, &self, error) ? self.plan : NULL;
}

rl_plan *rl_plan_problem(rl_library *library, const rl_problem *problem, rl_error *error) {
    return make_plan((request){.library = library, .given = problem}, error);
}

rl_plan *rl_plan_case(rl_library *library, const char *text, rl_error *error) {
    return make_plan((request){.library = library, .text = text}, error);
}

rl_plan *rl_plan_config(rl_library *library, const char *text, const char *family, const char *config,
                        rl_error *error) {
    return make_plan(
        (request){.library = library, .text = text, .family = family ? family : "", .config = config}, error);
}

void rl_release(rl_plan *plan) {
    if (plan)
        plan->family->release(&plan->call);
    free(plan);
}

const char *rl_plan_family(const rl_plan *plan) {
    return plan->family->name;
}

const char *rl_plan_config_name(const rl_plan *plan) {
    return plan->label;
}

size_t rl_workspace_bytes(const rl_plan *plan) {
    return plan->candidate.scratch_bytes;
}

size_t rl_packed_bytes(const rl_plan *plan) {
    return plan->candidate.packed_bytes;
}

const rl_named_tensor *rl_plan_tensor(const rl_plan *plan, const char *member) {
    for (int i = 0; i < plan->tensor_count; i++)
        if (plan->slots[i].is_used && strcmp(plan->slots[i].member, member) == 0)
            return &plan->tensors[i];
    return NULL;
}
