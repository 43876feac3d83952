kernel_archives += warp
warp_sources = kernels/warp/b2b/fused.cu kernels/warp/candidates.cu kernels/warp/conv/conv.cu \
    kernels/warp/conv/depthwise.cu kernels/warp/conv/depthwise_gradient.cu \
    kernels/warp/conv/few_channels.cu kernels/warp/conv/geometry.cu kernels/warp/conv/implicit.cu \
    kernels/warp/conv/operands.cu kernels/warp/conv/placement.cu kernels/warp/conv/slices.cu \
    kernels/warp/cost_model.cu kernels/warp/gemm.cu kernels/warp/general/plan.cu
