baselines = kernels/baselines

## The plans need no header of CUDA's, so that `ridgeline code` can follow them too.
baseline_plans = kernels/baselines/matrix.c kernels/baselines/output.c kernels/baselines/product.c \
    kernels/baselines/sequence.c kernels/baselines/group_runs.c kernels/baselines/lt/choice.c \
    kernels/baselines/lt/calls.c kernels/baselines/cudnn/choice.c kernels/baselines/cudnn/sequence.c \
    kernels/baselines/cudnn/spec.c

cuda_archives += cuda/passes
cuda_passes_sources = $(baseline_plans) $(baselines)/staging.c $(baselines)/passes/finish.cu \
    $(baselines)/passes/scales.cu $(baselines)/passes/shift.cu $(baselines)/passes/transpose.cu

if HAVE_CUDNN
cuda_plugins += cuda/cudnn
endif
if HAVE_CUBLAS
cuda_plugins += cuda/cublas cuda/cublaslt cuda/im2col
endif

around_blas = $(baselines)/blas.c $(baselines)/cublas_types.c
around_lt = $(baselines)/lt/listing.c $(baselines)/lt/matmul.c $(baselines)/lt/neighbours.c \
    $(baselines)/lt/running.c $(baselines)/lt/step.c $(baselines)/lt/streams.c $(baselines)/lt/tiles.c \
    $(baselines)/cublas_types.c

cuda_cublas_sources = $(baselines)/cublas.c $(baselines)/blas_groups.c $(around_blas)
cuda_cublas_archives = obj/cuda/passes.a
cuda_cublas_flags = $(CUBLAS_CPPFLAGS)
cuda_cublas_libs = $(CUBLAS_LIBS)

cuda_cublaslt_sources = $(baselines)/cublaslt.c $(around_lt)
cuda_cublaslt_archives = obj/cuda/passes.a
cuda_cublaslt_flags = $(CUBLAS_CPPFLAGS)
cuda_cublaslt_libs = $(CUBLAS_LIBS)

cuda_im2col_sources = $(baselines)/im2col.c $(baselines)/passes/unfold.cu $(around_blas)
cuda_im2col_archives = obj/cuda/passes.a
cuda_im2col_flags = $(CUBLAS_CPPFLAGS)
cuda_im2col_libs = $(CUBLAS_LIBS)

cuda_cudnn_sources = $(baselines)/cudnn/builder.c $(baselines)/cudnn/catalog.c $(baselines)/cudnn/cudnn.c \
    $(baselines)/cudnn/engine.c $(baselines)/cudnn/graph.c $(baselines)/cudnn/kernel_names.c \
    $(baselines)/cudnn/listing.c
cuda_cudnn_archives = obj/cuda/passes.a
cuda_cudnn_flags = $(CUDNN_CPPFLAGS)
cuda_cudnn_libs = $(CUDNN_LIBS)
