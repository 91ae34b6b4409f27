#include "graph/node.h"

namespace brook::runtime::graph {

Node::Node(const Call& call, Cells cells, const Box& positions, int64_t number,
           std::pmr::memory_resource* memory)
    : kernel(call.kernel()), rank(positions.rank), extents(positions.extents), number(number),
      bindings(call.parameterCount(), memory), constants(memory) {
    for (int index = 0; index < parameterCount(); ++index) {
        if (call.box(index)) {
            bindings[index].box = *call.box(index);
            bindings[index].isShared = cells[index]->isPinned || cells[index]->home;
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
    value->followsReduction = keepsRows || followsReduction;
    value->parameter = index;
    value->state = Value::State::Pending;
    bindings[index].written = std::move(value);
}

void Node::bindAll(Call& call) {
    for (int index = 0; index < parameterCount(); ++index) {
        const Operand operand{this, index};
        operand.bind(call, index, operand.memory());
    }
}

Memory Operand::memory() const {
    if (isWritten()) return binding().written ? binding().outputMemory() : nullptr;
    return binding().read ? binding().inputMemory() : nullptr;
}

void Operand::bind(Call& call, int target, Memory memory) const {
    // Only the start of the partial results matters, since their subscripts are not checked.
    static const Box start = Box::dense(1, {1, 1, 1, 1});
    if (kind == ir::ParameterKind::Constant)
        call.bindConstant(target, &node->constants[binding().constant]);
    else
        call.bind(target, isPartials ? start : binding().box, memory);
}

} // namespace brook::runtime::graph
