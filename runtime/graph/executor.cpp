#include "graph/executor.h"

#include "launch/launch.h"

namespace brook::runtime::graph {

void runAlone(const Group& group, Device& device) {
    const Node& node = *group.root;
    group.provideMemory(device);
    Call call(node.kernel, device);
    node.bindAll(call);
    if (group.isReduction()) {
        ArgumentBlock block(call, node.rank, *node.blocks);
        return launchReduction(block);
    }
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
            call.bindOld(index, old->buffer.memory());
        else
            device.duplicate(call.memory(index), old->buffer.memory(), old->bytes());
    }
    ArgumentBlock block(call, node.space());
    launchMap(block);
}

} // namespace brook::runtime::graph
