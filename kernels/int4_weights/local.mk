kernel_archives += int4_weights
int4_weights_sources = kernels/int4_weights/pack.cu kernels/int4_weights/problem.cu
