/* Chooses between the host and the CUDA module. */
#include "device/device.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

#include "device/card.h"
#include "device/hardware.h"
#include "device/host.h"
#include "device/sensors.h"
#include "util/own_files.h"

static const device_module *load_cuda_module(failure *why) {
    char *path = library_path("modules/cuda.so");
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const device_module *module = library ? dlsym(library, "ridgeline_cuda_module") : NULL;
    if (!module && access(path, F_OK) != 0)
        failure_set(why, EXIT_ENVIRONMENT,
                    "this build has no device code. Install the CUDA Toolkit, or say where it is with "
                    "CUDA_HOME or --with-cuda, and build again");
    else if (!module)
        failure_set(why, EXIT_ENVIRONMENT, "cannot load the CUDA module: %s", dlerror());
    free(path);
    return module;
}

static const device_module *module_for(int index, failure *why) {
    if (index == DEVICE_HOST)
        return &host_module;
    if (!nvidia_hardware_present()) {
        failure_set(why, EXIT_ENVIRONMENT,
                    "there is no card %d: this machine has no NVIDIA hardware. --device host validates "
                    "kernels on the emulator",
                    index);
        return NULL;
    }
    return load_cuda_module(why);
}

bool device_identify(int index, card_record *card, failure *why) {
    const device_module *module = module_for(index, why);
    if (!module || !module->identify(index, card, why))
        return false;
    if (index != DEVICE_HOST)
        sensors_open(card);
    return true;
}

bool device_open(int index, device *opened, failure *why) {
    const device_module *module = module_for(index, why);
    return module && module->open(index, opened, why);
}
