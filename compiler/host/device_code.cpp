#include "host/device_code.h"

#include "emit/c_printer.h"
#include "gpu/map_to_threads.h"
#include "gpu/nvrtc.h"
#include "host/explain.h"
#include "ir/text.h"
#include "ir/verify.h"
#include "mapping/fingerprint.h"
#include "passes/remove_dead_code.h"
#include "passes/simplify.h"
#include "simd/codegen.h"
#include "simd/map_to_lanes.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

#include <future>

namespace brook::host {
namespace {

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

} // namespace

DeviceCode::DeviceCode(std::string name, std::span<const ir::Kernel> kernels)
    : name_(std::move(name)), asWritten_(kernels),
      fastMath_(!kernels.empty() && kernels[0].fastMath) {
    for (const ir::Kernel& written : kernels) {
        const ir::Kernel& kernel = kernels_.emplace_back(passes::simplify(written));
        ir::verify(kernel, "simplifying");
        for (const mapping::Variant variant : simd::variantsOf(kernel)) {
            mapping::Entry& entry = laneEntries_.emplace_back(
                simd::mapToLanes(kernel, mapping::Traits(kernel), variant));
            entry.function = passes::simplify(entry.function);
            ir::verify(entry.function, {}, "mapping to lanes");
        }
    }
    tag_ = llvm::utohexstr(llvm::xxh3_64bits(name_ + ir()), true);
}

std::string DeviceCode::explanation() const { return join(kernels_, "", explain); }

std::string DeviceCode::ir() const {
    return join(kernels_, "\n", [](const ir::Kernel& kernel) { return ir::toText(kernel); });
}

std::string DeviceCode::cuda() const { return gpu::sourceOf(kernels_, gpu::Target::cuda()); }
std::string DeviceCode::ptx() const { return gpu::compileToPtx(cuda(), fastMath_); }
std::string DeviceCode::openCl() const { return gpu::sourceOf(kernels_, gpu::Target::openCl()); }
std::string DeviceCode::llvm(const simd::Isa& isa) const {
    return simd::toLlvm({laneEntries_, isa, fastMath_, tag_});
}

// From the kernels as they were written, so that it also checks the optimiser, and so that a
// debugger finds the user's variables.
std::string DeviceCode::scalarCpp() const {
    std::string text =
        concat("#include <math.h>\n#include <stdint.h>\n#include <string.h>\n\nnamespace ", scope(),
               " {\n", emit::preludeOf(emit::Language::Cpp, fastMath_));
    for (size_t index = 0; index < kernels_.size(); ++index) {
        const ir::Kernel& kernel = asWritten_[index];
        for (const mapping::Variant variant : simd::variantsOf(kernel)) {
            mapping::Entry entry =
                simd::mapToLanes(kernel, mapping::Traits(kernels_[index]), variant);
            passes::removeDeadCode(entry.function);
            text += emit::printEntry(entry, {.files = kernel.files});
        }
    }
    return concat(text, emit::cppEpilogue(), "}\n");
}

std::string DeviceCode::scope() const { return "brook_generated_" + tag_; }
std::string DeviceCode::imageOf(size_t kernel) const { return concat(scope(), "::kernel", kernel); }

std::string DeviceCode::vectorDeclarations() const {
    std::string text;
    for (const mapping::Entry& entry : laneEntries_)
        for (const simd::Isa& isa : simd::isas)
            append(text, "extern \"C\" __attribute__((visibility(\"hidden\"))) void ",
                   simd::symbolOf(entry, isa, tag_),
                   "(const void*, void* const*, int64_t, int64_t);\n");
    return text;
}

std::string DeviceCode::images() const {
    std::string text;
    auto entry = laneEntries_.begin();
    for (size_t index = 0; index < kernels_.size(); ++index) {
        const std::vector<mapping::Variant> variants = simd::variantsOf(kernels_[index]);
        append(text, "static const ::brook::detail::CpuCode cpuCode", index, "[] = {\n");
        for (const mapping::Variant variant : variants) {
            const auto vectorCode = [&](const simd::Isa& isa) {
                return concat("BROOK_DETAIL_VECTOR_CODE(", simd::symbolOf(*entry, isa, tag_), ')');
            };
            append(text, "    {", static_cast<int>(variant), ", ", entry->name, ", {",
                   join(simd::isas, ", ", vectorCode), "}},\n");
            ++entry;
        }
        append(text, "};\nstatic ::brook::detail::KernelImage kernel", index, " = {&file,",
               longLiteral(ir::toText(kernels_[index])), ",\ncpuCode", index, ", ", variants.size(),
               ", 0};\n");
    }
    return text;
}

std::string DeviceCode::embedded() const {
    if (kernels_.empty()) return {};
    std::vector<std::future<std::string>> assembly;
    for (const simd::Isa& isa : simd::isas)
        assembly.push_back(std::async(std::launch::async, [&] {
            return simd::toAssembly({laneEntries_, isa, fastMath_, tag_});
        }));
    const std::string gpuCode =
        gpu::whyNoNvrtc().empty() ? concat(longLiteral(ptx()), ", ", gpu::nvrtcVersion()) : " 0, 0";
    std::string text = concat("#ifdef BROOK_DETAIL_HAS_VECTOR_CODE\n", vectorDeclarations());
    for (std::future<std::string>& code : assembly)
        append(text, "__asm__(", longLiteral(code.get()), ");\n");
    return concat(text, "#endif\n\n", scalarCpp(), "\nnamespace ", scope(),
                  " {\nstatic const ::brook::detail::FileImage file = {",
                  stringLiteral(mapping::fingerprint), ", ", stringLiteral(name_), ',', gpuCode,
                  "};\nstatic const int announced = ::brook::detail::announce(file);\n", images(),
                  "}\n");
}

} // namespace brook::host
