#include "host/entry_points.h"

#include "frontend/scan/builtin_names.h"
#include "frontend/scan/placement.h"
#include "host/c_library_names.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

#include <algorithm>
#include <map>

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

bool isConstant(const ir::Parameter& parameter) {
    return parameter.kind == ParameterKind::Constant && !parameter.isResult();
}

CppParameter cppParameterOf(const ir::Kernel& kernel, const ir::Parameter& parameter,
                            int alternatives) {
    const ir::Element& element = parameter.element;
    // In a file with CUDA's headers, `half` is another type, and a function of it would not link.
    const bool isNameless = element.isStruct || element.fields[0].type == ir::Scalar::Half;
    if (isConstant(parameter))
        return isNameless ? CppParameter{"::brook::detail::AnyValue"}
                          : CppParameter{element.name, true};
    // Of several results, some may be streams while others are variables.
    const auto results = std::ranges::count_if(kernel.parameters, [](const ir::Parameter& each) {
        return each.isResult() && each.isPassed();
    });
    if ((alternatives & HostResult) && parameter.isResult())
        return isNameless || results > 1 ? CppParameter{"::brook::detail::AnyResult"}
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
            if (parameter.isPassed())
                signature.push_back(cppParameterOf(kernel, parameter, alternatives));
        if (std::ranges::find(signatures, signature) == signatures.end())
            signatures.push_back(std::move(signature));
    }
    return signatures;
}

std::string functionNameOf(const ir::Kernel& kernel) { return frontend::unqualified(kernel.name); }

// Kernels of several files may overload one name.
std::string objectTypeOf(const ir::Kernel& kernel) {
    const std::string types =
        join(signaturesOf(kernel)[0], ",", [](const CppParameter& each) { return each.type; });
    return concat("brook_kernel_", identifierFor(kernel.name), '_',
                  llvm::utohexstr(llvm::xxh3_64bits(types) >> 32, true));
}

/// What stands before a function's `void`.
const char* linkageOf(bool isPrivate) { return isPrivate ? "static __attribute__((unused)) " : ""; }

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

/// `callee` is what `call` takes before the arguments.
std::string bodyOf(const ir::Kernel& kernel, const Signature& signature, const std::string& callee,
                   const std::string& preamble = {}) {
    std::string text =
        concat(" {\n", preamble, "    const ::brook::detail::Argument arguments[] = {\n");
    for (size_t index = 0; index < signature.size(); ++index) {
        const std::string name = nameOf(kernel, index);
        append(text, "        ",
               signature[index].isPassedByAddress
                   ? concat("::brook::detail::Argument(&", name, ", sizeof ", name, ')')
                   : name,
               ",\n");
    }
    return concat(text, "    };\n    ::brook::detail::call(", callee, ", arguments);\n}\n\n");
}

Signature byReference(const ir::Kernel& kernel, Signature signature) {
    for (size_t index = 0; index < signature.size(); ++index)
        if (isConstant(kernel.parameters[index]) && signature[index].isPassedByAddress)
            signature[index].type = concat("const ", signature[index].type, '&');
    return signature;
}

/// CUDA aligns its wide vectors more strictly, so a caller that has those would misplace them on
/// the stack.
Signature safeWithCuda(const ir::Kernel& kernel, const Signature& signature) {
    const bool hasWideConstant =
        std::ranges::any_of(kernel.parameters, [](const ir::Parameter& each) {
            return isConstant(each) && !each.element.isStruct && each.element.size >= 16;
        });
    return hasWideConstant ? byReference(kernel, signature) : signature;
}

/// BrookGPU 0.5 took constants by reference, and programs copied its prototypes. As a friend, this
/// overload links to those, yet makes no call ambiguous.
std::string defineByReference(const ir::Kernel& kernel, const Signature& byValue,
                              const std::string& callee) {
    const Signature signature = byReference(kernel, byValue);
    if (signature == byValue) return {};
    return concat("friend __attribute__((used)) void ", functionNameOf(kernel),
                  parameterListOf(kernel, signature), bodyOf(kernel, signature, callee));
}

/// Like a struct, a generic type is not known where the functions are declared.
ir::Kernel patternOf(const frontend::Generic& generic) {
    ir::Kernel pattern = generic.signature;
    for (size_t index = 0; index < pattern.parameters.size(); ++index)
        pattern.parameters[index].element.isStruct |= generic.typeOfParameter[index] >= 0;
    return pattern;
}

