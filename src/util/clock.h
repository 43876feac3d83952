/* The host's clock. */
#ifndef RIDGELINE_UTIL_CLOCK_H
#define RIDGELINE_UTIL_CLOCK_H

double seconds_now(void); /* monotonic */
void sleep_seconds(double seconds);

#endif
