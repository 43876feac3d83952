// The host side: launching on the call's stream, and asking about the card.
// Unless it says otherwise, a function returns 0, or rl_fail(...).
#pragma once

#include "ptx/compiler.cuh"
#include "ptx/launch_shape.cuh"

namespace ptx {

// For rl_kernel.target.
constexpr rl_target target = RL_TARGET_CUDA;

template <class Parameters>
using Kernel = void (*)(Parameters);

namespace detail {

inline int check(rl_call *call, const char *what, cudaError_t status) {
    if (status == cudaSuccess)
        return 0;
    cudaGetLastError(); // or the next caller would be blamed for it
    return rl_fail(call, "%s: %s", what, cudaGetErrorString(status));
}

inline cudaStream_t stream(const rl_call *call) {
    return static_cast<cudaStream_t>(call->stream);
}

inline dim3 to_dim3(Extent extent) {
    return {static_cast<unsigned>(extent.x), static_cast<unsigned>(extent.y),
            static_cast<unsigned>(extent.z)};
}

// It never lowers the allowance, on which an earlier plan may rely.
inline cudaError_t allow_shared_bytes(const void *kernel, size_t bytes) {
    cudaFuncAttributes allowed;
    if (bytes <= 48 * 1024 || (cudaFuncGetAttributes(&allowed, kernel) == cudaSuccess &&
                               bytes <= static_cast<size_t>(allowed.maxDynamicSharedSizeBytes)))
        return cudaSuccess;
    return cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(bytes));
}

inline int code_architecture(const void *kernel) {
    cudaFuncAttributes attributes;
    if (cudaFuncGetAttributes(&attributes, kernel) == cudaSuccess)
        return attributes.ptxVersion;
    cudaGetLastError();
    return 0;
}

// The result points into `attributes`.
inline cudaLaunchConfig_t configure(const Launch &launch, cudaLaunchAttribute (&attributes)[2]) {
    cudaLaunchConfig_t config = {};
    config.gridDim = to_dim3(launch.grid);
    config.blockDim = dim3(static_cast<unsigned>(launch.threads));
    config.dynamicSmemBytes = launch.shared_bytes;
    config.attrs = attributes;
    const dim3 cluster = to_dim3(launch.cluster);
    if (cluster.x * cluster.y * cluster.z > 1) {
        attributes[0].id = cudaLaunchAttributeClusterDimension;
        attributes[0].val.clusterDim = {cluster.x, cluster.y, cluster.z};
        config.numAttrs = 1;
    }
    return config;
}

inline int ready_launch(rl_call *call, const void *kernel, Launch &launch) {
    // Code compiled for an older card has no wait in it, even when it runs on a newer one.
    launch.dependent = launch.dependent && code_architecture(kernel) >= 90;
    return check_launch(call, launch) != 0
               ? -1
               : check(call, launch.name, allow_shared_bytes(kernel, launch.shared_bytes));
}

inline int launch(rl_call *call, const void *kernel, const Launch &launch, const void *parameters) {
    cudaLaunchAttribute attributes[2] = {};
    cudaLaunchConfig_t config = configure(launch, attributes);
    config.stream = stream(call);
    if (launch.dependent) {
        cudaLaunchAttribute &attribute = attributes[config.numAttrs++];
        attribute.id = cudaLaunchAttributeProgrammaticStreamSerialization;
        attribute.val.programmaticStreamSerializationAllowed = 1;
    }
    void *arguments[] = {const_cast<void *>(parameters)};
    return check(call, launch.name, cudaLaunchKernelExC(&config, kernel, arguments));
}

} // namespace detail

// All of a launch that need be done only once.
template <class Parameters>
int ready_launch(rl_call *call, Kernel<Parameters> kernel, Launch &launch) {
    return detail::ready_launch(call, reinterpret_cast<const void *>(kernel), launch);
}

template <class Parameters>
int launch_readied(rl_call *call, Kernel<Parameters> kernel, const Launch &launch,
                   const Parameters &parameters) {
    return detail::launch(call, reinterpret_cast<const void *>(kernel), launch, &parameters);
}

template <class Parameters>
int launch(rl_call *call, Kernel<Parameters> kernel, Launch launch, const Parameters &parameters) {
    return ready_launch(call, kernel, launch) != 0 ? -1 : launch_readied(call, kernel, launch, parameters);
}

// Sets bytes of device memory, in order with the launches.
inline int fill(rl_call *call, void *destination, int byte, size_t bytes) {
    return detail::check(call, "memset", cudaMemsetAsync(destination, byte, bytes, detail::stream(call)));
}

// For prepare: copies to the plan buffer, and has finished with `source` when it returns.
inline int upload_plan(rl_call *call, size_t plan_offset, const void *source, size_t bytes) {
    cudaError_t status = cudaMemcpyAsync(static_cast<char *>(call->plan) + plan_offset, source, bytes,
                                         cudaMemcpyHostToDevice, detail::stream(call));
    if (status == cudaSuccess)
        status = cudaStreamSynchronize(detail::stream(call));
    return detail::check(call, "uploading the plan", status);
}

// The ptx::architecture of the code that this card would run, or 0 if the build has none for it.
template <class Parameters>
int code_architecture(Kernel<Parameters> kernel) {
    return detail::code_architecture(reinterpret_cast<const void *>(kernel));
}

// How many blocks one SM holds at a time; 0 if the kernel cannot run.
template <class Parameters>
int blocks_per_sm(const rl_call *, Kernel<Parameters> kernel, int threads, size_t shared_bytes) {
    int blocks = 0;
    if (detail::allow_shared_bytes(reinterpret_cast<const void *>(kernel), shared_bytes) == cudaSuccess &&
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, shared_bytes) == cudaSuccess)
        return blocks;
    cudaGetLastError();
    return 0;
}

// How many of a launch's clusters the card holds at a time; 0 if it cannot run. The grid is ignored.
template <class Parameters>
int resident_clusters(const rl_call *call, Kernel<Parameters> kernel, Launch launch) {
    launch.grid = launch.cluster;
    cudaLaunchAttribute attributes[2] = {};
    const cudaLaunchConfig_t config = detail::configure(launch, attributes);
    if (config.numAttrs == 0)
        return call->device->sm_count * blocks_per_sm(call, kernel, launch.threads, launch.shared_bytes);
    int clusters = 0;
    if (detail::allow_shared_bytes(reinterpret_cast<const void *>(kernel), launch.shared_bytes) ==
            cudaSuccess &&
        cudaOccupancyMaxActiveClusters(&clusters, kernel, &config) == cudaSuccess)
        return clusters;
    cudaGetLastError();
    return 0;
}

// The emulator declines a case that would take it too long.
inline int decline_if_too_big_to_emulate(rl_call *) {
    return 0;
}

} // namespace ptx
