/* Asks a kernel which elements one output is really made of, with inputs that are 0 but for chosen elements.
 */
#ifndef RIDGELINE_CHECK_DIAGNOSE_ONE_HOT_H
#define RIDGELINE_CHECK_DIAGNOSE_ONE_HOT_H

#include "check/diagnose/memory_map.h"
#include "plugin/launcher.h"

typedef enum { SIDE_A, SIDE_B, SIDE_C, SIDES } side;

enum { NO_ADDRESS = -1 };

/* The addresses from `begin` to before `end`: all, or only those that are or are not in the list. */
typedef struct {
    int64_t begin, end;
    enum { ALL_OF_THEM, ONLY_LISTED, ALL_BUT_LISTED } which;
    const int64_t *listed; /* may hold NO_ADDRESS */
    int64_t listed_count;
} element_set;

typedef struct {
    engine *on;
    launcher *subject;
    product computes;
    placed_product placed;
    memory_map maps[SIDES];
    float hot[SIDES]; /* the value of a chosen element */
    double unit;      /* the result of one product */
    char *staging;
    position at;
    int64_t b_item; /* of that output */ /* the output */
    double deadline;
} one_hot;

/* False for a case that is too large, or has more than one product. Launches stop after `seconds`. */
bool one_hot_open(one_hot *self, engine *on, launcher *subject, double seconds);
void one_hot_close(one_hot *self);

element_set all_elements(const one_hot *self, side of);
element_set one_element(int64_t address);

/* The output, in units of one product. NAN once the time is up. */
double one_hot_launch(one_hot *self, const element_set chosen[SIDES]);

/* The first of the chosen elements on that side that reaches the output, given that one does; else
 * NO_ADDRESS. */
int64_t one_hot_find(one_hot *self, const element_set chosen[SIDES], side of);

#endif
