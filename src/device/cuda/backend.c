/* Opens a card, and manages its memory and stream. */
#include "device/cuda/backend.h"

#include <math.h>
#include <stdlib.h>

#include "device/card.h"
#include "device/cuda/bench.h"
#include "device/cuda/graph.h"
#include "device/cuda/roofs.h"
#include "util/text.h"

/* Declared here because some toolkits package cuda_profiler_api.h apart. */
cudaError_t cudaProfilerStart(void);
cudaError_t cudaProfilerStop(void);

cudaStream_t card_stream;
rl_device card_limits;

static cudaError_t first_error;
static cudaMemPool_t pool; /* NULL where the card has none */

void note_error(cudaError_t error) {
    if (first_error == cudaSuccess)
        first_error = error;
}

static bool report_errors(failure *why) {
    note_error(cudaGetLastError());
    return first_error == cudaSuccess || refuse(why, EXIT_KERNEL, "%s (%s)", cudaGetErrorString(first_error),
                                                cudaGetErrorName(first_error));
}

static bool wait_for_stream(failure *why) {
    note_error(cudaStreamSynchronize(card_stream));
    return report_errors(why);
}

static bool wait_for_all(failure *why) {
    note_error(cudaDeviceSynchronize());
    return report_errors(why);
}

static void *order_with_default_stream(void) {
    note_error(cudaStreamSynchronize(card_stream));
    note_error(cudaStreamDestroy(card_stream));
    note_error(cudaStreamCreateWithFlags(&card_stream, cudaStreamDefault));
    return card_stream;
}

static void *allocate(size_t bytes) {
    void *memory = NULL;
    bytes = bytes ? bytes : 1;
    if (bytes > card_limits.memory_bytes)
        return NULL;
    cudaError_t error =
        pool ? cudaMallocFromPoolAsync(&memory, bytes, pool, card_stream) : cudaMalloc(&memory, bytes);
    if (error == cudaErrorMemoryAllocation)
        cudaGetLastError();
    else
        note_error(error);
    return error == cudaSuccess ? memory : NULL;
}

static void release(void *memory) {
    if (memory)
        note_error(pool ? cudaFreeAsync(memory, card_stream) : cudaFree(memory));
}

static size_t available_bytes(void) {
    size_t free_bytes = 0, total_bytes = 0;
    uint64_t reserved = 0, used = 0;
    note_error(cudaMemGetInfo(&free_bytes, &total_bytes));
    if (pool) {
        note_error(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReservedMemCurrent, &reserved));
        note_error(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &used));
    }
    return free_bytes + (reserved - used);
}

static void fill(void *memory, int byte, size_t bytes) {
    if (bytes)
        note_error(cudaMemsetAsync(memory, byte, bytes, card_stream));
}

/* Ridgeline's host memory is pageable, and the runtime is done with such memory when this returns. */
static void copy(void *to, const void *from, size_t bytes) {
    if (bytes)
        note_error(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, card_stream));
}

static void set_profiling(bool on) {
    note_error(on ? cudaProfilerStart() : cudaProfilerStop());
}

