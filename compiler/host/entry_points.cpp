#include "host/entry_points.h"

#include "support/shared_library.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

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

/// What a signature takes in place of a stream, where the kernel allows it.
enum Alternative : uint8_t { HostTables = 1, HostResult = 2, AlternativeEnd = 4 };

CppParameter cppParameterOf(const ir::Parameter& parameter, int alternatives) {
    const ir::Element& element = parameter.element;
    if (parameter.kind == ParameterKind::Constant)
        return element.isStruct ? CppParameter{"::brook::detail::AnyValue"}
                                : CppParameter{element.name, true};
    if ((alternatives & HostResult) && parameter.kind == ParameterKind::Result)
        return element.isStruct ? CppParameter{"::brook::detail::AnyResult"}
                                : CppParameter{element.name + '&', true};
    if ((alternatives & HostTables) && parameter.kind == ParameterKind::Gather &&
        !parameter.extents.empty())
        return {"::brook::detail::AnyTable"};
    if (parameter.role == ir::Role::Iterator) return {"const ::brook::iter&"};
    return {parameter.role == ir::Role::Packed ? "::brook::stream&" : "::brook::stream"};
}

std::vector<Signature> signaturesOf(const ir::Kernel& kernel) {
    std::vector<Signature> signatures;
    for (int alternatives = 0; alternatives < AlternativeEnd; ++alternatives) {
        Signature signature;
        for (const ir::Parameter& parameter : kernel.parameters)
            if (!parameter.isHidden()) signature.push_back(cppParameterOf(parameter, alternatives));
        if (std::ranges::find(signatures, signature) == signatures.end())
            signatures.push_back(std::move(signature));
    }
    return signatures;
}

// The user's names may be C++'s keywords or the host's macros, so each gets a suffix.
std::string nameOf(const ir::Kernel& kernel, size_t index) {
    return concat(identifierFor(kernel.parameters[index].name), '_', index);
}

std::string parameterListOf(const ir::Kernel& kernel, const Signature& signature) {
    std::vector<std::string> parameters;
    for (size_t index = 0; index < signature.size(); ++index)
        parameters.push_back(concat(signature[index].type, ' ', nameOf(kernel, index)));
    return concat('(', join(parameters, ", "), ')');
}

std::string bodyOf(const ir::Kernel& kernel, const Signature& signature, const std::string& image) {
    std::string text = " {\n    const ::brook::detail::Argument arguments[] = {\n";
    for (size_t index = 0; index < signature.size(); ++index) {
        const std::string name = nameOf(kernel, index);
        append(text, "        ",
               signature[index].isPassedByAddress
                   ? concat("::brook::detail::Argument(&", name, ", sizeof ", name, ')')
                   : name,
               ",\n");
    }
    return concat(text, "    };\n    ::brook::detail::call(", image, ", arguments);\n}\n\n");
}

/// BrookGPU 0.5 took constants by reference, and programs copied its prototypes. As a friend, this
/// overload links to those, yet makes no call ambiguous.
std::string defineByReference(const ir::Kernel& kernel, Signature signature,
                              const std::string& image) {
    bool hasConstant = false;
    for (size_t index = 0; index < signature.size(); ++index) {
        CppParameter& parameter = signature[index];
        if (kernel.parameters[index].kind != ParameterKind::Constant ||
            !parameter.isPassedByAddress)
            continue;
        parameter.type = concat("const ", parameter.type, '&');
        hasConstant = true;
    }
    if (!hasConstant) return {};
    return concat("friend __attribute__((used)) void ", kernel.name,
                  parameterListOf(kernel, signature), bodyOf(kernel, signature, image));
}

bool isInCLibrary(const std::string& name) {
    static const SharedLibrary library({"libm.so.6"}); // It brings in libc.
    return library.has(name.c_str());
}

} // namespace

std::string declareFunctions(const ir::Kernel& kernel) {
    return join(signaturesOf(kernel), "", [&](const Signature& signature) {
        return concat("void ", kernel.name, parameterListOf(kernel, signature), ";\n");
    });
}

// Kernels of several files may overload one name.
std::string objectTypeOf(const ir::Kernel& kernel) {
    const std::string types =
        join(signaturesOf(kernel)[0], ",", [](const CppParameter& each) { return each.type; });
    return concat("brook_kernel_", identifierFor(kernel.name), '_',
                  llvm::utohexstr(llvm::xxh3_64bits(types) >> 32, true));
}

std::string declareObjectType(const ir::Kernel& kernel) {
    const std::string type = objectTypeOf(kernel);
    std::string text =
        concat("#ifndef BROOK_DETAIL_", type, "\n#define BROOK_DETAIL_", type, "\nstruct ", type,
               " : ::brook::detail::KernelObject<", type, "> {\n    ", type, "() {}\n");
    for (const Signature& signature : signaturesOf(kernel))
        append(text, "    void operator()", parameterListOf(kernel, signature), " const;\n");
    return text + "    static ::brook::detail::KernelImage& image();\n};\n#endif\n";
}

std::string declareObject(const ir::Kernel& kernel) {
    if (isInCLibrary(kernel.name)) return declareFunctions(kernel);
    return concat(declareObjectType(kernel), "static const ", objectTypeOf(kernel), ' ',
                  kernel.name, ";\n\n");
}

std::string defineEntryPoints(const ir::Kernel& kernel, const std::string& image) {
    const std::string type = objectTypeOf(kernel);
    std::string text = concat(declareObjectType(kernel), "::brook::detail::KernelImage& ", type,
                              "::image() { return ", image, "; }\n\n");
    for (const Signature& signature : signaturesOf(kernel))
        append(text, "void ", type, "::operator()", parameterListOf(kernel, signature), " const",
               bodyOf(kernel, signature, image));
    for (const Signature& signature : signaturesOf(kernel))
        append(text, "void ", kernel.name, parameterListOf(kernel, signature),
               bodyOf(kernel, signature, image));
    const std::string friends = join(signaturesOf(kernel), "", [&](const Signature& signature) {
        return defineByReference(kernel, signature, image);
    });
    return friends.empty() ? text
                           : concat(text, "struct ", type, "_by_reference {\n", friends, "};\n\n");
}

} // namespace brook::host
