#include "graph/node.h"

namespace brook::runtime::graph {

Node::Node(const Call& call, Cells cells, const Box& positions, int64_t number,
           std::pmr::memory_resource* memory)
    : kernel(call.kernel()), rank(positions.rank), extents(positions.extents), number(number),
      bindings(call.parameterCount(), memory), constants(memory) {
    for (int index = 0; index < parameterCount(); ++index) {
        if (call.box(index)) {
            bindings[index].box = *call.box(index);
            continue;
        }
        const auto* value = static_cast<const std::byte*>(call.constant(index));
        bindings[index].constant = constants.size();
        constants.insert(constants.end(), value, value + parameter(index).element.size);
    }
    // Last, since nothing after it may throw.
    for (int index = 0; index < parameterCount(); ++index) {
        if (!call.reads(index) || parameter(index).kind == ir::ParameterKind::Result) continue;
        bindings[index].read = cells[index]->value;
        ++bindings[index].read->readers;
    }
}

Node::~Node() {
    for (const Binding& binding : bindings)
        if (binding.read) --binding.read->readers;
}

void Node::produce(int index, std::shared_ptr<Value> value) {
    value->producer = this;
    value->parameter = index;
    value->state = Value::State::Pending;
    bindings[index].written = std::move(value);
}

void Node::bind(Call& call, int target, int index, bool isWritten) const {
    const Binding& binding = bindings[index];
    if (parameter(index).kind == ir::ParameterKind::Constant)
        call.bindConstant(target, &constants[binding.constant]);
    else if (isWritten)
        call.bind(target, binding.box, binding.written ? binding.outputMemory() : nullptr);
    else
        call.bind(target, binding.box, binding.read->buffer.memory());
}

void Node::bindAll(Call& call) const {
    for (int index = 0; index < parameterCount(); ++index)
        bind(call, index, index, parameter(index).isWritten());
}

} // namespace brook::runtime::graph
