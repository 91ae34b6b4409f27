#include "loaded_kernel.h"

#include "analysis/used_fields.h"
#include "base/failure.h"
#include "base/keep_loaded.h"
#include "codegen/common/fingerprint.h"
#include "ir/text.h"

#include <algorithm>
#include <sstream>

namespace brook::runtime {
namespace {

/// The kinds and roles of the parameters, from IR that may be another brcc's and so may not parse.
/// Each has a line such as `output @1 "b" "float" size 4 kept 0:f32`.
std::vector<ir::Parameter> skimParameters(const char* text) {
    std::vector<ir::Parameter> parameters;
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
        const auto* kind = std::ranges::find_if(ir::parameterKindNames, [&](std::string_view name) {
            return line.starts_with(concat(name, " @", parameters.size(), ' '));
        });
        if (kind == ir::parameterKindNames.end()) continue;
        ir::Parameter& parameter = parameters.emplace_back();
        parameter.kind = static_cast<ir::ParameterKind>(kind - ir::parameterKindNames.begin());
        for (size_t role = 0; role < ir::roleNames.size(); ++role)
            if (line.find(ir::roleNames[role], line.rfind('"')) != std::string::npos)
                parameter.role = static_cast<ir::Role>(role);
    }
    return parameters;
}

} // namespace

LoadedKernel::LoadedKernel(ir::Kernel kernel, const detail::KernelImage* image)
    : KernelSource{image, std::move(kernel)}, traits(ir), layout(ir),
      label(concat("kernel '", ir.name, '\'')), profile(ir), isRead_(ir.parameters.size()) {
    ir::walk(ir.body.body, [&](const ir::Instruction& instruction) {
        if (instruction.op == ir::Op::Read || instruction.op == ir::Op::ReadBack)
            isRead_[instruction.target] = true;
        hasAtomicOutput_ |= instruction.op == ir::Op::AtomicScatter &&
                            !ir.parameters[instruction.target].isHidden();
    });
}

LoadedKernel& LoadedKernel::of(detail::KernelImage& image) {
    if (LoadedKernel* known = ifLoaded(image)) return *known;
    if (std::string_view(image.file->fingerprint) != codegen::fingerprint)
        throw Failure(
            concat("another version of brcc compiled ", image.file->name, "; rerun brcc on it"));
    // Queued calls may run after the program has closed the library that holds their code.
    keepLoaded(&image);
    auto fresh = std::make_unique<LoadedKernel>(ir::parseKernel(image.ir), &image);
    void* loaded = nullptr;
    return std::atomic_ref(image.loaded).compare_exchange_strong(loaded, fresh.get())
               ? *fresh.release()
               : *static_cast<LoadedKernel*>(loaded);
}

std::vector<ir::Parameter> LoadedKernel::parametersOf(detail::KernelImage& image) {
    const LoadedKernel* loaded = ifLoaded(image);
    return loaded ? loaded->ir.parameters : skimParameters(image.ir);
}

int LoadedKernel::lastFieldUsed(int parameter) {
    foundFields_.run([&] { lastFieldsUsed_ = analysis::lastFieldsUsed(ir); });
    return lastFieldsUsed_[parameter];
}

DeviceCode& LoadedKernel::codeOn(Device& device) {
    const Code::value_type* first = firstCode_;
    if (first && first->first == &device) return *first->second;
    const std::lock_guard lock(mutex_);
    Code::value_type& entry = *code_.try_emplace(&device).first;
    if (!entry.second) entry.second = device.pool().withRoom([&] { return device.load(*this); });
    if (!first) firstCode_ = &entry;
    return *entry.second;
}

} // namespace brook::runtime
