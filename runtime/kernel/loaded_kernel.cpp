#include "kernel/loaded_kernel.h"

#include "analysis/used_fields.h"
#include "base/failure.h"
#include "ir/text.h"
#include "kernel/loaded_module.h"

#include <algorithm>
#include <cstring>

namespace brook::runtime {

LoadedKernel::LoadedKernel(ir::Kernel kernel, const detail::KernelImage* image,
                           const module::Module* module, const codegen::KnownCall* known)
    : KernelSource{.image = image,
                   .module = module,
                   .record = image ? &module->kernels.at(image->index) : nullptr,
                   .ir = std::move(kernel),
                   .known = known},
      label(concat("kernel '", ir.name, '\'')), profile(*this), isRead_(ir.parameters.size()),
      hasParts_(std::ranges::count(ir.parameters, ir::Role::Deferred, &ir::Parameter::role) > 0) {
    ir::walk(ir.body.body, [&](const ir::Instruction& instruction) {
        if (instruction.op == ir::Op::Read || instruction.op == ir::Op::ReadBack)
            isRead_[instruction.target] = true;
        hasAtomicOutput_ |= instruction.op == ir::Op::AtomicScatter &&
                            !ir.parameters[instruction.target].isHidden();
    });
}

LoadedKernel& LoadedKernel::of(detail::KernelImage& image) {
    if (LoadedKernel* known = ifLoaded(image)) return *known;
    const module::Module& module = moduleOf(*image.file);
    auto fresh = std::make_unique<LoadedKernel>(
        ir::parseKernel(module.kernels.at(image.index).ir.text()), &image, &module);
    void* loaded = nullptr;
    return std::atomic_ref(image.loaded).compare_exchange_strong(loaded, fresh.get())
               ? *fresh.release()
               : *static_cast<LoadedKernel*>(loaded);
}

LoadedKernel& LoadedKernel::nextPart() const {
    const size_t next = image->index + size_t{1};
    if (next == module->kernels.size() ||
        !module::isNameOfPart(module->kernels[next].signature.name))
        throw Failure(concat("a part of it is missing from ", module->name, "; rerun brcc"));
    // A module's images lie in one array.
    return of(const_cast<detail::KernelImage*>(image)[1]);
}

std::vector<ir::Parameter> LoadedKernel::parametersOf(detail::KernelImage& image) {
    std::vector<ir::Parameter> parameters;
    for (const char use : std::string_view(image.uses, std::strspn(image.uses, "rwp")))
        parameters.push_back(
            {.name = {},
             .kind = use == 'r' ? ir::ParameterKind::Input : ir::ParameterKind::Output,
             .element = {},
             .role = use == 'p' ? ir::Role::Packed : ir::Role::Plain});
    return parameters;
}

int LoadedKernel::lastFieldUsed(int parameter) {
    foundFields_.run([&] { lastFieldsUsed_ = analysis::lastFieldsUsed(ir); });
    return lastFieldsUsed_[parameter];
}

LoadedKernel::OnDevice& LoadedKernel::on(Device& device) {
    Code::value_type* first = firstCode_;
    if (first && first->first == &device) return first->second;
    const std::lock_guard lock(mutex_);
    Code::value_type& entry = *code_.try_emplace(&device).first;
    auto& [code, tuner] = entry.second;
    if (!code) code = device.pool().withRoom([&] { return device.load(*this); });
    if (!tuner) tuner.emplace(*this, device, *code);
    if (!first) firstCode_ = &entry;
    return entry.second;
}

} // namespace brook::runtime
