#include "graph/scheduler.h"

#include "graph/explain.h"
#include "graph/links.h"
#include "graph/planner.h"

#include <set>

namespace brook::runtime::graph {
namespace {

constexpr size_t mostNodes = 128;
/// Values that only nodes can reach may take twice the memory that is saved, and this.
constexpr size_t spareBytes = size_t{1} << 20;

bool isIdle(const Node& node) { return !node.isArriving && !node.isRunning; }

/// Has the planner find another way for these nodes.
void avoid(const Group& group, const char* why) {
    for (const Member& member : group.members)
        if (!group.isPlain())
            (group.form == Form::Bands ? member.node->whyNoBands : member.node->whyNoTiles) = why;
    if (group.isPlain() || (group.form == Form::Tiles && group.root->blocks))
        group.root->whyNoProducers = why;
}

} // namespace

/// Keeps other threads away from a group's members, for as long as they are in the group.
class Scheduler::Claim {
public:
    Claim(Scheduler& scheduler, const Group& group) : scheduler_(scheduler), group_(group) {
        for (const Member& member : group.members) member.node->isRunning = true;
    }
    Claim(const Claim&) = delete;
    ~Claim() {
        for (const Member& member : group_.members) member.node->isRunning = false;
        scheduler_.wake();
    }

private:
    Scheduler& scheduler_;
    const Group& group_;
};

Scheduler::Scheduler(Device& device, std::unique_ptr<Executor> executor)
    : device_(device), executor_(executor ? std::move(executor) : makeExecutor(device, twins_)) {}

Node& Scheduler::add(const Call& call, Cells cells, const Box& positions) {
    return nodes_.emplace_back(call, cells, positions, nodeCount_++, &memory_);
}

bool Scheduler::makeRoom(Lock& lock) {
    while (nodes_.size() >= mostNodes) {
        const auto oldest = std::ranges::find_if(
            nodes_, [](const Node& node) { return isIdle(node) && !node.isSetAside; });
        if (oldest == nodes_.end()) return false;
        advance(lock, *oldest, oldest->hasRun ? Need::Maybe : Need::Later);
    }
    return true;
}

bool Scheduler::isBeingRead(const Value& value) const {
    return std::ranges::any_of(
        nodes_, [&](const Node& node) { return node.isRunning && node.reads(value); });
}

// From the last node back, since dropping one may leave its inputs with no reader.
void Scheduler::dropDeadNodes() {
    for (auto node = nodes_.end(); node != nodes_.begin();) {
        if (!isIdle(*--node)) continue;
        bool isLive = false;
        for (Binding& binding : node->bindings) {
            if (binding.written && !binding.written->cell) {
                binding.written->buffer = {};
                if (binding.written->readers == 0) binding.written.reset();
            }
            isLive |= binding.written != nullptr;
        }
        if (!isLive) node = nodes_.erase(node);
    }
}

Value* Scheduler::findOutput(bool (*isWanted)(const Value&)) const {
    for (const Node& node : nodes_)
        for (const Binding& binding : node.bindings)
            if (Value* output = binding.written.get(); output && output->cell && isWanted(*output))
                return output;
    return nullptr;
}

Node* Scheduler::plan(Group& group, Node& root, std::shared_ptr<Choice>& choice) {
    if (const std::optional<Obstacle> obstacle = planGroup(group, root, nodes_, device_)) {
        explainStored(*obstacle->node, &root, obstacle->why);
        return obstacle->node;
    }
    for (const Member& member : group.members)
        if (member.node->isRunning) return member.node;
    choice = group.isDoubtful ? choices_.find(group) : nullptr;
    if (!choice) return nullptr;
    if (choice->whyNever) {
        explainGroup(group, choice->whyNever);
        avoid(group, choice->whyNever);
        return &root;
    }
    if (choice->cut < 0) return nullptr;
    Node* last = group.members[choice->cut].node;
    explainStored(*last, &root, "a longer chain would need too wide a halo");
    return last;
}

/// A held reduction of the map's output, which can run in the pass that stores it.
Node* Scheduler::reductionToJoin(const Node& map) {
    if (!map.isWaiting()) return nullptr;
    for (Node& node : nodes_)
        for (int index = 0; node.blocks && node.isWaiting() && index < node.parameterCount();
             ++index)
            if (node.bindings[index].producer() == &map && node.hasShapeOf(map) &&
                !whyNotJoined(node, index, device_.fusionMethod()))
                return &node;
    return nullptr;
}

std::optional<Failure> Scheduler::advance(Lock& lock, Node& node, Need need) {
    Node* reduction = reductionToJoin(node);
    if (!reduction) return step(lock, node, need, true);
    for (Binding& binding : node.bindings) binding.isKept = true;
    return step(lock, *reduction, std::max(need, Need::Later), true);
}

bool Scheduler::runReductionOf(Lock& lock, const Value& value) {
    const auto found = std::ranges::find_if(nodes_, [&](const Node& node) {
        return node.blocks && node.isWaiting() && node.reads(value);
    });
    if (found == nodes_.end()) return false;
    advance(lock, *found, Need::Later);
    return true;
}

// Its group then stores the others' named outputs too.
Node* Scheduler::lastUserOfSharedMemory() {
    std::set<const Node*> users;
    const auto isShared = [&](const Binding& each) {
        return each.isShared || users.contains(each.producer());
    };
    Node* last = nullptr;
    for (Node& node : nodes_) {
        if (node.isArriving || std::ranges::none_of(node.bindings, isShared)) continue;
        users.insert(&node);
        for (Binding& binding : node.bindings) {
            if (!binding.written || !binding.written->cell || node.isSetAside) continue;
            binding.isKept = true;
            last = &node;
        }
    }
    return last;
}

void Scheduler::detachFromSharedMemory(Lock& lock) {
    while (Node* last = lastUserOfSharedMemory()) advance(lock, *last, Need::Later);
    dropDeadNodes();
}

void Scheduler::failValuesIn(Memory memory) {
    for (const Node& node : nodes_)
        for (const Binding& binding : node.bindings)
            if (binding.read && !binding.producer() && binding.read->buffer.memory() == memory)
                binding.read->state = Value::State::Failed;
}

/// Stores the group's root, by this group or without it, and times that.
std::optional<Failure> Scheduler::race(Lock& lock, const Group& group, Need need, Choice& choice) {
    const bool usesGroup = choice.isTurnOfGroup();
    if (!usesGroup) avoid(group, "it is being timed unfused, for comparison");
    const auto isRoot = [number = group.root->number](const Node& each) {
        return each.number == number && !each.hasRun && !each.isSetAside;
    };
    std::optional<Failure> failure;
    std::optional<double> seconds;
    {
        const Unlocked unlocked(lock);
        const std::unique_ptr<Timing> timing = device_.time([&] {
            Lock again(mutex_);
            for (auto root = std::ranges::find_if(nodes_, isRoot); root != nodes_.end() && !failure;
                 root = std::ranges::find_if(nodes_, isRoot))
                failure = step(again, *root, need, false);
        });
        if (timing && !failure) seconds = timing->seconds();
    }
    choice.addTime(usesGroup, seconds);
    return failure;
}

std::optional<Failure> Scheduler::step(Lock& lock, Node& node, Need need, bool mayRace) {
    const int64_t number = node.number;
    Group group;
    std::shared_ptr<Choice> choice;
    for (Node* next = &node; next; next = plan(group, *next, choice)) {
        if (!next->isRunning) continue;
        wait(lock);
        return std::nullopt;
    }
    if (choice && mayRace && choice->isRacing() && !group.root->hasRun && !group.root->isSetAside)
        return race(lock, group, need, *choice);
    try {
        if (run(lock, group) == Outcome::Ran && choice) choice->noteRun();
    } catch (const Failure& failure) {
        const bool lacksMemory = dynamic_cast<const OutOfMemory*>(&failure) != nullptr;
        if (lacksMemory && (releaseUnfilledBuffers(group) || choice)) {
            if (choice) avoid(group, "the device has too little memory to spare");
            return std::nullopt;
        }
        group.root->isSetAside = true;
        // The root may fit without its siblings.
        if (lacksMemory && std::ranges::any_of(group.members, &Member::isSibling)) {
            for (const Member& member : group.members) member.node->isSetAside |= member.isSibling;
            return step(lock, *group.root, need, mayRace);
        }
        if (need == Need::Now) throw;
        if (need == Need::Later || !lacksMemory) return failWithReaders(*group.root);
        for (Node& each : nodes_) each.isSetAside |= each.number == number;
    }
    dropDeadNodes();
    return std::nullopt;
}

template <typename Launch>
void Scheduler::launchUnlocked(Lock& lock, const Group& group, const Launch& launch) {
    group.chooseDonors();
    try {
        const Unlocked unlocked(lock);
        launch();
    } catch (const Interrupted&) {
        group.failDonors();
        throw;
    }
}

Outcome Scheduler::run(Lock& lock, Group& group) {
    const Claim claim(*this, group);
    group.requireInputs();
    nodesAtLastRun_ = nodeCount_;
    Executor::Result result{Outcome::NotYet};
    if (group.members.size() > 1) {
        launchUnlocked(lock, group, [&] { result = executor_->run(group); });
        explainGroup(group, result.why);
    }
    if (result.outcome == Outcome::Ran && group.root->blocks && device_.hasCompiler())
        group.noteUsesInReduction();
    // The maps before a reduction that never fuses with them may still fuse with each other.
    if (result.outcome == Outcome::Ran)
        group.markStored();
    else if (!group.isPlain() || (result.outcome == Outcome::Never && group.isReduction()))
        avoid(group, result.why);
    else
        runOneByOne(lock, group);
    return result.outcome;
}

// Each node leaves as soon as it has run, so that the next can take the memory of its inputs.
void Scheduler::runOneByOne(Lock& lock, Group& group) {
    if (group.members.size() == 1) {
        launchUnlocked(lock, group, [&] { runAlone(group, device_, twins_); });
        return group.markStored();
    }
    for (const Member& member : group.members) member.node->isRunning = !member.isSibling;
    std::erase_if(group.members, [](const Member& member) { return member.isSibling; });
    Group single;
    while (!group.members.empty()) {
        Node* node = group.members.front().node;
        planAlone(single, *node);
        runOneByOne(lock, single);
        if (node == group.root) return;
        group.members.erase(group.members.begin());
        nodes_.remove_if([&](const Node& each) { return &each == node; });
        wake();
    }
}

bool Scheduler::releaseUnfilledBuffers(const Group& group) {
    bool wereOutside = false;
    for (const Node& node : nodes_)
        for (const Binding& binding : node.bindings) {
            if (!isIdle(node) || !binding.written) continue;
            wereOutside |= binding.written->buffer.memory() && group.indexOf(&node) < 0;
            binding.written->buffer = {};
        }
    return wereOutside;
}

Failure Scheduler::failWithReaders(const Node& root) {
    Failure failure = recordFailure(root.kernel.label, BR_ERROR_KERNEL);
    std::set<const Node*> failed{&root};
    const auto readsFailed = [&](const Binding& each) { return failed.contains(each.producer()); };
    for (Node& node : nodes_) {
        if (&node != &root && (!isIdle(node) || std::ranges::none_of(node.bindings, readsFailed)))
            continue;
        failed.insert(&node);
        node.isSetAside = true;
        for (const Binding& binding : node.bindings)
            if (binding.written && binding.written->cell) binding.written->cell->error.add(failure);
    }
    return failure;
}

Scheduler::KeptMemory Scheduler::keptMemory() const {
    KeptMemory kept;
    for (const Node& node : nodes_) {
        if (!isIdle(node)) continue;
        for (const Binding& binding : node.bindings) {
            const Value* input = binding.read.get();
            const Value* output = binding.written.get();
            if (input && !input->cell && !input->producer)
                kept.bytes += input->bytes() / input->readers;
            if (output && output->cell && !output->buffer.memory())
                kept.savedBytes += output->bytes();
        }
    }
    return kept;
}

void Scheduler::limitKeptMemory(Lock& lock) {
    for (;;) {
        const KeptMemory kept = keptMemory();
        if (kept.bytes <= 2 * kept.savedBytes + spareBytes || !storeOldestOutput(lock)) return;
    }
}

bool Scheduler::freeKeptMemory(Lock& lock) {
    return keptMemory().bytes > 0 && storeOldestOutput(lock);
}

bool Scheduler::storeOldestOutput(Lock& lock) {
    const Value* output = findOutput(
        [](const Value& each) { return isIdle(*each.producer) && !each.producer->isSetAside; });
    if (!output) return false;
    explainStored(*output->producer, nullptr, "queued calls keep too much memory");
    advance(lock, *output->producer, Need::Maybe);
    return true;
}

} // namespace brook::runtime::graph
