// What a device is given of a kernel, and the code that it makes of that.
#pragma once

#include "codegen/common/known_call.h"
#include "device/memory_pool.h"
#include "module/module.h"

#include <brook/core/generated.h>

#include <span>

namespace brook::runtime {

struct KernelSource {
    // A kernel that was fused or specialised at run time has none of these three.
    const detail::KernelImage* const image = nullptr;
    const module::Module* const module = nullptr;
    const module::Kernel* const record = nullptr;

    const ir::Kernel ir;
    const module::Traits traits = record ? record->traits : codegen::Traits(ir);
    const codegen::ArgumentLayout layout =
        record ? codegen::ArgumentLayout(record->layout) : codegen::ArgumentLayout(ir);
    const codegen::KnownCall* const known = nullptr; ///< The call that it is specialised for.
};

/// A kernel's code for one device.
class DeviceCode {
public:
    virtual ~DeviceCode() = default;

    virtual const codegen::Planner& planner() const = 0;
    /// Makes sure that launching this variant will not wait for a compiler. Other variants may be
    /// launched meanwhile.
    virtual void compile(codegen::Variant variant) = 0;
    /// Never waits, not even while another thread compiles the variant.
    virtual bool isCompiled(codegen::Variant variant) const = 0;
    /// Takes what it needs of the arguments before it returns.
    virtual void launch(const codegen::Launch& launch, std::span<const std::byte> arguments,
                        std::span<const Memory> buffers) = 0;
};

} // namespace brook::runtime
