libharness_a_SOURCES += src/ops/b2b.c src/ops/conv.c src/ops/conv_mistakes.c src/ops/gemm.c src/ops/grouped.c
libharness_a_SOURCES += src/ops/groups.c src/ops/low_precision.c src/ops/matrices.c src/ops/size_list.c
libharness_a_SOURCES += src/ops/drawing.c src/ops/formula.c src/ops/key.c src/ops/operation.c src/ops/tensor.c