/// The function for a call that names the first template arguments.
std::string templateOf(const ir::Kernel& pattern, const Signature& signature,
                       const std::vector<bool>& isConstant, int count, bool isPrivate) {
    std::vector<std::string> parameters;
    std::vector<std::string> arguments;
    for (int index = 0; index < count; ++index) {
        parameters.push_back(concat(isConstant[index] ? "long" : "typename", " BrookType", index));
        arguments.push_back(
            concat("::brook::detail::", isConstant[index] ? "argumentOf" : "elementTypeOf",
                   "<BrookType", index, ">()"));
    }
    return concat("template <", join(parameters, ", "), "> ", linkageOf(isPrivate), "void ",
                  functionNameOf(pattern), parameterListOf(pattern, signature),
                  bodyOf(pattern, signature,
                         concat(objectTypeOf(pattern), "::generic(), types, ", count),
                         concat("    const ::brook::detail::ElementType types[] = {",
                                join(arguments, ", "), "};\n")));
}

/// Under `using namespace std`, a template such as std::max would match Stream<T> better than the
/// kernel's own functions do. These match better still. They leave Stream's name out, since
/// BrookGPU's headers give it another meaning.
std::string outrankStd(const ir::Kernel& kernel, bool isPrivate) {
    const std::string name = functionNameOf(kernel);
    const Signature plain = signaturesOf(kernel)[0];
    if (!frontend::isAlgorithmOfStd(name)) return {};
    std::string text;
    for (const std::string_view constness : {"", "const "}) {
        Signature signature = plain;
        std::map<std::string, std::string> types;
        std::vector<std::string> arguments;
        for (size_t index = 0; index < signature.size(); ++index) {
            std::string& argument = arguments.emplace_back(nameOf(kernel, index));
            if (signature[index].type != "::brook::stream") continue;
            const auto type = types.try_emplace(kernel.parameters[index].element.name,
                                                concat("BrookType", types.size()));
            signature[index].type = concat(constness, "BrookStream<", type.first->second, ">&");
            argument = concat("::brook::stream(", argument, ')');
        }
        if (types.empty()) return {};
        append(text, "template <template <typename> class BrookStream, ",
               join(types, ", ", [](const auto& type) { return "typename " + type.second; }), "> ",
               linkageOf(isPrivate), "typename BrookStream<BrookType0>::BrookDetailVoid ", name,
               parameterListOf(kernel, signature), " { ::", kernel.name, '(', join(arguments, ", "),
               "); }\n");
    }
    const std::string guard = "BROOK_DETAIL_OUTRANKS_" + objectTypeOf(kernel);
    return concat("#ifndef ", guard, "\n#define ", guard, '\n', text, "#endif\n");
}

std::string prototypesOf(const ir::Kernel& kernel, bool isPrivate) {
    return join(signaturesOf(kernel), "", [&](const Signature& signature) {
        const auto declare = [&](const Signature& each) {
            return concat(linkageOf(isPrivate), "void ", functionNameOf(kernel),
                          parameterListOf(kernel, each), ";\n");
        };
        const Signature safe = safeWithCuda(kernel, signature);
        if (safe == signature || isPrivate) return declare(signature);
        return concat("#ifdef BROOK_DETAIL_HAS_CUDA_VECTORS\n", declare(safe), "#else\n",
                      declare(signature), "#endif\n");
    });
}

std::string objectTypeText(const ir::Kernel& kernel, bool isPrivate,
                           std::string_view moreMembers = "", std::string_view after = "") {
    const std::string type = objectTypeOf(kernel);
    const std::string_view mayBeUnused = isPrivate ? "__attribute__((unused)) " : "";
    std::string text = concat("struct ", type, " : ::brook::detail::KernelObject<", type,
                              "> {\n    ", type, "() {}\n");
    for (const Signature& signature : signaturesOf(kernel))
        append(text, "    ", mayBeUnused, "void operator()",
               parameterListOf(kernel, safeWithCuda(kernel, signature)), " const;\n");
    append(text, "    ", mayBeUnused, "static ::brook::detail::KernelImage& image();\n",
           moreMembers, "};\n");
    return concat("#ifndef BROOK_DETAIL_", type, "\n#define BROOK_DETAIL_", type, '\n',
                  isPrivate ? concat("namespace {\n", text, "}\n") : text, after, "#endif\n");
}

std::string aliasText(const ir::Kernel& kernel) {
    return concat("typedef ", objectTypeOf(kernel), ' ', objectAliasOf(kernel), ";\n");
}

