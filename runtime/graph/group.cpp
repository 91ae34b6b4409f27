#include "graph/group.h"

#include <algorithm>
#include <set>

namespace brook::runtime::graph {
namespace {

/// Finds the inputs that nothing reads after the group, so that outputs can take their memory.
class Donors {
public:
    explicit Donors(const Group& group) : group_(group) {
        for (int index = std::ssize(group.members); index-- > 0;)
            if (ends(group.members[index])) endingBits_ |= uint64_t{1} << index;
    }

    Value* find(int writer, int output) const {
        for (int index = 0; index <= writer; ++index)
            for (const Binding& binding : group_.members[index].node->bindings)
                if (Value* input = binding.read.get(); input && suits(*input, writer, output))
                    return input;
        return nullptr;
    }

private:
    /// Calls `visit` with each member and parameter that read the value.
    template <typename Visit> void forEachReader(const Value& value, const Visit& visit) const {
        for (int index = 0; index < std::ssize(group_.members); ++index) {
            const Node& node = *group_.members[index].node;
            for (int parameter = 0; parameter < node.parameterCount(); ++parameter)
                if (node.bindings[parameter].read.get() == &value) visit(index, parameter);
        }
    }

    bool isDeadAfterwards(const Value& value) const {
        int ending = 0;
        forEachReader(value, [&](int index, int) { ending += endingBits_ >> index & 1; });
        return !value.cell && value.readers == ending;
    }

    bool ends(const Member& member) const {
        for (int parameter = 0; parameter < member.node->parameterCount(); ++parameter) {
            const Value* output = member.node->bindings[parameter].written.get();
            if (output && !member.stores(parameter) && !isDeadAfterwards(*output)) return false;
        }
        return true;
    }

    // Each position must have read its element, and no other, before it writes there.
    bool suits(const Value& input, int writer, int output) const {
        const Binding& binding = group_.members[writer].node->bindings[output];
        if (input.cell || input.state != Value::State::Ready ||
            input.elementBytes != binding.written->elementBytes || !isDeadAfterwards(input))
            return false;
        // Memory that other code owns stays with its stream.
        const Cell* named = binding.written->cell;
        if (input.buffer.isBorrowed() && (!named || named->home != input.buffer.memory()))
            return false;
        for (const Member& member : group_.members)
            for (const Binding& other : member.node->bindings)
                if (other.donor == &input) return false;
        // An output's old values are copied to it before its kernel runs.
        const bool isFilledFirst = binding.read && binding.read.get() != &input;
        bool isSafe = true;
        forEachReader(input, [&](int index, int parameter) {
            const Member& reader = group_.members[index];
            const Binding& read = reader.node->bindings[parameter];
            isSafe &= index < writer + !isFilledFirst && group_.isInStep(reader) &&
                      !reader.node->blocks && reader.node->parameter(parameter).isElementwise() &&
                      read.readsWhole() && reader.node->hasShapeOf(read.box);
        });
        return isSafe;
    }

