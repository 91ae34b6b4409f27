#include "graph/planner.h"

#include <algorithm>
#include <bit>
#include <ranges>

namespace brook::runtime::graph {
namespace {

using ir::ParameterKind;

constexpr size_t mostMembers = 24;
/// Of a fused kernel, so that it compiles quickly and keeps its values in registers.
constexpr int64_t mostInstructions = 1200;

// The cost model, in a GPU's instructions.
constexpr double costOfLaunch = 3e7;
constexpr double costOfFurtherInput = 32;

constexpr const char* whyNotMovable =
    "it is gathered or resized, and uses its position or resizes an input";

const char* whyAlone(const Node& node) { return node.kernel.profile.costs().whyAlone; }

/// Whether it gives the same values if its inputs are resized or gathered in place of its output.
bool isMovable(const Node& node) {
    for (int index = 0; index < node.parameterCount(); ++index)
        if (const Binding& binding = node.bindings[index];
            binding.read && node.parameter(index).isElementwise() && !node.hasShapeOf(binding.box))
            return false;
    return !node.kernel.traits.usesPosition;
}

bool paysToRepeat(const Node& node, double times) {
    double saved = costOfLaunch;
    double inputs = 0;
    for (const Binding& binding : node.bindings) {
        if (binding.written) saved += 2 * costOfByte * binding.written->bytes();
        if (binding.read) ++inputs;
    }
    const double cost =
        node.kernel.profile.costs().instructions + costOfFurtherInput * std::max(inputs - 1, 0.0);
    return cost * (times - node.positionCount()) <= saved;
}

uint32_t liveOutputsOf(const Node& node) {
    uint32_t bits = 0;
    for (int index = 0; index < node.parameterCount(); ++index)
        if (node.bindings[index].written) bits |= uint32_t{1} << index;
    return bits;
}

class Planner {
public:
    Planner(Group& group, Nodes& nodes, const Device& device)
        : group_(group), members_(group.members), nodes_(nodes), device_(device),
          isCompiled_(device.fusionMethod() == FusionMethod::OneKernel) {}

    std::optional<Obstacle> plan() {
        const Node& root = *group_.root;
        group_.rows = root.followsReduction ? rowsOf(root, nodes_) : std::nullopt;
        group_.isTiled = group_.rows || (root.followsGather && needsTiles());
        if (const auto obstacle = addProducers()) return obstacle;
        if (const auto obstacle = chooseStores()) return obstacle;
        if (group_.isTiled && !group_.rows) storeLastSteps();
        if (members_.size() > 1 && !fits())
            return Obstacle{members_[members_.size() / 2 - 1].node,
                            "one kernel would be too large"};
        if (!group_.isTiled && !group_.isReduction() && !whyAlone(*group_.root)) addSiblings();
        return std::nullopt;
    }

private:
    std::vector<Member>::iterator insert(const Member& member) {
        const auto numberOf = [](const Member& each) { return each.node->number; };
        return members_.insert(
            std::ranges::lower_bound(members_, member.node->number, {}, numberOf), member);
    }

    /// Whether a node that the root needs gathers from one that could not run at each gather.
    bool needsTiles() const {
        // For each of those nodes, whether its output is gathered on the way to the root.
        std::map<const Node*, bool> isGathered{{group_.root, false}};
        for (const Node& node : nodes_ | std::views::reverse) {
            const auto found = isGathered.find(&node);
            if (found == isGathered.end()) continue;
            if (found->second && (!isCompiled_ || !isMovable(node))) return true;
            for (int index = 0; index < node.parameterCount(); ++index) {
                const Node* producer = node.bindings[index].producer();
                if (!producer || whyNotTiled(node, index, device_.fusionMethod())) continue;
                const bool gathers = !node.parameter(index).isElementwise();
                if (gathers && whyAlone(node)) return true;
                isGathered[producer] |= found->second || gathers;
            }
        }
        return false;
    }

