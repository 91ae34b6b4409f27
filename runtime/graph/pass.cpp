#include "graph/pass.h"

#include "launch/launch.h"

#include <algorithm>
#include <set>

namespace brook::runtime::fusion {
namespace {

/// Finds the inputs that nothing reads after the pass, so that outputs can take their memory.
class Donors {
public:
    explicit Donors(const Pass& pass) : pass_(pass) {
        for (int index = std::ssize(pass.members); index-- > 0;)
            if (ends(pass.members[index])) endingBits_ |= uint64_t{1} << index;
    }

    Storage* find(int writer, int output) const {
        for (int index = 0; index <= writer; ++index)
            for (const Binding& binding : pass_.members[index].call->bindings)
                if (Storage* input = binding.read.storage.get();
                    input && suits(*input, writer, output))
                    return input;
        return nullptr;
    }

private:
    /// Calls `visit` with each member and parameter that read the storage.
    template <typename Visit> void forEachReader(const Storage& storage, const Visit& visit) const {
        for (int index = 0; index < std::ssize(pass_.members); ++index) {
            const QueuedCall& call = *pass_.members[index].call;
            for (int parameter = 0; parameter < call.parameterCount(); ++parameter)
                if (call.bindings[parameter].read.storage.get() == &storage)
                    visit(index, parameter);
        }
    }

    bool isDeadAfterwards(const Storage& storage) const {
        int ending = 0;
        forEachReader(storage, [&](int index, int) { ending += endingBits_ >> index & 1; });
        return storage.handles == 0 && storage.queue.readers == ending;
    }

    bool ends(const Member& member) const {
        for (int parameter = 0; parameter < member.call->parameterCount(); ++parameter) {
            const Storage* output = member.call->bindings[parameter].written.storage.get();
            if (output && !member.stores(parameter) && !isDeadAfterwards(*output)) return false;
        }
        return true;
    }

    // Each position must have read its element, and no other, before it writes there.
    bool suits(const Storage& input, int writer, int output) const {
        const Binding& binding = pass_.members[writer].call->bindings[output];
        if (input.handles > 0 || input.contents != Contents::Stored ||
            input.elementBytes != binding.written.storage->elementBytes || !isDeadAfterwards(input))
            return false;
        for (const Member& member : pass_.members)
            for (const Binding& other : member.call->bindings)
                if (other.donor == &input) return false;
        // An output's old values are copied to it before its kernel runs.
        const bool isFilledFirst = binding.read.storage && binding.read.storage.get() != &input;
        bool isSafe = true;
        forEachReader(input, [&](int index, int parameter) {
            const Member& reader = pass_.members[index];
            const View& view = reader.call->bindings[parameter].read;
            isSafe &= index < writer + !isFilledFirst && pass_.isInStep(reader) &&
                      reader.call->parameter(parameter).isElementwise() && view.isWhole() &&
                      reader.call->hasShapeOf(view);
        });
        return isSafe;
    }