    const Group& group_;
    uint64_t endingBits_ = 0; ///< The members that leave the graph after the group.
};

/// The fewest members whose kernels repeat to give those of all.
std::span<const Member> stepOf(std::span<const Member> members) {
    const auto kernelOf = [](const Member& each) { return &each.node->kernel; };
    size_t length = 1;
    while (members.size() % length != 0 ||
           !std::ranges::equal(members.subspan(length), members.first(members.size() - length), {},
                               kernelOf, kernelOf))
        ++length;
    return members.first(length);
}

} // namespace

int Group::indexOf(const Node* node) const {
    const auto found = std::ranges::find(members, node, &Member::node);
    return found == members.end() ? -1 : static_cast<int>(found - members.begin());
}

int Group::readersOf(const Value& value) const {
    int count = 0;
    for (const Member& member : members)
        for (const Binding& binding : member.node->bindings) count += binding.read.get() == &value;
    return count;
}

int Group::lastReaderOf(int writer, int output) const {
    const Value* value = members[writer].node->bindings[output].written.get();
    for (int index = static_cast<int>(members.size()) - 1; value && index > writer; --index)
        if (members[index].node->reads(*value)) return index;
    return writer;
}

size_t Group::bytesNotStored() const {
    size_t bytes = 0;
    for (const Member& member : members)
        for (int parameter = 0; parameter < member.node->parameterCount(); ++parameter)
            if (const Value* output = member.node->bindings[parameter].written.get();
                output && !member.stores(parameter))
                bytes += output->bytes();
    return bytes;
}

std::string Group::name() const {
    const std::span step = stepOf(members);
    const std::string names =
        join(step, " + ", [](const Member& member) { return member.node->kernel.ir.name; });
    return step.size() == members.size()
               ? names
               : concat(members.size() / step.size(), " steps of ", names);
}

observe::Work Group::describe() const {
    observe::Work work{
        {observe::Kind::Kernel, name(), join(stepOf(members), " + ", [](const Member& member) {
             return observe::labelOf(member.node->kernel.ir).source;
         })}};
    std::set<const Value*> inputs;
    for (const Member& member : members) {
        for (int parameter = 0; parameter < member.node->parameterCount(); ++parameter) {
            const Binding& binding = member.node->bindings[parameter];
            const size_t bytes =
                binding.box.count() * member.node->parameter(parameter).element.size;
            if (member.stores(parameter)) work.bytes += bytes;
            if (binding.read && !binding.producer() && inputs.insert(binding.read.get()).second)
                work.bytes += bytes;
        }
    }
    return work;
}

void Group::provideMemory(Device& device) const {
    for (const Member& member : members)
        for (int output = 0; output < member.node->parameterCount(); ++output)
            if (const Binding& binding = member.node->bindings[output];
                member.stores(output) && !binding.outputMemory())
                binding.written->buffer = takeBuffer(device, *binding.written, binding.box);
}

void Group::chooseDonors() const {
    for (const Member& member : members)
        for (Binding& binding : member.node->bindings) {
            binding.donor = nullptr;
            binding.planes = {};
        }
    // One tile's halo is what another writes.
    if (!isPlain()) return;
    std::optional<Donors> donors;
    for (int index = 0; index < std::ssize(members); ++index) {
        for (int output = 0; output < members[index].node->parameterCount(); ++output) {
            Binding& binding = members[index].node->bindings[output];
            if (!members[index].stores(output) || binding.outputMemory() ||
                members[index].node->blocks)
                continue;
            if (!donors) donors.emplace(*this);
            binding.donor = donors->find(index, output);
        }
    }
}

void Group::failDonors() const {
    for (const Member& member : members)
        for (const Binding& binding : member.node->bindings)
            if (binding.donor) binding.donor->state = Value::State::Failed;
}

void Group::requireInputs() const {
    for (const Member& member : members)
        for (const Binding& binding : member.node->bindings)
            if (binding.read && binding.read->state == Value::State::Failed)
                throw Failure(concat("the device failed while kernel '",
                                     member.node->kernel.ir.name, "' was running"));
}

void Group::noteUsesInReduction() const {
    for (const Member& member : members)
        for (int index = 0; index < member.node->parameterCount(); ++index) {
            const Binding& binding = member.node->bindings[index];
            if (binding.read && member.node->parameter(index).isElementwise() &&
                member.node->hasShapeOf(binding.box) && isInStep(member))
                binding.read->usesInReductions = std::min(binding.read->usesInReductions + 1, 3);
        }
}

void Group::markStored() const {
    for (const Member& member : members) {
        Node& node = *member.node;
        node.hasRun = true;
        const unsigned timesAlone = node.kernel.profile.timesAlone;
        node.kernel.profile.timesAlone.store(members.size() > 1 ? 0 : timesAlone + 1,
                                             std::memory_order_relaxed);
        for (int parameter = 0; parameter < node.parameterCount(); ++parameter) {
            Binding& binding = node.bindings[parameter];
            Value* output = binding.written.get();
            if (output && readersOf(*output) > 0) output->noteUse();
            if (!member.stores(parameter)) continue;
            if (binding.donor) output->buffer = std::move(binding.donor->buffer);
            output->producer = nullptr;
            if (binding.planes.first) {
                output->planes.buffer = std::exchange(output->buffer, {});
                std::tie(output->planes.maker, output->planes.conversions) = binding.planes;
            }
            output->state = binding.planes.first ? Value::State::Planar : Value::State::Ready;
            binding.written.reset();
        }
    }
}

} // namespace brook::runtime::graph
