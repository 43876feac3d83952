kernel_archives += tiny_batch
tiny_batch_sources = kernels/tiny_batch/kernels.cu kernels/tiny_batch/options.cu kernels/tiny_batch/tiny_batch.cu
