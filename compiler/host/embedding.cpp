#include "host/embedding.h"

#include "codegen/common/plan.h"
#include "module/base64.h"
#include "module/serialize.h"
#include "support/text.h"

#include <brook/core/format.h>

#include <llvm/ADT/StringExtras.h>

namespace brook::host {
namespace {

// The scalar code is printed as C, and the module is a long string.
constexpr std::string_view beforeDeviceCode = R"(#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wold-style-cast"
#pragma GCC diagnostic ignored "-Woverlength-strings"
)";

/// Writes directives only, which mean the same under -masm=intel.
class Assembly {
public:
    template <typename... Pieces> void line(const Pieces&... pieces) {
        append(text_, stringLiteral(concat(pieces..., '\n')), '\n');
    }

    void bytes(std::string_view bytes) {
        constexpr size_t octaBytes = 16;
        constexpr size_t octasInLine = 16;
        while (bytes.size() >= octaBytes) {
            std::vector<std::string> octas;
            for (; bytes.size() >= octaBytes && octas.size() < octasInLine;
                 bytes.remove_prefix(octaBytes))
                octas.push_back("0x" +
                                llvm::toHex(std::string(bytes.rend() - octaBytes, bytes.rend())));
            line(".octa ", join(octas, ","));
        }
        list(".byte ", bytes);
    }

    void list(std::string_view directive, std::string_view bytes) {
        if (!bytes.empty())
            line(directive, join(bytes, ",", [](char byte) { return static_cast<uint8_t>(byte); }));
    }

    const std::string& text() const { return text_; }

private:
    std::string text_;
};

std::string assemblyOf(const CompiledModule& compiled, const std::string& symbol,
                       const std::string& tag) {
    const module::MachineCode& code = compiled.module.machineCode;
    const std::string_view bytes = code.bytes;
    Assembly assembly;
    assembly.line(".pushsection .text\n.balign ", code.alignment);
    assembly.line(".globl ", symbol, "\n.hidden ", symbol, '\n', symbol, ':');
    size_t done = 0;
    for (const cpu::LinkedFunction& function : compiled.functions) {
        const std::string name = concat(function.name, '_', tag);
        assembly.bytes(bytes.substr(done, function.offset - done));
        assembly.line(".type ", name, ",@function\n", name, ":\n.cfi_startproc");
        assembly.list(".cfi_escape ", function.unwinding);
        assembly.bytes(bytes.substr(function.offset, function.size));
        assembly.line(".cfi_endproc\n.size ", name, ',', function.size);
        done = function.offset + function.size;
    }
    assembly.bytes(bytes.substr(done));
    for (const std::string& import : code.imports) // jmp *import@GOTPCREL(%rip)
        assembly.line(".byte 0xff,0x25\n.long ", import, "@GOTPCREL-4\n.balign ", code.stubBytes);
    assembly.line(".popsection");
    return concat("__asm__(\n", assembly.text(), ");\n",
                  "extern \"C\" __attribute__((visibility(\"hidden\"))) const char ", symbol,
                  "[];\n");
}

std::string base64Literal(std::string_view bytes) {
    constexpr size_t lineLength = 512;
    const std::string text = module::toBase64(bytes);
    std::string literal;
    for (size_t start = 0; start < text.size(); start += lineLength)
        append(literal, "\n\"", std::string_view(text).substr(start, lineLength), '"');
    return literal;
}

std::string defineScalarCode(const module::Kernel& kernel, size_t index) {
    const std::string entries = join(kernel.scalar.variants, ", ", [&](const auto& variant) {
        return codegen::entryName(kernel.signature.name, variant.name);
    });
    return concat("static const ::brook::detail::CpuEntry scalarCode", index, "[] = {", entries,
                  "};\n");
}

bool takesStructs(const module::Module& module) {
    return std::ranges::any_of(module.kernels, [](const module::Kernel& kernel) {
        return std::ranges::any_of(kernel.signature.parameters, [](const module::Parameter& each) {
            return !each.type.isNumeric();
        });
    });
}

} // namespace

std::string imageOf(const DeviceCode& code, size_t kernel) {
    return concat(code.scope(), "::kernels[", kernel, ']');
}

std::string embed(const DeviceCode& code, CompiledModule compiled) {
    module::Module& module = compiled.module;
    if (module.kernels.empty()) return {};
    const std::string symbol = "brook_code_" + code.tag();
    const std::string assembly = assemblyOf(compiled, symbol, code.tag());
    const size_t codeBytes = std::exchange(module.machineCode.bytes, {}).size();
    std::string tables;
    std::string images; // In one array, where a kernel finds its later parts.
    for (size_t index = 0; index < module.kernels.size(); ++index) {
        module.kernels[index].scalar = code.scalarPlanOf(index);
        tables += defineScalarCode(module.kernels[index], index);
        append(images, "    {&file, \"", module.kernels[index].signature.uses(), "\", ", index,
               ", scalarCode", index, ", 0},\n");
    }
    return concat(
        beforeDeviceCode, "#ifdef BROOK_DETAIL_HAS_VECTOR_CODE\n", assembly, "#endif\n\n",
        code.scalarCpp(), "\nnamespace ", code.scope(),
        " {\nstatic ::brook::detail::FileImage file = {", BROOK_FORMAT, ", ",
        stringLiteral(module.name), ", ", module.cudaVersion, ", ", module.cudaArchitecture, ',',
        base64Literal(module::toBytes(module)), ",\nBROOK_DETAIL_VECTOR_CODE(", symbol, "), ",
        codeBytes, ", 0};\n", "static const int announced = ::brook::detail::announce(file);\n",
        takesStructs(module) ? "static const ::brook::detail::StructSource structs(file);\n" : "",
        tables, "static ::brook::detail::KernelImage kernels[] = {\n", images,
        "};\n}\n#pragma GCC diagnostic pop\n");
}

} // namespace brook::host