static bool explain(cudaError_t error, int index, failure *why) {
    int driver = 0;
    cudaDriverGetVersion(&driver);
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    if (driver == 0 || error == cudaErrorStubLibrary)
        return refuse(why, EXIT_ENVIRONMENT,
                      "NVIDIA's driver (libcuda.so.1) cannot be loaded. "
                      "Install the driver or, in a container, pass the card in");
    if (error == cudaErrorInsufficientDriver)
        return refuse(why, EXIT_ENVIRONMENT,
                      "the driver supports CUDA %d.%d and this build needs %d.%d. Update the driver, or "
                      "build with an older toolkit",
                      driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
    if (error == cudaErrorNoDevice && visible)
        return refuse(why, EXIT_ENVIRONMENT, "every card is hidden by CUDA_VISIBLE_DEVICES='%s'", visible);
    if (error == cudaErrorNoDevice)
        return refuse(why, EXIT_ENVIRONMENT,
                      "CUDA sees no card. Check nvidia-smi, and that "
                      "this user or job may open /dev/nvidia*");
    if (error == cudaErrorDevicesUnavailable || error == cudaErrorMemoryAllocation)
        return refuse(why, EXIT_ENVIRONMENT, "card %d is busy: %s", index, cudaGetErrorString(error));
    if (error == cudaErrorNoKernelImageForDevice)
        return refuse(why, EXIT_ENVIRONMENT,
                      "this build has no device code for the %s. Build again with CUDA_ARCHS=%d",
                      card_limits.name, card_limits.compute_capability);
    return refuse(why, EXIT_ENVIRONMENT, "cannot use card %d: %s (%s)", index, cudaGetErrorString(error),
                  cudaGetErrorName(error));
}

static int attribute(enum cudaDeviceAttr name, int index) {
    int value = 0;
    return cudaDeviceGetAttribute(&value, name, index) == cudaSuccess ? value : 0;
}

static bool read_limits(int index, struct cudaDeviceProp *properties, failure *why) {
    int count = 0;
    cudaError_t error = cudaGetDeviceCount(&count);
    if (error == cudaSuccess && index >= count)
        return refuse(why, EXIT_ENVIRONMENT, "there is no card %d: CUDA sees %d, numbered from 0", index,
                      count);
    if (error == cudaSuccess)
        error = cudaGetDeviceProperties(properties, index);
    if (error != cudaSuccess)
        return explain(error, index, why);
    double transfers_per_second = 2e3 * attribute(cudaDevAttrMemoryClockRate, index);
    card_limits = (rl_device){
        .compute_capability = 10 * properties->major + properties->minor,
        .sm_count = properties->multiProcessorCount,
        .shared_bytes_per_block = properties->sharedMemPerBlockOptin,
        .shared_bytes_per_sm = properties->sharedMemPerMultiprocessor,
        .l2_bytes = (size_t)properties->l2CacheSize,
        .memory_bytes = properties->totalGlobalMem,
        .clock_hz = 1e3 * attribute(cudaDevAttrClockRate, index),
        .memory_bytes_per_second =
            transfers_per_second * attribute(cudaDevAttrGlobalMemoryBusWidth, index) / 8,
    };
    TEXT_SET(card_limits.name, "%s", properties->name);
    return true;
}

static bool identify(int index, card_record *card, failure *why) {
    struct cudaDeviceProp properties;
    if (!read_limits(index, &properties, why))
        return false;
    *card = (card_record){
        .uuid = "GPU",
        .compute_capability = card_limits.compute_capability,
        .sm_count = card_limits.sm_count,
        .memory_bytes = (int64_t)card_limits.memory_bytes,
        .l2_bytes = (int64_t)card_limits.l2_bytes,
        .shared_bytes_per_block = (int64_t)card_limits.shared_bytes_per_block,
        .max_clock_mhz = card_limits.clock_hz / 1e6,
        .power_limit_w = NAN,
    };
    TEXT_SET(card->name, "%s", card_limits.name);
    for (int i = 0; i < 16; i++)
        TEXT_APPEND(card->uuid, "%s%02x", i % 2 == 0 && i != 2 && i <= 10 ? "-" : "",
                    (unsigned char)properties.uuid.bytes[i]);
    int driver = 0;
    cudaDriverGetVersion(&driver);
    TEXT_SET(card->driver, "CUDA %d.%d", driver / 1000, driver % 1000 / 10);
    return true;
}

/* A pool spares each of a case's many allocations a trip to the driver. */
static cudaError_t create_pool(int index) {
    if (!attribute(cudaDevAttrMemoryPoolsSupported, index))
        return cudaSuccess;
    struct cudaMemPoolProps properties = {.allocType = cudaMemAllocationTypePinned,
                                          .location = {.type = cudaMemLocationTypeDevice, .id = index}};
    uint64_t kept_bytes = card_limits.memory_bytes / 8;
    cudaError_t error = cudaMemPoolCreate(&pool, &properties);
    return error ? error : cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept_bytes);
}

static const card_operations operations = {
    .capture = graph_capture,
    .replay = graph_replay,
    .discard = graph_discard,
    .order_with_default_stream = order_with_default_stream,
    .wait_for_all = wait_for_all,
    .displace_cache = bench_displace_cache,
    .close_gate = bench_close_gate,
    .open_gate = bench_open_gate,
    .start_timer = bench_start_timer,
    .stop_timer = bench_stop_timer,
    .timer_us = bench_timer_us,
    .watch_for_gaps = bench_watch_for_gaps,
    .measure_roofs = roofs_measure,
    .queue_empty_kernel = bench_queue_empty_kernel,
    .set_profiling = set_profiling,
};

/* Each plug-in has a runtime of its own, and they all adopt the context that this makes current. */
static bool open_card(int index, device *opened, failure *why) {
    struct cudaDeviceProp properties;
    if (!read_limits(index, &properties, why))
        return false;
    cudaError_t error = cudaSetDevice(index);
    error = error ? error : cudaStreamCreateWithFlags(&card_stream, cudaStreamNonBlocking);
    error = error ? error : create_pool(index);
    error = error ? error : bench_open();
    if (error)
        return explain(error, index, why);
    *opened = (device){
        .index = index,
        .limits = card_limits,
        .stream = card_stream,
        .allocate = allocate,
        .release = release,
        .available_bytes = available_bytes,
        .fill = fill,
        .copy = copy,
        .wait = wait_for_stream,
        .card = &operations,
    };
    return true;
}

static bool describe_current(rl_device *card, failure *why) {
    struct cudaDeviceProp properties;
    int index = 0;
    cudaError_t error = cudaGetDevice(&index);
    if (error ? !explain(error, index, why) : !read_limits(index, &properties, why))
        return false;
    *card = card_limits;
    return true;
}

/* device.c finds it by name. */
__attribute__((visibility("default")))
const device_module ridgeline_cuda_module = {identify, open_card, describe_current};
