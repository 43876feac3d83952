#include "yardsticks/family.cuh"

#include "core/families.cuh"

#include <dlfcn.h>

#include <string>

namespace rl::unfused {

namespace {

std::string own_folder() {
    static const char inside = 0;
    Dl_info self = {};
    const std::string path = dladdr(&inside, &self) != 0 ? self.dli_fname : "";
    return path.substr(0, path.rfind('/') + 1);
}

} // namespace

std::vector<const char *> families_for(rl_call *call) {
    const rl_problem &problem = *call->problem;
    std::vector<const char *> names;
    for (const FamilyRow &row : families)
        if (row.cards.include(call->device->compute_capability) &&
            (row.gemm_operands & bit_of(problem.type)) != 0 &&
            (row.has_tensor_cores || problem.acc != RL_F16))
            names.push_back(row.name);
    if (names.empty() && problem.acc != RL_F16)
        missing_row("families by type", problem.type);
    if (names.empty())
        rl_fail(call, "only tensor cores accumulate in f16, and this case would run on CUDA cores");
    return names;
}

const rl_kernel *load_family(rl_call *call, const char *name) {
    void *const library = dlopen((own_folder() + name + ".so").c_str(), RTLD_NOW | RTLD_LOCAL);
    const void *const kernel = library != nullptr ? dlsym(library, "ridgeline_kernel") : nullptr;
    if (kernel == nullptr)
        rl_fail(call, "needs the %s plug-in beside it: %s", name, dlerror());
    return static_cast<const rl_kernel *>(kernel);
}

} // namespace rl::unfused
