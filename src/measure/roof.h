/* What a time means beside the card's ceilings. */
#ifndef RIDGELINE_MEASURE_ROOF_H
#define RIDGELINE_MEASURE_ROOF_H

#include "record/record.h"
#include "util/failure.h"

/* The two fp8 formats share their roofs. */
rl_type roof_format(rl_type mul);

/* The roof of that instruction family or, if it is undeclared, the best for the precision. NULL if none. */
const roof_record *roof_for(const roof_record *roofs, size_t count, const rl_problem *problem,
                            rl_instruction instruction);

/* The share reached of the lower of `compute` and the memory's roof; NAN if either is missing. */
double roof_fraction(const roof_record *roofs, size_t count, const roof_record *compute,
                     const rl_problem *problem, double time_us);

/* Whether the instructions whose roofs are measured include the card's fastest. */
bool roofs_cover_card(int compute_capability);

/* The highest rates among the roofs, 8-bit ones counted as the 16-bit rate that they imply; 0 where there is
 * none. */
typedef struct {
    double flops_per_second, bytes_per_second;
} measured_peaks;

measured_peaks peaks_of_roofs(const roof_record *roofs, size_t count);

/* False, with the reason, for a time beyond both the card's theoretical peak and, by a margin, the measured.
 */
bool time_is_possible(const rl_device *card, measured_peaks measured, const rl_problem *problem,
                      bool transform, double time_us, failure *why);

#endif
