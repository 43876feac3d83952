#include "warp/cost_model.cuh"

#include <algorithm>
#include <cmath>

namespace rl::warp {

namespace {

// In SM cycles, or bytes a cycle for one SM. Fitted to sweeps of all three families on an H200.
constexpr double memory_latency = 1200, start_latency = 300, slices_latency = 1600;
constexpr double reduction_latency = 2500, turn_latency = 4000;
constexpr double shared_rate = 120, store_rate = 23, reduction_rate = 13;
constexpr double memory_efficiency = 0.89;
constexpr double few_warps_slowdown = 1.1; // one warp to a scheduler cannot hide its own waits
constexpr double ffma_read_cost = 4;       // reads of shared memory take FFMA's issue slots as well

bool is_h100_class(const rl_device &device) {
    return device.compute_capability == 90 || device.compute_capability == 100;
}

double multiply_adds_per_cycle(const rl_device &device, const Config &config) {
    const int capability = device.compute_capability;
    if (config.instruction == RL_INSTRUCTION_FFMA)
        return capability == 60 || (capability >= 70 && capability <= 80) ? 55 : 110;
    if (is_h100_class(device) && config.instruction == RL_INSTRUCTION_MMA_M16N8K8 &&
        config.fragment_bytes == 2)
        return 710;
    return (is_h100_class(device) ? 1600 : capability == 80 ? 1024 : 512) * 2.0 / config.fragment_bytes;
}

double load_rate(const rl_device &device, const Config &config) {
    if (!config.starts_early)
        return 30;
    return is_h100_class(device) ? 90 : 45;
}

// Like the larger of two times, but they never overlap perfectly; the higher the power, the better they do.
double overlap(double a, double b, double power = 6) {
    return std::pow(std::pow(a, power) + std::pow(b, power), 1 / power);
}

class Model {
  public:
    Model(const rl_device &device, const Demand &demand, const Config &config)
        : device(device), demand(demand), config(config),
          resident(resident_blocks(device, config, demand.shape.k)),
          rows(static_cast<double>(std::min<int64_t>(config.tile.m, demand.shape.m))),
          columns(static_cast<double>(std::min<int64_t>(config.tile.n, demand.shape.n))) {}

    // `blocks` blocks that each sum over `k` and then store `bytes` an element.
    double waves(int64_t blocks, double k, double bytes) const {
        const int64_t per_sm = divide_up<int64_t>(blocks, device.sm_count), whole_waves = per_sm / resident;
        const double iterations = std::ceil(k / config.tile.k);
        return static_cast<double>(whole_waves) * wave(resident, iterations, bytes) +
               wave(static_cast<int>(per_sm % resident), iterations, bytes);
    }

    double reduction(int64_t slots, int64_t tiles) const {
        const double bytes = static_cast<double>(slots + tiles) * rows * columns * 4;
        return reduction_latency + bytes / (reduction_rate * device.sm_count);
    }

    double memory_floor() const {
        const Shape &shape = demand.shape;
        const double m = static_cast<double>(shape.m), n = static_cast<double>(shape.n);
        const double bytes = (m + n) * static_cast<double>(shape.k * demand.operand_bytes) +
                             m * n * static_cast<double>(demand.result_bytes);
        const double rate = memory_efficiency * device.memory_bytes_per_second / device.clock_hz;
        return rate > 0 ? bytes * static_cast<double>(shape.batch) / rate : 0;
    }

  private:
    const rl_device &device;
    const Demand &demand;
    const Config &config;
    int resident;
    double rows, columns;

    // What one tile of k costs an SM that has other work to hide the waits.
    double iteration() const {
        const TileShape tile = config.tile;
        const double math = 1.0 * tile.m * tile.n * tile.k / multiply_adds_per_cycle(device, config);
        const double read_bytes =
            config.instruction == RL_INSTRUCTION_FFMA ? 4 * ffma_read_cost : config.fragment_bytes;
        const double reads =
            config.threads / 32.0 * (config.warp_m + config.warp_n) * config.warp_k * read_bytes;
        const double shared = (static_cast<double>(config.stage_bytes) + reads) / shared_rate;
        const double loads =
            (rows + columns) * tile.k * static_cast<double>(demand.operand_bytes) / load_rate(device, config);
        return overlap(overlap(math, shared, 3), loads, 3);
    }

    // The SM's throughput limits a wave of `blocks`, and so does the time that one block would take alone.
    double wave(int blocks, double iterations, double bytes) const {
        if (blocks == 0)
            return 0;
        const double epilogue = rows * columns * bytes / store_rate;
        const double step = overlap(iteration() * (config.threads < 256 ? few_warps_slowdown : 1),
                                    memory_latency / (config.stages - 1));
        const double alone =
            start_latency + iterations * step + (config.warp_k < config.tile.k ? slices_latency : 0);
        return overlap(blocks * (iterations * iteration() + epilogue), alone + epilogue);
    }
};

} // namespace

int resident_blocks(const rl_device &device, const Config &config, int64_t k) {
    const size_t reserved = device.compute_capability >= 80 ? 1024 : 0;
    const auto fitting = static_cast<int>(device.shared_bytes_per_sm / (config.shared_bytes(k) + reserved));
    return std::max(1, std::min(fitting, config.register_blocks));
}

double predict_cycles(const rl_device &device, const Demand &demand, const Config &config,
                      const Split &split) {
    const Model model(device, demand, config);
    const int64_t tiles = count_tiles(demand.shape, config.tile);
    const double k = static_cast<double>(demand.shape.k),
                 result_bytes = static_cast<double>(demand.result_bytes);
    const auto bounded = [&](double cycles) { return overlap(cycles, model.memory_floor()); };
    switch (split.mode) {
    case RL_SPLIT_SERIAL:
        return bounded(model.waves(tiles * split.count, k / split.count, 8)) + reduction_latency +
               turn_latency * split.count;
    case RL_SPLIT_PARALLEL:
        return bounded(model.waves(tiles * split.count, k / split.count, 4)) +
               model.reduction(tiles * split.count, tiles);
    case RL_SPLIT_STREAM:
        return bounded(model.waves(tiles - split.stream_tiles, k, result_bytes) +
                       model.waves(split.stream_blocks, k * split.stream_tiles / split.stream_blocks, 8)) +
               model.reduction(split.stream_tiles + split.stream_blocks, split.stream_tiles);
    default:
        return bounded(model.waves(tiles, k, result_bytes));
    }
}

} // namespace rl::warp
