// Compiles each variant of a kernel once, when it is first wanted.
#pragma once

#include "codegen/common/plan.h"

#include <atomic>
#include <mutex>

namespace brook::runtime {

template <typename Handle> class CompiledVariants {
public:
    /// Does not wait for the compiling of other variants.
    template <typename Compile> Handle get(codegen::Variant variant, const Compile& compile) {
        std::atomic<Handle>& handle = handles_[indexOf(variant)];
        if (handle) return handle;
        const std::lock_guard lock(mutexes_[indexOf(variant)]);
        if (!handle) handle = compile();
        return handle;
    }

    bool has(codegen::Variant variant) const { return handles_[indexOf(variant)]; }

private:
    std::array<std::mutex, module::mostVariants> mutexes_;
    std::array<std::atomic<Handle>, module::mostVariants> handles_{};
};

} // namespace brook::runtime
