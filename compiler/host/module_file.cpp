#include "host/module_file.h"

#include "host/device_code.h"
#include "module/serialize.h"

#include <utility>

namespace brook::host {

std::string moduleFileOf(const frontend::Program& program, const std::filesystem::path& scratch,
                         std::string_view onlyGeneric) {
    const auto isPublic = [&](const ir::Kernel& kernel) {
        return !program.placements.at(kernel.name).isPrivate &&
               (onlyGeneric.empty() || kernel.name == onlyGeneric);
    };
    std::vector<ir::Kernel> kernels;
    const auto addWithParts = [&](size_t index) {
        do kernels.push_back(program.kernels[index++]);
        while (index < program.kernels.size() && module::isNameOfPart(program.kernels[index].name));
    };
    for (size_t index = 0; index < program.kernels.size(); ++index)
        if (!frontend::isInstance(program.kernels[index]) && isPublic(program.kernels[index]))
            addWithParts(index);
    std::vector<frontend::Generic> generics;
    for (const frontend::Generic& generic : program.generics) {
        if (!isPublic(generic.signature)) continue;
        for (frontend::Generic::Instance& instance : generics.emplace_back(generic).instances)
            addWithParts(std::exchange(instance.kernel, kernels.size()));
    }
    const DeviceCode code(program.source.path, kernels);
    return module::toBytes(code.compile(generics, scratch).module);
}

} // namespace brook::host
