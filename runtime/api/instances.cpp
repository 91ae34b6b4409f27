#include "api/instances.h"

#include "api/stream_handle.h"
#include "support/text.h"

#include <algorithm>

namespace brook::runtime {
namespace {

using detail::Argument;
using detail::GenericImage;

/// One of no size is still open.
using Wanted = TypeId;

/// Without `isStrict`, any type that a kernel's parameter would take will do.
bool accepts(const Wanted& wanted, const TypeId& offered, bool isStrict) {
    if (wanted.size == 0) return true;
    return wanted.matches(offered) && (!isStrict || wanted.isSpelledAs(offered));
}

/// As a list of template arguments has it.
std::string nameOf(const Wanted& type) {
    if (type.size == 0) return "?";
    if (type.isUnknown()) return type.describe();
    return std::string(type.name.empty() ? type.spelling : type.name);
}

/// Streams and results settle a type before constants do, since those can be converted.
std::vector<Wanted> deduce(const GenericImage& generic, const ir::Kernel& pattern,
                           std::span<const detail::ElementType> given, const Argument* arguments) {
    std::vector<Wanted> types(generic.typeCount);
    std::ranges::transform(given, types.begin(),
                           [](const detail::ElementType& type) { return TypeId::of(type); });
    for (const bool takesConstants : {false, true}) {
        for (int index = 0; index < generic.parameterCount; ++index) {
            const int type = generic.typeOfParameter[index];
            const ir::Parameter& parameter = pattern.parameters[index];
            const bool isConstant =
                parameter.kind == ir::ParameterKind::Constant && !parameter.isResult();
            if (type < 0 || types[type].size > 0 || isConstant != takesConstants) continue;
            const BasicStream* stream = arguments[index].asStream();
            if (stream)
                types[type] = usableView(*stream).type();
            else if (parameter.kind != ir::ParameterKind::Gather)
                types[type] = TypeId::of(arguments[index].type());
        }
    }
    return types;
}

/// For parameters such as `Complex<T> z<>`, from which `deduce` learns nothing.
bool takesStreams(detail::KernelImage& instance, int count, const Argument* arguments,
                  bool isStrict) {
    const ir::Kernel& kernel = LoadedKernel::of(instance).ir;
    for (int index = 0; index < count; ++index)
        if (const BasicStream* stream = arguments[index].asStream();
            stream && kernel.parameters[index].role != ir::Role::Packed &&
            !accepts(usableView(*stream).type(), TypeId::of(kernel.parameters[index].element),
                     isStrict && kernel.parameters[index].element.isStruct))
            return false;
    return true;
}

int choose(const GenericImage& generic, const std::vector<Wanted>& wanted,
           const Argument* arguments) {
    std::vector<int> found;
    for (const bool isStrict : {true, false}) {
        for (int instance = 0; instance < generic.instanceCount; ++instance) {
            bool suits = true;
            for (int type = 0; suits && type < generic.typeCount; ++type)
                suits = accepts(wanted[type],
                                TypeId::of(generic.types[instance * generic.typeCount + type]),
                                isStrict);
            if (suits) found.push_back(instance);
        }
        if (!found.empty()) break;
    }
    for (const bool isStrict : {false, true}) {
        const auto refuses = [&](int instance) {
            return !takesStreams(*generic.instances[instance], generic.parameterCount, arguments,
                                 isStrict);
        };
        if (found.size() > 1 && !(isStrict && std::ranges::all_of(found, refuses)))
            std::erase_if(found, refuses);
    }
    if (found.size() == 1) return found[0];
    const std::string types = join(wanted, ", ", nameOf);
    if (found.empty())
        Call::refuse(concat("it has no instance for <", types, ">; add 'template kernel void ",
                            generic.name, '<', types, ">(...);' to its file"));
    Call::refuse(concat("several instances suit <", types, ">; name the types, as in ",
                        generic.name, "<float>(...)"));
}

} // namespace

detail::KernelImage& chooseInstance(const GenericImage& generic,
                                    std::span<const detail::ElementType> types,
                                    const Argument* arguments) {
    const ir::Kernel& pattern = LoadedKernel::of(*generic.instances[0]).ir;
    return *generic
                .instances[choose(generic, deduce(generic, pattern, types, arguments), arguments)];
}

} // namespace brook::runtime
