// The C API's functions on modules.
#include "api/c/handles.h"
#include "api/c/status.h"
#include "api/c/types.h"
#include "kernel/loaded_module.h"

#include <algorithm>
#include <map>
#include <mutex>

namespace brook::runtime::c {
namespace {

brook_parameter_kind kindOf(module::ParameterKind kind) {
    using enum module::ParameterKind;
    switch (kind) {
    case Constant: break;
    case Input: return BROOK_INPUT;
    case Iterator: return BROOK_ITERATOR;
    case Output: return BROOK_OUTPUT;
    case Gather: return BROOK_GATHER;
    case Scatter: return BROOK_SCATTER;
    case Packed: return BROOK_PACKED;
    case Result: return BROOK_RESULT;
    }
    return BROOK_CONSTANT;
}

/// A brook_module, with all that it points to.
class ModuleDescription : public brook_module {
public:
    explicit ModuleDescription(LoadedModule& loaded) {
        const module::Module& contents = loaded.contents();
        kernels_.reserve(contents.kernels.size() + contents.generics.size());
        for (size_t index = 0; index < contents.kernels.size(); ++index)
            add(contents.kernels[index].signature, loaded.kernels()[index], {});
        for (size_t index = 0; index < contents.generics.size(); ++index)
            add(contents.generics[index].signature, loaded.generics()[index],
                contents.generics[index].typeOfParameter);
        for (const brook_kernel& kernel : kernels_)
            if (!module::isNameOfPart(kernel.name)) listed_.push_back(kernel);
        brook_module::operator=({contents.name.c_str(), listed_.data(), listed_.size()});
    }

    static const brook_module* of(LoadedModule& loaded) {
        static std::mutex mutex;
        static auto& known = *new std::map<const LoadedModule*, ModuleDescription>;
        const std::lock_guard lock(mutex);
        return &known.try_emplace(&loaded, loaded).first->second;
    }

private:
    void add(const module::Signature& signature, const Kernel& kernel,
             std::span<const int> typeOfParameter) {
        std::vector<brook_parameter>& parameters = parameters_.emplace_back();
        for (const module::Parameter& each : signature.parameters) {
            const bool isOpen = !typeOfParameter.empty() && typeOfParameter[parameters.size()] >= 0;
            const auto& extents = extents_.emplace_back(each.extents.rbegin(), each.extents.rend());
            parameters.push_back({each.name.c_str(), kindOf(each.kind),
                                  isOpen ? nullptr : types_.describe(each.type), each.rank,
                                  extents.empty() ? nullptr : extents.data()});
        }
        kernels_.push_back({signature.name.c_str(), parameters.data(), parameters.size(),
                            &callees_.emplace_back(Callee{kernel, kernels_.data()})});
    }

    TypeTable types_;
    std::deque<std::vector<int64_t>> extents_;
    std::deque<std::vector<brook_parameter>> parameters_;
    std::deque<Callee> callees_;
    std::vector<brook_kernel> kernels_;
    std::vector<brook_kernel> listed_; ///< Those that a program may call.
};

std::span<const brook_kernel> kernelsOf(const brook_module& module) {
    return {module.kernels, module.kernel_count};
}

const brook_kernel* findKernel(const brook_module& module, std::string_view name) {
    for (const brook_kernel& kernel : kernelsOf(module))
        if (kernel.name == name) return &kernel;
    const auto nameOf = [](const brook_kernel& kernel) { return kernel.name; };
    refuse(concat(module.name, " has no kernel '", name, "'; it has ",
                  module.kernel_count > 0 ? join(kernelsOf(module), ", ", nameOf) : "none"));
}

const brook_type* findType(const brook_module* module, std::string_view name) {
    if (const brook_type* type = builtInType(name)) return type;
    if (!module)
        refuse(concat('\'', name, "' is no scalar or vector; give the module that has it"));
    for (const brook_kernel& kernel : kernelsOf(*module))
        for (const brook_parameter& each : std::span(kernel.parameters, kernel.parameter_count))
            if (const brook_type* type = each.type ? partNamed(*each.type, name) : nullptr)
                return type;
    refuse(concat("no kernel of ", module->name, " has a parameter with the type '", name, '\''));
}

} // namespace
} // namespace brook::runtime::c

using namespace brook::runtime::c;
using brook::runtime::LoadedModule;

brook_status brook_load_module(const char* path, const brook_module** module) {
    return give(__func__, BROOK_BAD_MODULE, module, "module", [&] {
        return ModuleDescription::of(LoadedModule::fromFile(required(path, "path")));
    });
}

brook_status brook_load_module_bytes(const void* bytes, size_t size, const brook_module** module) {
    return give(__func__, BROOK_BAD_MODULE, module, "module", [&] {
        const auto* first = static_cast<const char*>(required(bytes, "bytes"));
        return ModuleDescription::of(LoadedModule::fromBytes({first, size}));
    });
}

brook_status brook_find_kernel(const brook_module* module, const char* name,
                               const brook_kernel** kernel) {
    return give(__func__, BROOK_FAILED, kernel, "kernel",
                [&] { return findKernel(*required(module, "module"), required(name, "name")); });
}

brook_status brook_find_type(const brook_module* module, const char* name,
                             const brook_type** type) {
    return give(__func__, BROOK_FAILED, type, "type",
                [&] { return findType(module, required(name, "name")); });
}
