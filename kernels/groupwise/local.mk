kernel_archives += groupwise
groupwise_least_arch = 80
groupwise_sources = kernels/groupwise/gradient.cu kernels/groupwise/gradient_sum.cu \
    kernels/groupwise/groupwise.cu kernels/groupwise/sweep.cu
