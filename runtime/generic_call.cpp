// Chooses the instance of a generic kernel that suits a call.
#include "call.h"
#include "numbers.h"
#include "stream_handle.h"
#include "support/text.h"

#include <algorithm>
#include <forward_list>

namespace brook::runtime {
namespace {

using detail::Argument;
using detail::GenericImage;

/// A type that a call asks for. One of no size is still open.
struct Wanted {
    size_t size = 0;
    std::string_view name{};
    std::string_view structName{};

    static Wanted of(const detail::ElementType& type) {
        return {type.size, type.name ? type.name : "", structNameOf(type)};
    }

    /// Without `isStrict`, types that have no name are told apart by size alone.
    bool accepts(const Wanted& offered, bool isStrict) const {
        if (size == 0) return true;
        if (size != offered.size) return false;
        if (isStrict) return name == offered.name && structName == offered.structName;
        return name == offered.name || (name.empty() && structName.empty());
    }

    std::string describe() const {
        if (!name.empty() || !structName.empty()) return concat(name, structName);
        return size == 0 ? "?" : concat("a type of ", size, " bytes");
    }
};

/// Streams and results settle a type before constants do, since those can be converted.
std::vector<Wanted> deduce(const GenericImage& generic, const ir::Kernel& pattern,
                           std::span<const detail::ElementType> given, const Argument* arguments) {
    std::vector<Wanted> types(generic.typeCount);
    std::ranges::transform(given, types.begin(), Wanted::of);
    for (const bool takesConstants : {false, true}) {
        for (int index = 0; index < generic.parameterCount; ++index) {
            const int type = generic.typeOfParameter[index];
            const bool isConstant = pattern.parameters[index].kind == ir::ParameterKind::Constant;
            if (type < 0 || types[type].size > 0 || isConstant != takesConstants) continue;
            const BasicStream* stream = arguments[index].asStream();
            const Storage* storage = stream ? usableView(*stream).storage.get() : nullptr;
            types[type] =
                storage ? Wanted{storage->elementBytes, storage->elementName, storage->structName}
                        : Wanted::of(arguments[index].type());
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
                suits = wanted[type].accepts(
                    Wanted::of(generic.types[instance * generic.typeCount + type]), isStrict);
            if (suits) found.push_back(instance);
        }
        if (!found.empty()) break;
    }
    if (found.size() == 1) return found[0];
    const std::string types =
        join(wanted, ", ", [](const Wanted& each) { return each.describe(); });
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
        const Wanted given = Wanted::of(argument.type());
        if (parameter.kind == ir::ParameterKind::Gather ||
            given.name == (element.isStruct ? "" : element.name))
            return;
        const auto number = decodeScalar(argument.type(), argument.data());
        if (!number || element.isStruct || parameter.isWritten())
            Call::refuse(
                concat('\'', parameter.name, "' needs ", element.name, ", not ", given.describe()));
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
    LoadedKernel* first = nullptr;
    KernelImage* chosen = nullptr;
    std::optional<Converted> converted;
    const auto failure = attempt(concat("kernel '", generic.name, '\''), BR_ERROR_KERNEL, [&] {
        // The first instance keeps the execution domain for all.
        first = &LoadedKernel::of(*generic.instances[0]);
        const ExecutionDomain domain = first->takeDomain();
        chosen = generic.instances[choose(
            generic, deduce(generic, first->ir, {types, types + typeCount}, arguments))];
        LoadedKernel& instance = LoadedKernel::of(*chosen);
        converted.emplace(generic, instance.ir, arguments);
        if (domain.offset) instance.setDomain(&ExecutionDomain::offset, *domain.offset);
        if (domain.size) instance.setDomain(&ExecutionDomain::size, *domain.size);
    });
    if (!failure)
        call(*chosen, converted->arguments());
    else if (first)
        spoilOutputs(first->ir, arguments, *failure);
}
