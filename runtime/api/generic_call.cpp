// Chooses the instance of a generic kernel that suits a call.
#include "call.h"
#include "failed_call.h"
#include "launch/numbers.h"
#include "stream_handle.h"
#include "support/text.h"

#include <algorithm>
#include <forward_list>

namespace brook::runtime {
namespace {

using detail::Argument;
using detail::GenericImage;

/// One of no size is still open.
using Wanted = TypeId;

/// Without `isStrict`, any type that a kernel's parameter would take will do.
bool accepts(const Wanted& wanted, const TypeId& offered, bool isStrict) {
    if (wanted.size == 0) return true;
    const bool isAlike =
        wanted.spelling.empty() ? wanted == offered : wanted.spelling == offered.spelling;
    return wanted.matches(offered) && (isAlike || !isStrict);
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
            const bool isConstant = pattern.parameters[index].kind == ir::ParameterKind::Constant;
            if (type < 0 || types[type].size > 0 || isConstant != takesConstants) continue;
            const BasicStream* stream = arguments[index].asStream();
            if (stream)
                types[type] = usableView(*stream).storage->type();
            else if (pattern.parameters[index].kind != ir::ParameterKind::Gather)
                types[type] = TypeId::of(arguments[index].type());
        }
    }
    return types;
}

int choose(const GenericImage& generic, const std::vector<Wanted>& wanted) {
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
    if (found.size() == 1) return found[0];
    const std::string types = join(wanted, ", ", nameOf);
    if (found.empty())
        Call::refuse(concat("it has no instance for <", types, ">; add 'template kernel void ",
                            generic.name, '<', types, ">(...);' to its file"));
    Call::refuse(concat("several instances suit <", types, ">; name the types, as in ",
                        generic.name, "<float>(...)"));
}

/// A call's arguments, with its generic constants in the instance's own types.
class Converted {
public:
    Converted(const GenericImage& generic, const ir::Kernel& instance, const Argument* given)
        : arguments_(given, given + generic.parameterCount) {
        for (int index = 0; index < generic.parameterCount; ++index)
            if (generic.typeOfParameter[index] >= 0 && !given[index].asStream())
                fit(arguments_[index], instance.parameters[index]);
    }

    const Argument* arguments() const { return arguments_.data(); }

private:
    void fit(Argument& argument, const ir::Parameter& parameter) {
        const ir::Element& element = parameter.element;
        const TypeId given = TypeId::of(argument.type());
        if (parameter.kind == ir::ParameterKind::Gather || given.matches(TypeId::of(element)))
            return;
        const auto number = decodeScalar(argument.type(), argument.data());
        if (!number || element.isStruct || parameter.isWritten())
            Call::refuse(
                concat('\'', parameter.name, "' needs ", element.name, ", not ", nameOf(given)));
        std::vector<std::byte>& bytes = values_.emplace_front(element.size);
        encode(element, std::vector(element.fields.size(), *number), bytes.data());
        argument = Argument(bytes.data(), bytes.size());
    }

    std::vector<Argument> arguments_;
    std::forward_list<std::vector<std::byte>> values_;
};

} // namespace
} // namespace brook::runtime

void brook::detail::call(const GenericImage& generic, const ElementType* types, int typeCount,
                         const Argument* arguments) {
    using namespace runtime;
    // The first instance keeps the execution domain for all, and has the outputs that all have.
    KernelImage& first = *generic.instances[0];
    KernelImage* chosen = nullptr;
    std::optional<Converted> converted;
    const auto prepare = [&] {
        const ExecutionDomain domain = ExecutionDomain::take(first);
        KernelImage& instance =
            *generic.instances[choose(generic, deduce(generic, LoadedKernel::of(first).ir,
                                                      {types, types + typeCount}, arguments))];
        converted.emplace(generic, LoadedKernel::of(instance).ir, arguments);
        if (domain.isSet()) ExecutionDomain::of(instance) = domain;
        chosen = &instance;
    };
    attempt(concat("kernel '", generic.name, '\''), BR_ERROR_KERNEL, prepare,
            [&](Failure& failure) { spoilOutputs(first, arguments, failure); });
    if (chosen && converted) call(*chosen, converted->arguments());
}
