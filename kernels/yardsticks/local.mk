cuda_plugins += cuda/direct
cuda_direct_sources = kernels/yardsticks/direct.cu

if HAVE_CUBLAS
cuda_plugins += cuda/dequantise cuda/padded
endif
cuda_padded_sources = kernels/yardsticks/padded.c $(around_lt)
cuda_padded_archives = obj/cuda/passes.a
cuda_padded_flags = $(CUBLAS_CPPFLAGS)
cuda_padded_libs = $(CUBLAS_LIBS)

cuda_dequantise_sources = kernels/yardsticks/dequantise.c $(around_lt)
cuda_dequantise_archives = obj/cuda/passes.a
cuda_dequantise_flags = $(CUBLAS_CPPFLAGS)
cuda_dequantise_libs = $(CUBLAS_LIBS)

kernel_families += unfused
unfused_sources = kernels/yardsticks/family.cu kernels/yardsticks/unfused.cu
host_unfused_libs = -ldl

## It runs the other families' GEMMs, and loads them from its own folder.
lib/host/unfused.so: | host-gemm-families
lib/cuda/unfused.so: | cuda-gemm-families
