// One call of a kernel, with its arguments checked and its inputs made safe from its outputs.
#pragma once

#include "execution_domain.h"
#include "kernel/loaded_kernel.h"
#include "stream_handle.h"

#include <forward_list>
#include <memory_resource>

namespace brook::runtime {

class Call {
public:
    /// Throws Failure, having changed no data.
    Call(LoadedKernel& kernel, const detail::Argument* arguments);
    /// A call that was checked earlier, whose parameters are still to be bound.
    Call(LoadedKernel& kernel, Device& device);
    void bind(int index, const View& view) { slots_[index].view = &view; }
    void bindConstant(int index, const void* value) { slots_[index].constant = value; }

    LoadedKernel& kernel() const { return kernel_; }
    Device& device() const { return *device_; }
    int parameterCount() const { return static_cast<int>(slots_.size()); }
    const ir::Parameter& parameter(int index) const { return kernel_.ir.parameters[index]; }
    const detail::Argument& argument(int index) const { return arguments_[index]; }
    const void* constant(int index) const { return slots_[index].constant; }
    const ExecutionDomain& domain() const { return domain_; }
    /// -1 if there is none.
    int first(ir::ParameterKind kind) const;
    int largestInput() const;
    /// Null for a constant; and until they have a substitute, for a result that is a host variable
    /// and for a packed or hidden parameter.
    const View* view(int index) const { return slots_[index].view; }
    /// "'a' of shape <3, 4>"
    std::string describe(int index) const;
    /// For what must last as long as the call, with no visit to the heap.
    std::pmr::memory_resource* memory() { return &memory_; }

    // For a call that has work to do: the last check, and that with the copies and zeroing.
    void requireElements() const;
    void prepareStreams();
    /// Lets the kernel use another view in place of the one that was given.
    const View& substitute(int index, View other);
    /// Says that the call leaves some positions out.
    void notePartial() { isPartial_ = true; }
    void noteWritten() const;

    [[noreturn]] static void refuse(const std::string& message) {
        throw Failure(message, BR_ERROR_INVALID_PARAMATER);
    }

private:
    struct Slot {
        const View* view = nullptr;
        const void* constant = nullptr;
    };

    void bindStream(int index, const BasicStream& given);
    void bindHostData(int index);
    void requireSeparateOutputs() const;
    bool isReplaced(int index) const;
    Use useOfOutput(int index) const;
    bool needsSnapshot(int index) const;

    LoadedKernel& kernel_;
    const detail::Argument* arguments_ = nullptr;
    ExecutionDomain domain_;
    bool isPartial_ = false;
    bool hasOtherLanes_ = false;
    Device* device_ = nullptr;
    std::array<std::byte, 8192> room_;
    std::pmr::monotonic_buffer_resource memory_{room_.data(), room_.size()};
    std::pmr::vector<Slot> slots_{&memory_};
    std::pmr::forward_list<View> temporaries_{&memory_};
};

} // namespace brook::runtime
