#include "host/entry_points.h"

#include "support/text.h"

#include <algorithm>

namespace brook::host {
namespace {

using ir::ParameterKind;

struct CppParameter {
    std::string type;
    bool isPassedByAddress = false; ///< Otherwise it converts to an Argument.

    bool operator==(const CppParameter&) const = default;
};
using Signature = std::vector<CppParameter>;

CppParameter cppParameterOf(const ir::Parameter& parameter, bool takesHostData) {
    const ir::Element& element = parameter.element;
    if (parameter.kind == ParameterKind::Constant)
        return element.isStruct ? CppParameter{"::brook::detail::AnyValue"}
                                : CppParameter{element.name, true};
    if (takesHostData && parameter.kind == ParameterKind::Result)
        return element.isStruct ? CppParameter{"::brook::detail::AnyResult"}
                                : CppParameter{element.name + '&', true};
    if (takesHostData && parameter.kind == ParameterKind::Gather && !parameter.extents.empty())
        return {"::brook::detail::AnyTable"};
    return {"::brook::stream"};
}

/// One that takes streams wherever it can, and those that take host data where a kernel allows it.
std::vector<Signature> signaturesOf(const ir::Kernel& kernel) {
    std::vector<Signature> signatures;
    for (const bool tablesOnHost : {false, true}) {
        for (const bool resultOnHost : {false, true}) {
            Signature signature;
            for (const ir::Parameter& parameter : kernel.parameters)
                signature.push_back(cppParameterOf(
                    parameter,
                    parameter.kind == ParameterKind::Result ? resultOnHost : tablesOnHost));
            if (std::ranges::find(signatures, signature) == signatures.end())
                signatures.push_back(std::move(signature));
        }
    }
    return signatures;
}

// The user's names may be C++'s keywords or the host's macros, so each gets a suffix.
std::string nameOf(const ir::Kernel& kernel, size_t index) {
    return concat(identifierFor(kernel.parameters[index].name), '_', index);
}

std::string headOf(const ir::Kernel& kernel, const Signature& signature) {
    std::vector<std::string> parameters;
    for (size_t index = 0; index < signature.size(); ++index)
        parameters.push_back(concat(signature[index].type, ' ', nameOf(kernel, index)));
    return concat("void ", kernel.name, '(', join(parameters, ", "), ')');
}

} // namespace

std::string declareEntryPoints(const ir::Kernel& kernel) {
    return join(signaturesOf(kernel), "",
                [&](const Signature& signature) { return headOf(kernel, signature) + ";\n"; });
}

std::string defineEntryPoints(const ir::Kernel& kernel, const std::string& image) {
    std::string text;
    for (const Signature& signature : signaturesOf(kernel)) {
        append(text, headOf(kernel, signature),
               " {\n    const ::brook::detail::Argument arguments[] = {\n");
        for (size_t index = 0; index < signature.size(); ++index) {
            const std::string name = nameOf(kernel, index);
            append(text, "        ",
                   signature[index].isPassedByAddress
                       ? concat("::brook::detail::Argument(&", name, ", sizeof ", name, ')')
                       : name,
                   ",\n");
        }
        append(text, "    };\n    ::brook::detail::call(", image, ", arguments);\n}\n\n");
    }
    return text;
}

} // namespace brook::host
