libharness_a_SOURCES += \
    src/import/call_counts.c src/import/config_json.c src/import/conv_call.c \
    src/import/cublas_log.c src/import/cublaslt_log.c src/import/cudnn_log.c \
    src/import/cutlass_commands.c src/import/cutlass_kernel_name.c src/import/cutlass_problem.c \
    src/import/cutlass_table.c src/import/formats.c src/import/gemm_call.c \
    src/import/ggml_tests.c src/import/json_text.c src/import/kernel_name.c \
    src/import/model_config.c src/import/number_list.c src/import/torch_ops.c \
    src/import/torch_trace.c src/import/trace_timeline.c src/import/tunableop_results.c
libharness_a_SOURCES += src/import/torch_argument.c src/import/torch_convolution.c \
    src/import/model.c src/import/model_attention.c src/import/model_family.c src/import/model_quantization.c
