libharness_a_SOURCES += src/check/audit.c \
    src/check/checker.c \
    src/check/diagnose/address_fit.c \
    src/check/diagnose/altered_formula.c \
    src/check/diagnose/cause.c \
    src/check/diagnose/describe.c \
    src/check/diagnose/diagnose.c \
    src/check/diagnose/element_fit.c \
    src/check/diagnose/epilogue_fit.c \
    src/check/diagnose/epilogue_model.c \
    src/check/diagnose/evidence.c \
    src/check/diagnose/gate_fit.c \
    src/check/diagnose/group_fit.c \
    src/check/diagnose/intermediate_fit.c \
    src/check/diagnose/memory_map.c \
    src/check/diagnose/one_hot.c \
    src/check/diagnose/poison.c \
    src/check/diagnose/rounding_fit.c \
    src/check/diagnose/scale_fit.c \
    src/check/diagnose/shrink.c \
    src/check/diagnose/state.c \
    src/check/diagnose/sum_fit.c \
    src/check/diagnose/terms.c \
    src/check/diagnose/trace.c \
    src/check/dump/files.c \
    src/check/dump/npy.c \
    src/check/examination.c \
    src/check/extremes_pass.c \
    src/check/passes.c \
    src/check/precision_probes.c \
    src/check/reference/engine.c \
    src/check/reference/exact_inputs.c \
    src/check/reference/extreme_inputs.c \
    src/check/reference/flips.c \
    src/check/reference/host_backend.c \
    src/check/reference/inputs.c \
    src/check/reference/reference.c \
    src/check/standard.c \
    src/check/trial.c

cuda_plugins += modules/check
modules_check_sources = src/check/reference/device_backend.cu
