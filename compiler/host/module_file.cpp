#include "host/module_file.h"

#include "host/device_code.h"
#include "module/serialize.h"

namespace brook::host {

std::string moduleFileOf(const frontend::Program& program, const std::filesystem::path& scratch) {
    const auto isPublic = [&](const ir::Kernel& kernel) {
        return !program.placements.at(kernel.name).isPrivate;
    };
    std::vector<ir::Kernel> kernels;
    for (const ir::Kernel& kernel : program.kernels)
        if (!frontend::isInstance(kernel) && isPublic(kernel)) kernels.push_back(kernel);
    std::vector<frontend::Generic> generics;
    for (const frontend::Generic& generic : program.generics) {
        if (!isPublic(generic.signature)) continue;
        for (frontend::Generic::Instance& instance : generics.emplace_back(generic).instances) {
            kernels.push_back(program.kernels[instance.kernel]);
            instance.kernel = kernels.size() - 1;
        }
    }
    const DeviceCode code(program.source.path, kernels);
    return module::toBytes(code.compile(generics, scratch).module);
}

} // namespace brook::host