/// Of its object and of its plain functions.
std::string defineCalls(const ir::Kernel& kernel, const std::string& image,
                        const std::string& callee, bool isPrivate) {
    const std::string type = objectTypeOf(kernel);
    std::string text =
        concat("::brook::detail::KernelImage& ", type, "::image() { return ", image, "; }\n\n");
    for (const Signature& signature : signaturesOf(kernel))
        append(text, "void ", type, "::operator()",
               parameterListOf(kernel, safeWithCuda(kernel, signature)), " const",
               bodyOf(kernel, signature, callee));
    for (const Signature& signature : signaturesOf(kernel))
        append(text, linkageOf(isPrivate), "void ", functionNameOf(kernel),
               parameterListOf(kernel, signature), bodyOf(kernel, signature, callee));
    const std::string friends = join(signaturesOf(kernel), "", [&](const Signature& signature) {
        return defineByReference(kernel, signature, callee);
    });
    if (friends.empty() || isPrivate) return text;
    return concat(text, "struct ", type, "_by_reference {\n", friends, "};\n\n");
}

} // namespace

std::string declareFunctions(const ir::Kernel& kernel) {
    return prototypesOf(kernel, false) + outrankStd(kernel, false);
}

std::string declareObjectType(const ir::Kernel& kernel) {
    return objectTypeText(kernel, false) + aliasText(kernel);
}

std::string objectAliasOf(const ir::Kernel& kernel) {
    return "brook_object_" + identifierFor(functionNameOf(kernel));
}

std::string declareObject(const ir::Kernel& kernel) {
    if (isInCLibrary(kernel.name)) return declareFunctions(kernel);
    return concat(objectTypeText(kernel, false), "static const ", objectTypeOf(kernel), ' ',
                  functionNameOf(kernel), ";\n\n");
}

std::string defineEntryPoints(const ir::Kernel& kernel, const std::string& image, bool isPrivate) {
    return concat(objectTypeText(kernel, isPrivate), aliasText(kernel),
                  defineCalls(kernel, image, image, isPrivate), outrankStd(kernel, isPrivate));
}

std::string declareGeneric(const frontend::Generic& generic, bool isPrivate) {
    const ir::Kernel pattern = patternOf(generic);
    std::string rest = concat(prototypesOf(pattern, isPrivate), "static const ",
                              objectTypeOf(pattern), ' ', objectNameOf(generic), ";\n");
    for (int count = 1; count <= std::ssize(generic.isConstant); ++count)
        for (const Signature& signature : signaturesOf(pattern))
            rest += templateOf(pattern, signature, generic.isConstant, count, isPrivate);
    return objectTypeText(pattern, isPrivate,
                          "    static const ::brook::detail::GenericImage& generic();\n",
                          rest + outrankStd(pattern, isPrivate));
}

std::string objectNameOf(const frontend::Generic& generic) {
    return functionNameOf(generic.signature) + "_kernel";
}

std::string defineGeneric(const frontend::Generic& generic, std::span<const std::string> images,
                          bool isPrivate) {
    const ir::Kernel pattern = patternOf(generic);
    const std::string type = objectTypeOf(pattern);
    std::string types;
    for (const frontend::Generic::Instance& instance : generic.instances) {
        for (size_t index = 0; index < instance.types.size(); ++index) {
            const ir::Element& element = instance.types[index];
            const std::string name = stringLiteral(element.name);
            const std::string& enumName = instance.enumNames[index];
            const std::string spelling = enumName.empty() ? "0" : stringLiteral(enumName);
            append(types, "        {", element.size, ", ",
                   element.isStruct ? "0, " + name : concat(name, ", ", spelling), "},\n");
        }
    }
    return concat("const ::brook::detail::GenericImage& ", type, "::generic() {\n",
                  "    static const int typeOfParameter[] = {", join(generic.typeOfParameter, ", "),
                  "};\n", "    static const ::brook::detail::ElementType types[] = {\n", types,
                  "    };\n", "    static ::brook::detail::KernelImage* const instances[] = {&",
                  join(images, ", &"), "};\n",
                  "    static const ::brook::detail::GenericImage all = {",
                  stringLiteral(pattern.name), ", typeOfParameter, ",
                  generic.typeOfParameter.size(), ", types, ", generic.isConstant.size(),
                  ", instances, ", images.size(), "};\n    return all;\n}\n\n",
                  defineCalls(pattern, images[0], type + "::generic(), 0, 0", isPrivate));
}

} // namespace brook::host