    const Pass& pass_;
    uint64_t endingBits_ = 0; ///< The members that leave the queue after the pass.
};

} // namespace

int Pass::indexOf(const QueuedCall* call) const {
    const auto found = std::ranges::find(members, call, &Member::call);
    return found == members.end() ? -1 : static_cast<int>(found - members.begin());
}

int Pass::readersOf(const Storage& storage) const {
    int count = 0;
    for (const Member& member : members)
        for (const Binding& binding : member.call->bindings)
            count += binding.read.storage.get() == &storage;
    return count;
}

size_t Pass::bytesNotStored() const {
    size_t bytes = 0;
    for (const Member& member : members)
        for (int parameter = 0; parameter < member.call->parameterCount(); ++parameter)
            if (const View& output = member.call->bindings[parameter].written;
                output.storage && !member.stores(parameter))
                bytes += output.storage->bytes();
    return bytes;
}

std::string Pass::name() const {
    return join(members, " + ", [](const Member& member) { return member.call->kernel.ir.name; });
}

observe::Work Pass::describe() const {
    observe::Work work{
        {observe::Kind::Kernel, name(), join(members, " + ", [](const Member& member) {
             return observe::labelOf(member.call->kernel.ir).source;
         })}};
    std::set<const Storage*> inputs;
    for (const Member& member : members) {
        for (int parameter = 0; parameter < member.call->parameterCount(); ++parameter) {
            const Binding& binding = member.call->bindings[parameter];
            if (member.stores(parameter)) work.bytes += binding.written.bytes();
            if (binding.read.storage && !binding.producer() &&
                inputs.insert(binding.read.storage.get()).second)
                work.bytes += binding.read.bytes();
        }
    }
    return work;
}

void Pass::provideMemory() {
    for (const Member& member : members)
        for (Binding& binding : member.call->bindings) binding.donor = nullptr;
    std::optional<Donors> donors;
    for (int index = 0; index < std::ssize(members); ++index) {
        for (int output = 0; output < members[index].call->parameterCount(); ++output) {
            Binding& binding = members[index].call->bindings[output];
            if (!members[index].stores(output) || binding.outputMemory()) continue;
            if (!donors) donors.emplace(*this);
            binding.donor = donors->find(index, output);
            if (!binding.donor) binding.written.storage->buffer = binding.written.takeBuffer();
        }
    }
}

void Pass::launch(ArgumentBlock& block) const {
    try {
        launchMap(block);
    } catch (const Interrupted&) {
        for (const Member& member : members)
            for (const Binding& binding : member.call->bindings)
                if (binding.donor) binding.donor->queue.isOverwritten = true;
        throw;
    }
}

void Pass::requireInputs() const {
    for (const Member& member : members)
        for (const Binding& binding : member.call->bindings)
            if (binding.read.storage && binding.read.storage->queue.isOverwritten)
                throw Failure(concat("the device failed while kernel '",
                                     member.call->kernel.ir.name, "' was running"));
}

void Pass::markStored() {
    for (const Member& member : members) {
        QueuedCall& call = *member.call;
        call.hasRun = true;
        const unsigned timesAlone = call.kernel.profile.timesAlone;
        call.kernel.profile.timesAlone.store(members.size() > 1 ? 0 : timesAlone + 1,
                                             std::memory_order_relaxed);
        if (call.kernel.traits.isReduction) continue;
        for (int parameter = 0; parameter < call.parameterCount(); ++parameter) {
            Binding& binding = call.bindings[parameter];
            Storage* output = binding.written.storage.get();
            if (output && readersOf(*output) > 0) output->queue.noteUse();
            if (!member.stores(parameter)) continue;
            if (binding.donor) output->buffer = std::move(binding.donor->buffer);
            output->queue.producer = nullptr;
            output->contents = Contents::Stored;
            binding.written.storage.reset();
        }
    }
}

void runAlone(Pass& pass, Device& device) {
    const QueuedCall& queued = *pass.root;
    Call call(queued.kernel, device);
    queued.bind(call);
    if (pass.isReduction()) {
        ArgumentBlock block(call, queued.rank, pass.header);
        return launchReduction(block);
    }
    pass.provideMemory();
    for (int index = 0; index < call.parameterCount(); ++index)
        if (call.parameter(index).isWritten() && !call.view(index))
            call.substitute(index, View::allocate(device, queued.rank, queued.extents,
                                                  call.parameter(index).element.size));
    ArgumentBlock block(call, queued.space());
    for (int index = 0; index < call.parameterCount(); ++index) {
        if (!call.parameter(index).isWritten()) continue;
        const Binding& binding = queued.bindings[index];
        Memory memory = binding.written.storage ? binding.outputMemory()
                                                : call.view(index)->storage->buffer.memory();
        block.setBuffer(queued.kernel.layout.bufferOf(index), memory);
        if (const Storage* old = binding.read.storage.get(); old && old != binding.donor)
            device.duplicate(memory, old->buffer.memory(), old->bytes());
    }
    pass.launch(block);
}

} // namespace brook::runtime::fusion
