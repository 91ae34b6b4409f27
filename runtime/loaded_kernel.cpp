#include "loaded_kernel.h"

#include "failure.h"
#include "ir/text.h"
#include "keep_loaded.h"
#include "mapping/fingerprint.h"
#include "passes/used_fields.h"

namespace brook::runtime {

LoadedKernel::LoadedKernel(ir::Kernel kernel, const detail::KernelImage* image)
    : image(image), ir(std::move(kernel)), traits(ir), layout(ir),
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
    if (std::string_view(image.file->fingerprint) != mapping::fingerprint)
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

int LoadedKernel::lastFieldUsed(int parameter) {
    foundFields_.run([&] { lastFieldsUsed_ = passes::lastFieldsUsed(ir); });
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

void LoadedKernel::setDomain(std::optional<uint4> ExecutionDomain::* setting, uint4 value) {
    const std::lock_guard lock(mutex_);
    domains_[std::this_thread::get_id()].*setting = value;
    hasHadDomain_ = true;
}

ExecutionDomain LoadedKernel::takeDomain() {
    if (!hasHadDomain_) return {};
    const std::lock_guard lock(mutex_);
    const auto node = domains_.extract(std::this_thread::get_id());
    return node ? node.mapped() : ExecutionDomain{};
}

} // namespace brook::runtime

void brook::detail::setDomainOffset(KernelImage& kernel, uint4 offset) {
    using namespace runtime;
    attempt("domainOffset", BR_ERROR_KERNEL,
            [&] { LoadedKernel::of(kernel).setDomain(&ExecutionDomain::offset, offset); });
}

void brook::detail::setDomainSize(KernelImage& kernel, uint4 size) {
    using namespace runtime;
    attempt("domainSize", BR_ERROR_KERNEL,
            [&] { LoadedKernel::of(kernel).setDomain(&ExecutionDomain::size, size); });
}
