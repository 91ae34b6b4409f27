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

} // namespace brook::runtime