    /// Where a time loop feeds other work, the program will go on from its last step.
    void storeLastSteps() {
        std::array<uint32_t, mostMembers> ancestors{};
        uint32_t steps = 0;
        uint32_t followed = 0;
        for (size_t index = 0; index < members_.size(); ++index) {
            const Node& node = *members_[index].node;
            for (const Binding& binding : node.bindings)
                if (const int producer = group_.indexOf(binding.producer()); producer >= 0)
                    ancestors[index] |= ancestors[producer] | 1U << producer;
            for (size_t earlier = 0; earlier < index; ++earlier) {
                if (!(ancestors[index] >> earlier & 1) ||
                    &members_[earlier].node->kernel != &node.kernel)
                    continue;
                steps |= 1U << index;
                followed |= 1U << earlier;
            }
        }
        const bool isRootAStep = steps >> (members_.size() - 1) != 0;
        const uint32_t lastSteps = isRootAStep ? 0 : steps & ~followed;
        for (size_t index = 0; index < members_.size(); ++index)
            if (lastSteps >> index & 1) storeNamedOutputs(members_[index]);
    }

    static void storeNamedOutputs(Member& member) {
        for (int index = 0; index < member.node->parameterCount(); ++index)
            if (const Value* output = member.node->bindings[index].written.get();
                output && output->cell)
                member.storedBits |= uint32_t{1} << index;
    }

    // From the last member back, so that all the readers of each come before it.
    std::optional<Obstacle> addProducers() {
        members_.reserve(mostMembers);
        members_.assign(1, {group_.root});
        for (size_t done = 0; done < members_.size(); ++done) {
            const Member reader = members_[members_.size() - 1 - done];
            if (const char* why =
                    done < mostMembers ? whyNotMember(reader) : "the chain is too long")
                return Obstacle{reader.node, why};
            for (int index = 0; index < reader.node->parameterCount(); ++index)
                if (Node* producer = reader.node->bindings[index].producer())
                    if (const char* why = addProducer(reader, index))
                        return Obstacle{producer, why};
        }
        return std::nullopt;
    }

    const char* whyNotLinked(const Node& reader, int index) const {
        if (group_.rows) return whyNotInRows(reader, index, *group_.rows);
        return (group_.isTiled ? whyNotTiled : whyNotJoined)(reader, index, device_.fusionMethod());
    }

    const char* addProducer(const Member& reader, int index) {
        if (const char* why = whyNotLinked(*reader.node, index)) return why;
        Member wanted{reader.node->bindings[index].producer(), reader.gatherRank, reader.repeats};
        if (const ir::Parameter& parameter = reader.node->parameter(index);
            !parameter.isElementwise() && !group_.isTiled) {
            wanted.gatherRank = parameter.rank;
            wanted.repeats *= reader.node->kernel.profile.costs().gathers[index];
        }
        const int known = group_.indexOf(wanted.node);
        if (known < 0)
            insert(wanted);
        else if (members_[known].gatherRank != wanted.gatherRank)
            return "its output is read in two different ways";
        else if (wanted.gatherRank > 0)
            members_[known].repeats += wanted.repeats;
        return nullptr;
    }

    const char* whyNotMember(const Member& member) const {
        if (group_.isTiled || group_.isInStep(member)) return nullptr;
        if (!isMovable(*member.node)) return whyNotMovable;
        const double times = static_cast<double>(group_.root->positionCount()) * member.repeats;
        return member.repeats <= mostInstructions && paysToRepeat(*member.node, times)
                   ? nullptr
                   : "computing it at each use would cost more than storing it";
    }

    bool isAwaitedOutside(const Value& output) const {
        if (output.readers == group_.readersOf(output)) return false;

        return std::ranges::any_of(nodes_, [&](const Node& node) {
            return !node.hasRun && group_.indexOf(&node) < 0 && node.reads(output);
        });
    }

