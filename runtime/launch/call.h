// A kernel, a device, and what each parameter is given: a box in memory, or a constant.
#pragma once

#include "kernel/loaded_kernel.h"
#include "launch/box.h"

#include <memory_resource>

namespace brook::runtime {

/// It owns none of what it is given.
class Call {
public:
    Call(LoadedKernel& kernel, Device& device) : Call(kernel) { device_ = &device; }

    void bind(int index, const Box& box, Memory memory) { operands_[index] = {&box, memory}; }
    /// After `bind`, for an output with a buffer for old values: other memory that holds those.
    void bindOld(int index, Memory memory) { operands_[index].old = memory; }
    void bindConstant(int index, const void* value) { operands_[index].constant = value; }

    LoadedKernel& kernel() const { return kernel_; }
    Device& device() const { return *device_; }
    int parameterCount() const { return static_cast<int>(operands_.size()); }
    const ir::Parameter& parameter(int index) const { return kernel_.ir.parameters[index]; }
    /// Null for a constant, and for a parameter that has not been bound yet.
    const Box* box(int index) const { return operands_[index].box; }
    Memory memory(int index) const { return operands_[index].memory; }
    Memory oldMemory(int index) const {
        return operands_[index].old ? operands_[index].old : memory(index);
    }
    const void* constant(int index) const { return operands_[index].constant; }
    /// Whether what the parameter's box holds before the call can matter.
    bool reads(int index) const {
        return box(index) && (!parameter(index).isWritten() || kernel_.readsOldValues(index));
    }

    /// The first parameter of this kind that has a box, or -1.
    int first(ir::ParameterKind kind) const;
    int largestInput() const;
    /// "'a' of shape <3, 4>"
    std::string describe(int index) const;
    /// For a call that has positions to run at. Throws Failure if it would read an empty box.
    void requireElements() const;
    [[noreturn]] static void refuse(const std::string& message);

    /// For what must last as long as the call. Small calls never reach the heap through it.
    std::pmr::memory_resource* arena() { return &arena_; }

protected:
    explicit Call(LoadedKernel& kernel)
        : kernel_(kernel), operands_(kernel.ir.parameters.size(), &arena_) {}

    Device* device_ = nullptr;

private:
    struct Operand {
        const Box* box = nullptr;
        Memory memory = nullptr;
        const void* constant = nullptr;
        Memory old = nullptr;
    };

    LoadedKernel& kernel_;
    std::array<std::byte, 8192> room_;
    std::pmr::monotonic_buffer_resource arena_{room_.data(), room_.size()};
    std::pmr::vector<Operand> operands_;
};

} // namespace brook::runtime
