#include "host/generated_files.h"

#include "host/embedding.h"
#include "host/entry_points.h"
#include "host/rewrite.h"
#include "host/type_headers.h"
#include "support/text.h"

#include <brook/core/format.h>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

namespace brook::host {
namespace {

/// `text` is the C++ that follows.
std::string includesFor(const frontend::Program& program, const std::string& text,
                        std::vector<std::string_view> headers) {
    for (const std::string_view header : typeHeadersFor(program, text)) headers.push_back(header);
    headers.emplace_back("core/generated.h");
    return concat(
        join(headers, "",
             [](std::string_view name) { return concat("#include <brook/", name, ">\n"); }),
        "\n#if BROOK_FORMAT != ", BROOK_FORMAT,
        "\n#error \"Another version of brcc wrote this file. Rerun brcc.\"\n#endif\n\n");
}

std::string definitionOf(llvm::StringRef macro) {
    const auto [head, value] =
        macro.take_until([](char letter) { return letter == '\n' || letter == '\r'; }).split('=');
    return concat("#ifndef ", head.split('(').first, "\n#define ", head, ' ',
                  macro.contains('=') ? value : "1", " \n\n#endif\n");
}

std::string guarded(const frontend::Program& program, const std::string& stem,
                    const std::string& condition, const std::string& text,
                    std::string_view header) {
    const std::string guard = concat("BROOK_GENERATED_", identifierFor(stem), '_',
                                     llvm::utohexstr(llvm::xxh3_64bits(text)));
    return concat(banner, "#if !defined(", guard, ')', condition, "\n#define ", guard, "\n\n",
                  includesFor(program, text, {header, "brookgpu/iter.h"}), text, "\n#endif\n");
}

const frontend::Placement& placementOf(const frontend::Program& program, const ir::Kernel& kernel) {
    return program.placements.at(kernel.name);
}

/// Those that other files may call.
std::string declareKernels(const frontend::Program& program, std::span<const ir::Kernel> kernels,
                           std::string (*declare)(const ir::Kernel&)) {
    std::string text;
    for (const ir::Kernel& kernel : kernels)
        if (!frontend::isInstance(kernel) && !placementOf(program, kernel).isPrivate)
            text += placementOf(program, kernel).around(declare(kernel));
    return text;
}

std::string declareGenerics(const frontend::Program& program) {
    return join(program.generics, "", [&](const frontend::Generic& generic) {
        const frontend::Placement& placement = placementOf(program, generic.signature);
        return placement.isPrivate ? "" : placement.around(declareGeneric(generic, false));
    });
}

std::string defineKernels(const frontend::Program& program, const DeviceCode& code) {
    std::string text;
    for (size_t index = 0; index < program.kernels.size(); ++index) {
        const ir::Kernel& kernel = program.kernels[index];
        if (frontend::isInstance(kernel)) continue;
        const frontend::Placement& placement = placementOf(program, kernel);
        text +=
            placement.around(defineEntryPoints(kernel, imageOf(code, index), placement.isPrivate));
    }
    for (const frontend::Generic& generic : program.generics) {
        const frontend::Placement& placement = placementOf(program, generic.signature);
        std::vector<std::string> images;
        for (const frontend::Generic::Instance& instance : generic.instances)
            images.push_back(imageOf(code, instance.kernel));
        text += placement.around(
            declareGeneric(generic, placement.isPrivate) +
            (images.empty() ? "" : defineGeneric(generic, images, placement.isPrivate)));
    }
    return text;
}

std::string headerOf(const frontend::Program& program, const std::string& stem) {
    return guarded(program, stem, concat(" && !defined(", insideMacro(stem), ')'),
                   concat(program.interfaceTypes,
                          declareKernels(program, program.kernels, declareObject),
                          declareGenerics(program)),
                   "Stream.h");
}

} // namespace

std::string insideMacro(const std::string& stem) {
    return "BROOK_DETAIL_INSIDE_" + identifierFor(stem);
}

GeneratedFiles generateFiles(const frontend::Program& program, const std::string& stem,
                             const std::vector<std::string>& macros,
                             const std::filesystem::path& scratch) {
    const DeviceCode code(program.source.path, program.kernels);
    std::string text = concat("#define ", insideMacro(stem), " 1\n\n");
    for (const auto declare : {declareFunctions, declareObjectType})
        text += declareKernels(program, program.declaredKernels, declare);
    append(text, defineKernels(program, code), join(macros, "", definitionOf),
           rewriteHostCode(program));

    // An #include has no escapes, so a name that it cannot spell leaves the device code here.
    const bool isSpellable =
        stem.find_first_of("\"\n\r") == std::string::npos && stem.find("??") == std::string::npos;
    const std::string deviceCode = embed(code, code.compile(program.generics, scratch));
    return {concat(banner,
                   includesFor(program, text,
                               {"Stream.h", "brookgpu/functions.h", "brookgpu/iter.h",
                                "brookgpu/write_mask.h"}),
                   isSpellable ? concat("#include \"", stem, "_gpu.h\"\n") : deviceCode, text),
            headerOf(program, stem), concat(banner, deviceCode)};
}

std::string generateHeader(const frontend::Program& program, const std::string& stem) {
    return guarded(program, stem, "",
                   concat(declareKernels(program, program.declaredKernels, declareFunctions),
                          declareKernels(program, program.kernels, declareFunctions),
                          declareGenerics(program), rewriteHostCode(program)),
                   "brook.hpp");
}

} // namespace brook::host
