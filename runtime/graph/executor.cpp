#include "graph/executor.h"

#include "launch/launch.h"

namespace brook::runtime::graph {

void runAlone(const Group& group, Device& device, Twins& twins) {
    Node& node = *group.root;
    std::array<std::byte, 1024> room; // NOLINT(*-member-init): it is an arena's
    std::pmr::monotonic_buffer_resource arena(room.data(), room.size());
    std::pmr::vector<Operand> operands(&arena);
    operands.reserve(node.parameterCount());
    for (int index = 0; index < node.parameterCount(); ++index) operands.push_back({&node, index});
    Call call(twins.prepare(group, node.kernel, operands), device);
    group.provideMemory(device);
    node.bindAll(call);
    std::vector<Buffer> unread;
    for (int index = 0; index < node.parameterCount(); ++index) {
        const Binding& binding = node.bindings[index];
        if (!node.parameter(index).isWritten()) continue;
        if (!binding.written) {
            const Value size(node.parameter(index).element.size, node.positionCount());
            unread.push_back(takeBuffer(device, size, binding.box));
            call.bind(index, binding.box, unread.back().memory());
        }
        const Value* old = binding.read.get();
        if (!old || old == binding.donor) continue;
        if (node.kernel.layout.oldBufferOf(index) >= 0)
            call.bindOld(index, binding.inputMemory());
        else
            device.duplicate(call.memory(index), binding.inputMemory(), old->bytes());
    }
    launchCall(call, node.positions());
}

} // namespace brook::runtime::graph
