#include "host/device_code.h"

#include "codegen/common/fingerprint.h"
#include "codegen/cpu/llvm/codegen.h"
#include "codegen/cpu/map_to_lanes.h"
#include "codegen/emit/gpu_source.h"
#include "codegen/gpu/nvrtc.h"
#include "host/explain.h"
#include "ir/text.h"
#include "passes/pipeline.h"
#include "support/environment.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

#include <future>
#include <map>

namespace brook::host {
namespace {

// The scalar code is printed as C, and the assembly and the PTX are long strings.
constexpr std::string_view beforeDeviceCode = R"(#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wold-style-cast"
#pragma GCC diagnostic ignored "-Woverlength-strings"
)";

/// One literal for each line.
std::string longLiteral(std::string_view text) {
    std::string literal;
    while (!text.empty()) {
        const size_t length = std::min(text.find('\n'), text.size() - 1) + 1;
        append(literal, '\n', stringLiteral(text.substr(0, length)));
        text.remove_prefix(length);
    }
    return literal;
}

/// Long tests name the instruction sets that they run, since the others take most of the time.
bool isWanted(const cpu::Isa& isa) {
    const auto names = environmentIfSet(Env::BROOK_DETAIL_ISAS);
    return !names || llvm::is_contained(llvm::split(*names, ','), llvm::StringRef(isa.name));
}

} // namespace

DeviceCode::DeviceCode(std::string name, std::span<const ir::Kernel> kernels)
    : name_(std::move(name)), asWritten_(kernels),
      fastMath_(!kernels.empty() && kernels[0].fastMath) {
    for (const ir::Kernel& written : kernels) kernels_.push_back(passes::optimize(written));
    tag_ = llvm::utohexstr(llvm::xxh3_64bits(name_ + ir()), true);
}

std::string DeviceCode::explanation() const { return join(kernels_, "", explain); }

std::string DeviceCode::ir() const {
    return join(kernels_, "\n", [](const ir::Kernel& kernel) { return ir::toText(kernel); });
}

std::string DeviceCode::cuda() const { return emit::gpuSourceOf(kernels_, gpu::Target::cuda()); }
std::string DeviceCode::ptx() const { return gpu::compileToPtx(cuda(), fastMath_); }
std::string DeviceCode::openCl() const {
    return emit::gpuSourceOf(kernels_, gpu::Target::openCl());
}
std::vector<codegen::Entry> DeviceCode::entriesFor(const cpu::Isa& isa) const {
    std::vector<codegen::Entry> entries;
    for (const ir::Kernel& kernel : kernels_) {
        const codegen::TaskPlanner planner(kernel, isa.registerBits);
        for (const codegen::Variant variant : planner.variants())
            entries.push_back(cpu::mapToLanes(kernel, planner, variant));
    }
    return entries;
}

std::string DeviceCode::llvm(const cpu::Isa& isa) const {
    return cpu::toLlvm({entriesFor(isa), isa, fastMath_, tag_});
}

// From the kernels as they were written, so that it also checks the optimiser, and so that a
// debugger finds the user's variables.
std::string DeviceCode::scalarCpp() const {
    std::string text =
        concat("#include <math.h>\n#include <stdint.h>\n#include <string.h>\n\nnamespace ", scope(),
               " {\n", emit::preludeOf(emit::Language::Cpp, fastMath_));
    for (size_t index = 0; index < kernels_.size(); ++index) {
        const ir::Kernel& kernel = asWritten_[index];
        const codegen::TaskPlanner planner(kernels_[index], 0);
        for (const codegen::Variant variant : planner.variants())
            text +=
                emit::printEntry(cpu::mapToOneLane(kernel, planner, variant), {.source = &kernel});
    }
    return concat(text, emit::cppEpilogue(), "}\n");
}

std::string DeviceCode::scope() const { return "brook_generated_" + tag_; }
std::string DeviceCode::imageOf(size_t kernel) const { return concat(scope(), "::kernel", kernel); }

// The newest instruction set has every variant, and scalar code the fewest.
std::string DeviceCode::image(size_t index) const {
    const ir::Kernel& kernel = kernels_[index];
    std::map<int, std::vector<codegen::Variant>> variants{
        {0, codegen::TaskPlanner(kernel, 0).variants()}};
    for (const cpu::Isa& isa : cpu::isas)
        variants[isa.registerBits] = codegen::TaskPlanner(kernel, isa.registerBits).variants();
    const std::vector<codegen::Variant>& all = variants.rbegin()->second;

    std::string declarations;
    std::string rows;
    for (const codegen::Variant variant : all) {
        const std::string name = codegen::entryName(kernel, variant);
        const auto isIn = [&](int bits) { return std::ranges::count(variants[bits], variant) > 0; };
        const auto vectorCode = [&](const cpu::Isa& isa) {
            if (!isWanted(isa) || !isIn(isa.registerBits)) return std::string("0");
            const std::string symbol = cpu::symbolOf(name, isa, tag_);
            append(declarations, "extern \"C\" __attribute__((visibility(\"hidden\"))) void ",
                   symbol, "(const void*, void* const*, int64_t, int64_t);\n");
            return concat("BROOK_DETAIL_VECTOR_CODE(", symbol, ')');
        };
        append(rows, "    {", static_cast<int>(variant), ", ", isIn(0) ? name : "0", ", {",
               join(cpu::isas, ", ", vectorCode), "}},\n");
    }
    return concat("#ifdef BROOK_DETAIL_HAS_VECTOR_CODE\n", declarations,
                  "#endif\nstatic const ::brook::detail::CpuCode cpuCode", index, "[] = {\n", rows,
                  "};\nstatic ::brook::detail::KernelImage kernel", index, " = {&file,",
                  longLiteral(ir::toText(kernel)), ",\ncpuCode", index, ", ", all.size(),
                  ", 0};\n");
}

std::string DeviceCode::embedded() const {
    if (kernels_.empty()) return {};
    std::vector<std::future<std::string>> assembly;
    for (const cpu::Isa& isa : llvm::make_filter_range(cpu::isas, isWanted))
        assembly.push_back(std::async(std::launch::async, [&] {
            return cpu::toAssembly({entriesFor(isa), isa, fastMath_, tag_});
        }));
    const std::string gpuCode =
        gpu::whyNoNvrtc().empty() ? concat(longLiteral(ptx()), ", ", gpu::nvrtcVersion()) : " 0, 0";
    std::string images;
    for (size_t index = 0; index < kernels_.size(); ++index) images += image(index);
    std::string text = concat(beforeDeviceCode, "#ifdef BROOK_DETAIL_HAS_VECTOR_CODE\n");
    for (std::future<std::string>& code : assembly)
        append(text, "__asm__(BROOK_DETAIL_IN_ATT_SYNTAX(", longLiteral(code.get()), "));\n");
    return concat(text, "#endif\n\n", scalarCpp(), "\nnamespace ", scope(),
                  " {\nstatic const ::brook::detail::FileImage file = {",
                  stringLiteral(codegen::fingerprint), ", ", stringLiteral(name_), ',', gpuCode,
                  "};\nstatic const int announced = ::brook::detail::announce(file);\n", images,
                  "}\n#pragma GCC diagnostic pop\n");
}

} // namespace brook::host
