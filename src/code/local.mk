code_sources = src/code/blas_arguments.c src/code/call_cublas.c src/code/call_cublaslt.c src/code/call_cudnn.c \
    src/code/call_library.c src/code/operands.c src/code/program.c src/code/template.c src/code/winner.c \
    $(baseline_plans)
libharness_a_SOURCES += $(code_sources)
## A program is planned by the baselines' own code.
$(code_sources:.c=.o) obj/tests/unit/baseline_names_test.c.o obj/tests/unit/baseline_output_test.c.o: \
    AM_CPPFLAGS += -I$(srcdir)/kernels

embedded_files += src/code/templates/cublas_call.c.in \
    src/code/templates/cublaslt_calls.c.in \
    src/code/templates/cublaslt_matmul.c.in \
    src/code/templates/cudnn_call.c.in \
    src/code/templates/library_call.c.in \
    src/code/templates/program_head.c.in \
    src/code/templates/program_tail.c.in \
    src/code/templates/reference_b2b.c.in \
    src/code/templates/reference_conv.c.in \
    src/code/templates/reference_product.c.in \
    src/code/winner.sql
