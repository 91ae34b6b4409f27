#include "host/generated_files.h"

#include "host/device_code.h"
#include "host/entry_points.h"
#include "host/rewrite.h"
#include "support/text.h"

#include <brook/core/generated.h>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/xxhash.h>

namespace brook::host {
namespace {

/// `text` is the C++ that follows.
std::string includesFor(const std::string& text) {
    static const llvm::Regex storageType(
        "(Stream< |[(,;{] ?)(half|fixed|shortfixed)[234]?( >|&| [A-Za-z_])");
    return concat("#include <brook/brook.h>\n#include <brook/core/generated.h>\n",
                  storageType.match(text) ? "#include <brook/core/storage_types.h>\n" : "",
                  "\n#if BROOK_DETAIL_GENERATED_FORMAT != ", BROOK_DETAIL_GENERATED_FORMAT,
                  "\n#error \"Another version of brcc wrote this file. Rerun brcc.\"\n#endif\n\n");
}

std::string definitionOf(llvm::StringRef macro) {
    const auto [head, value] =
        macro.take_until([](char letter) { return letter == '\n' || letter == '\r'; }).split('=');
    return concat("#ifndef ", head.split('(').first, "\n#define ", head, ' ',
                  macro.contains('=') ? value : "1", " \n\n#endif\n");
}

std::string headerOf(const frontend::Program& program, const std::string& stem) {
    std::string text = program.interfaceTypes;
    for (const auto* kernels : {&program.kernels, &program.declaredKernels})
        for (const ir::Kernel& kernel : *kernels) text += declareEntryPoints(kernel);
    const std::string guard = concat("BROOK_GENERATED_", identifierFor(stem), '_',
                                     llvm::utohexstr(llvm::xxh3_64bits(text)));
    return concat(banner, "#if !defined(", guard, ") && !defined(", insideMacro(stem),
                  ")\n#define ", guard, "\n\n", includesFor(text), text, "\n#endif\n");
}

} // namespace

std::string insideMacro(const std::string& stem) {
    return "BROOK_DETAIL_INSIDE_" + identifierFor(stem);
}

GeneratedFiles generateFiles(const frontend::Program& program, const std::string& stem,
                             const std::vector<std::string>& macros) {
    const DeviceCode code(program.source.path, program.kernels);
    std::string text = concat("#define ", insideMacro(stem), " 1\n\n");
    for (const ir::Kernel& kernel : program.declaredKernels) text += declareEntryPoints(kernel);
    for (size_t index = 0; index < program.kernels.size(); ++index)
        text += defineEntryPoints(program.kernels[index], code.imageOf(index));
    append(text, join(macros, "", definitionOf), rewriteHostCode(program.source));

    // An #include has no escapes, so a name that it cannot spell leaves the device code here.
    const bool isSpellable =
        stem.find_first_of("\"\n\r") == std::string::npos && stem.find("??") == std::string::npos;
    const std::string deviceCode = code.embedded();
    return {concat(banner, includesFor(text),
                   isSpellable ? concat("#include \"", stem, "_gpu.h\"\n") : deviceCode, text),
            headerOf(program, stem), concat(banner, deviceCode)};
}

} // namespace brook::host