    std::optional<Obstacle> chooseStores() {
        for (Member& member : members_) {
            member.storedBits = member.node == group_.root ? liveOutputsOf(*member.node) : 0;
            const bool canStore = group_.isTiled || (group_.isInStep(member) &&
                                                     !(isCompiled_ && group_.isReduction()));
            for (int index = 0; member.node != group_.root && index < member.node->parameterCount();
                 ++index) {
                const Binding& binding = member.node->bindings[index];
                const Value* output = binding.written.get();
                if (!output) continue;
                const bool isNamed = output->cell != nullptr;
                const bool isWantedAgain = isAwaitedOutside(*output) ||
                                           (isNamed && (binding.isKept || output->uses() > 0));
                if (isWantedAgain && !canStore)
                    return Obstacle{member.node, "its output is used more than once"};
                // One value for each row costs next to nothing. Always storing it saves compiling
                // a second kernel for the turns of a loop in which it is overwritten.
                const bool isSmall = group_.rows && !group_.rows->isAll(binding.box);
                const bool isResult =
                    isSmall || (isNamed && output->readers == 0 && !group_.isReduction());
                if (canStore && (isWantedAgain || isResult))
                    member.storedBits |= uint32_t{1} << index;
            }
        }
        return std::nullopt;
    }

    bool isReadEarlier(const Binding& wanted) const {
        for (const Member& member : members_)
            for (const Binding& binding : member.node->bindings)
                if (binding.readsSameAs(wanted)) return &binding != &wanted;
        return false;
    }

    bool fits() const {
        if (!isCompiled_) return true;
        using codegen::ArgumentLayout;
        const auto bytesOf = [](ParameterKind kind, const ir::Parameter& parameter) {
            return ArgumentLayout::bytesOf(kind, parameter.element.size) +
                   (kind == ParameterKind::Constant ? 0 : sizeof(Memory));
        };
        // A reduction has two more buffers.
        size_t bytes = ArgumentLayout::headerBytes + 2 * sizeof(Memory);
        int64_t instructions = 0;
        for (const Member& member : members_) {
            if (!group_.isTiled)
                instructions += member.repeats * member.node->kernel.profile.costs().instructions;
            for (int index = 0; index < member.node->parameterCount(); ++index) {
                const Binding& binding = member.node->bindings[index];
                const ir::Parameter& parameter = member.node->parameter(index);
                if (parameter.kind == ParameterKind::Constant || member.stores(index))
                    bytes += bytesOf(parameter.kind, parameter);
                if (binding.read && !binding.producer() && !isReadEarlier(binding))
                    bytes += bytesOf(ParameterKind::Input, parameter);
            }
        }
        return instructions <= mostInstructions &&
               std::cmp_less_equal(bytes, device_.mostParameterBytes());
    }

    /// Whether it reads a stream that the group has at hand, and needs nothing else computed.
    bool isSibling(const Node& node) const {
        if (node.blocks || node.hasRun || node.isArriving || node.isRunning || node.isSetAside ||
            whyAlone(node) || !node.hasShapeOf(*group_.root) || group_.indexOf(&node) >= 0 ||
            node.kernel.ir.fastMath != group_.root->kernel.ir.fastMath)
            return false;
        bool shares = false;
        for (int index = 0; index < node.parameterCount(); ++index) {
            const Binding& binding = node.bindings[index];
            if (!binding.read) continue;
            const bool isInStep =
                node.parameter(index).isElementwise() && node.hasShapeOf(binding.box);
            if (!binding.producer()) {
                shares |= isInStep && group_.readersOf(*binding.read) > 0;
                continue;
            }
            const int producer = group_.indexOf(binding.producer());
            if (producer < 0 || !isInStep || !group_.isInStep(members_[producer]) ||
                whyNotJoined(node, index, device_.fusionMethod()))
                return false;
            shares = true;
        }
        return shares;
    }

