libemulator_a_SOURCES += \
    kernels/emulator/async_copy.cpp \
    kernels/emulator/bank_passes.cpp \
    kernels/emulator/banks.cpp \
    kernels/emulator/bulk_copy.cpp \
    kernels/emulator/cluster.cpp \
    kernels/emulator/errors.cpp \
    kernels/emulator/fiber.cpp \
    kernels/emulator/global_memory.cpp \
    kernels/emulator/launch.cpp \
    kernels/emulator/matrix.cpp \
    kernels/emulator/mbarrier.cpp \
    kernels/emulator/mma_8bit.cpp \
    kernels/emulator/mma_m8n8k4.cpp \
    kernels/emulator/number.cpp \
    kernels/emulator/races.cpp \
    kernels/emulator/scheduler.cpp \
    kernels/emulator/shared_memory.cpp \
    kernels/emulator/size_limit.cpp \
    kernels/emulator/sync.cpp \
    kernels/emulator/tensor_copy.cpp \
    kernels/emulator/tensor_map.cpp \
    kernels/emulator/wgmma.cpp \
    kernels/emulator/wgmma_8bit.cpp
