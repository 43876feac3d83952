#include "device/hardware.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/memory.h"
#include "util/text.h"

static bool file_starts_with(const char *folder, const char *name, const char *prefix) {
    char *path = text_format("%s/%s", folder, name);
    FILE *file = fopen(path, "r");
    free(path);
    if (!file)
        return false;
    char line[32];
    bool starts = fgets(line, sizeof line, file) && text_starts_with(line, prefix);
    fclose(file);
    return starts;
}

/* Class 03 is a display or 3D controller; NVIDIA also makes bridges and audio devices. */
static bool is_card(const char *pci_device) {
    return file_starts_with(pci_device, "vendor", "0x10de") && file_starts_with(pci_device, "class", "0x03");
}

static bool any_path(const char *pattern, bool (*test)(const char *path)) {
    const char *root = getenv("RIDGELINE_SYSROOT"); /* a made-up machine, for the tests */
    char *rooted = text_format("%s%s", root ? root : "", pattern);
    glob_t paths = {0};
    bool found = false;
    if (glob(rooted, GLOB_NOSORT, NULL, &paths) == 0)
        for (size_t i = 0; i < paths.gl_pathc && !found; i++)
            found = !test || test(paths.gl_pathv[i]);
    globfree(&paths);
    free(rooted);
    return found;
}

bool nvidia_hardware_present(void) {
    /* Sandboxes, WSL and Jetson have no PCI bus to look at. A container under WSL gets only the driver's own
     * folder. /dev/dxg is no sign, since it serves every maker's cards. */
    static const char *const signs[] = {"/dev/nvidia[0-9]*",
                                        "/dev/nvidiactl",
                                        "/proc/driver/nvidia/gpus/*",
                                        "/usr/lib/wsl/lib/libcuda.so.1",
                                        "/usr/lib/wsl/drivers/*/libcuda.so.1*",
                                        "/dev/nvgpu/igpu0",
                                        "/dev/nvhost-gpu"};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (any_path(signs[i], NULL))
            return true;
    return any_path("/sys/bus/pci/devices/*", is_card);
}
