// For cost models.
#pragma once

#include <cmath>
#include <initializer_list>

namespace rl {

// Limits that are close to each other cost more than the largest alone; the less so, the sharper.
inline double soft_max(double sharpness, std::initializer_list<double> limits) {
    double sum = 0;
    for (const double limit : limits)
        sum += std::pow(limit, sharpness);
    return std::pow(sum, 1 / sharpness);
}

} // namespace rl