    void addSiblings() {
        std::array<const Node*, mostMembers> siblings{};
        size_t count = 0;
        for (Node& node : nodes_) {
            if (members_.size() == mostMembers || !isSibling(node)) continue;
            const auto added = insert({.node = &node, .isSibling = true});
            if (chooseStores() || !fits()) {
                members_.erase(added);
                break;
            }
            siblings[count++] = &node;
        }
        // A temporary does better in the group of the node that reads it.
        while (count > 0) {
            const Node* sibling = siblings[--count];
            if (isTemporaryOfOthers(*sibling))
                members_.erase(members_.begin() + group_.indexOf(sibling));
        }
        chooseStores();
    }

    bool isTemporaryOfOthers(const Node& node) const {
        bool isAwaited = false;
        for (const Binding& binding : node.bindings) {
            const Value* output = binding.written.get();
            if (output && (binding.isKept || group_.readersOf(*output) > 0)) return false;
            isAwaited |= output && isAwaitedOutside(*output);
        }
        return isAwaited;
    }

    Group& group_;
    std::vector<Member>& members_;
    Nodes& nodes_;
    const Device& device_;
    bool isCompiled_;
};

} // namespace

const char* whyNotPassed(const Node& reader, int parameter, FusionMethod method) {
    const Binding& binding = reader.bindings[parameter];
    const Node& producer = *binding.producer();
    if (!binding.readsWhole()) return "a domain of its output is read";
    if (method != FusionMethod::OneKernel) return nullptr;
    if (producer.kernel.ir.fastMath != reader.kernel.ir.fastMath)
        return "only one of the two has --fast-math";
    if (producer.parameter(binding.read->parameter).element.fields !=
        reader.parameter(parameter).element.fields)
        return "its output is read as another type";
    return nullptr;
}

const char* whyNotJoined(const Node& reader, int parameter, FusionMethod method) {
    const Binding& binding = reader.bindings[parameter];
    const Node& producer = *binding.producer();
    const bool isGathered = !reader.parameter(parameter).isElementwise();
    for (const Node* node : {&producer, &reader})
        if (const char* why = whyAlone(*node)) return why;
    if (producer.blocks) return "it is a reduction";
    if (reader.whyNoProducers) return reader.whyNoProducers;
    if (const char* why = whyNotPassed(reader, parameter, method)) return why;
    if (!isGathered && reader.hasShapeOf(binding.box)) return nullptr;
    if (method != FusionMethod::OneKernel) return "the CPU stores what is gathered or resized";
    if (isGathered && reader.kernel.traits.isReduction) return "a reduction gathers from it";
    if (!isGathered && reader.kernel.traits.usesIndexOf)
        return "it is resized, and its reader uses indexof";
    return isMovable(producer) ? nullptr : whyNotMovable;
}

const char* whyNotTiled(const Node& reader, int parameter, FusionMethod method) {
    const Binding& binding = reader.bindings[parameter];
    const Node& producer = *binding.producer();
    for (const Node* node : {&producer, &reader}) {
        if (node->whyNoTiles) return node->whyNoTiles;
        if (!node->stencil) return "it cannot run in the tiles of the stencils around it";
    }
    if (const char* why = whyNotPassed(reader, parameter, method)) return why;
    if (!reader.hasShapeOf(producer) || !reader.hasShapeOf(binding.box) ||
        reader.parameter(parameter).element.size != binding.read->elementBytes)
        return "it is read in another shape";
    if (!reader.stencil->reaches[parameter])
        return "it is gathered at places that are not near the position";
    return nullptr;
}

std::optional<Obstacle> planGroup(Group& group, Node& root, Nodes& nodes, const Device& device) {
    group.root = &root;
    return Planner(group, nodes, device).plan();
}

void planAlone(Group& group, Node& node) {
    group.root = &node;
    group.members.assign(1, {.node = &node, .storedBits = liveOutputsOf(node)});
}

} // namespace brook::runtime::graph
