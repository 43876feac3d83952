// The host side of TMA: encoding tensor maps. The driver is reached through the runtime, and is not linked.
#pragma once

#include "ptx/launch.cuh"
#include "ptx/tensor_shape.cuh"

#include <cuda.h>

namespace ptx {

namespace detail {

// Null if the driver lacks it.
inline void *driver_function(const char *name) {
    void *function = nullptr;
    cudaDriverEntryPointQueryResult found;
#if CUDART_VERSION >= 12050
    const cudaError_t status =
        cudaGetDriverEntryPointByVersion(name, &function, 12000, cudaEnableDefault, &found);
#else
    const cudaError_t status = cudaGetDriverEntryPoint(name, &function, cudaEnableDefault, &found);
#endif
    return status == cudaSuccess ? function : nullptr;
}

inline CUtensorMapDataType element_type(const TensorShape &shape) {
    return shape.rounds_to_tf32       ? CU_TENSOR_MAP_DATA_TYPE_TFLOAT32
           : shape.element_bytes == 1 ? CU_TENSOR_MAP_DATA_TYPE_UINT8
           : shape.element_bytes == 2 ? CU_TENSOR_MAP_DATA_TYPE_UINT16
                                      : CU_TENSOR_MAP_DATA_TYPE_UINT32;
}

inline CUtensorMapL2promotion l2_promotion(const TensorShape &shape) {
    return shape.l2_fetch_bytes == 256   ? CU_TENSOR_MAP_L2_PROMOTION_L2_256B
           : shape.l2_fetch_bytes == 128 ? CU_TENSOR_MAP_L2_PROMOTION_L2_128B
           : shape.l2_fetch_bytes == 64  ? CU_TENSOR_MAP_L2_PROMOTION_L2_64B
                                         : CU_TENSOR_MAP_L2_PROMOTION_NONE;
}

} // namespace detail

// Returns 0, or rl_fail(...).
inline int encode_tensor_map(rl_call *call, TensorMap *map, const TensorShape &shape) {
    static const auto encode = reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(
        detail::driver_function("cuTensorMapEncodeTiled"));
    if (encode == nullptr)
        return rl_fail(call, "the driver has no cuTensorMapEncodeTiled");
    const cuuint32_t every_element[5] = {1, 1, 1, 1, 1};
    CUtensorMap encoded;
    const CUresult status =
        encode(&encoded, detail::element_type(shape), static_cast<cuuint32_t>(shape.rank),
               const_cast<void *>(shape.base), shape.sizes, shape.strides + 1, shape.box, every_element,
               CU_TENSOR_MAP_INTERLEAVE_NONE, static_cast<CUtensorMapSwizzle>(shape.swizzle),
               detail::l2_promotion(shape), CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    if (status != CUDA_SUCCESS)
        return rl_fail(call, "cuTensorMapEncodeTiled failed with error %d", static_cast<int>(status));
    memcpy(map, &encoded, sizeof *map);
    return 0;
}

inline int encode_im2col_map(rl_call *call, TensorMap *map, const TensorShape &shape, const PixelWalk &walk) {
    static const auto encode = reinterpret_cast<decltype(&cuTensorMapEncodeIm2col)>(
        detail::driver_function("cuTensorMapEncodeIm2col"));
    if (encode == nullptr)
        return rl_fail(call, "the driver has no cuTensorMapEncodeIm2col");
    cuuint32_t steps[5] = {1, 1, 1, 1, 1};
    for (int axis = 0; axis < shape.rank - 2; axis++)
        steps[axis + 1] = static_cast<cuuint32_t>(walk.steps[axis]);
    CUtensorMap encoded;
    const CUresult status = encode(
        &encoded, detail::element_type(shape), static_cast<cuuint32_t>(shape.rank),
        const_cast<void *>(shape.base), shape.sizes, shape.strides + 1, walk.lower, walk.upper, shape.box[0],
        shape.box[1], steps, CU_TENSOR_MAP_INTERLEAVE_NONE, static_cast<CUtensorMapSwizzle>(shape.swizzle),
        detail::l2_promotion(shape), CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    if (status != CUDA_SUCCESS)
        return rl_fail(call, "cuTensorMapEncodeIm2col failed with error %d", static_cast<int>(status));
    memcpy(map, &encoded, sizeof *map);
    return 0;
}

} // namespace ptx
