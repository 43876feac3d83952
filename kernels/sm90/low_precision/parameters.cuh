// What a launch tells the low-precision kernel.
#pragma once

#include "sm90/grouped/dispatcher.cuh"
#include "sm90/low_precision/epilogue.cuh"
#include "sm90/low_precision/promotion.cuh"
#include "sm90/pipeline/box_loader.cuh"
#include "sm90/pipeline/head_start.cuh"

namespace rl::sm90::low_precision {

struct Parameters {
    RingShape ring;
    int form;
    ListedSchedule schedule;
    Exchange exchange;
    BoxLoader a, b;
    HeadStart head_starts[2];
    BlockScales scales;
    Dispatch dispatch;
    Results output;
};

} // namespace rl::sm90::low_precision
