#include "graph/queued_call.h"

namespace brook::runtime::fusion {

QueuedCall::QueuedCall(const Call& call, const View& positions, int64_t number,
                       std::pmr::memory_resource* memory)
    : kernel(call.kernel()), rank(positions.rank), extents(positions.extents), number(number),
      bindings(call.parameterCount(), memory), constants(memory) {
    for (int index = 0; index < parameterCount(); ++index) {
        if (call.view(index)) continue;
        const auto* value = static_cast<const std::byte*>(call.constant(index));
        bindings[index].constant = constants.size();
        constants.insert(constants.end(), value, value + parameter(index).element.size);
    }
    for (int index = 0; index < parameterCount(); ++index) {
        if (!call.view(index) || (parameter(index).isWritten() && !kernel.readsOldValues(index)))
            continue;
        bindings[index].read = *call.view(index);
        ++bindings[index].read.storage->queue.readers;
    }
}

QueuedCall::~QueuedCall() {
    for (const Binding& binding : bindings)
        if (binding.read.storage) --binding.read.storage->queue.readers;
}

void QueuedCall::bind(Call& call) const {
    for (int index = 0; index < parameterCount(); ++index) {
        const Binding& binding = bindings[index];
        const View& view = parameter(index).isWritten() ? binding.written : binding.read;
        if (parameter(index).kind == ir::ParameterKind::Constant)
            call.bindConstant(index, &constants[binding.constant]);
        else if (view.storage)
            call.bind(index, view);
    }
}

} // namespace brook::runtime::fusion
