#include "compare/variation.h"

#include <math.h>

#include "measure/statistics.h"

/* Fitted to repeated runs on an H200; benchmarks/repeats counts the false verdicts among such runs. */
#define USUAL_SHARE 0.0025
#define USUAL_US 0.15
#define TAIL_LENGTH 0.85

/* A few changes say little, so the usual variation counts as this many more. */
#define USUAL_WEIGHT 2.0

/* Real changes scatter too, and must not hide each other: the scale is at most this, or this many times that
 * of the baselines. */
#define MOST_SCALE 2.0

#define MEDIAN_DEVIATION 0.6745 /* of a standard normal value */

double usual_variation(double time_us) {
    return hypot(USUAL_SHARE, USUAL_US / time_us);
}

/* From the median, so that a few real changes do not count. */
static double scatter(double *deviations, size_t count) {
    if (count < 2)
        return 1;
    for (size_t i = 0; i < count; i++)
        deviations[i] = fabs(deviations[i]);
    double seen = estimate_median(deviations, count, 0.5).median / MEDIAN_DEVIATION,
           weight = (double)count - 1;
    return sqrt((USUAL_WEIGHT + weight * seen * seen) / (USUAL_WEIGHT + weight));
}

double variation_scale(double *tested, size_t tested_count, double *unchanged, size_t unchanged_count) {
    return fmin(scatter(tested, tested_count), MOST_SCALE * fmax(1, scatter(unchanged, unchanged_count)));
}

double normal_reach(double risk) {
    double low = 0, high = 40;
    for (int step = 0; step < 40; step++)
        *(erfc((low + high) / 2 / M_SQRT2) > risk ? &low : &high) = (low + high) / 2;
    return high;
}

/* Exponential tails. */
double variation_reach(double risk) {
    return TAIL_LENGTH * -log(risk);
}
