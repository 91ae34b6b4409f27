#include "graph/planner.h"

#include "graph/admission.h"
#include "graph/links.h"

#include <algorithm>

namespace brook::runtime::graph {
namespace {

using ir::ParameterKind;

constexpr size_t mostMembers = 24;
/// Of a fused kernel, so that it compiles quickly and keeps its values in registers.
constexpr int64_t mostInstructions = 1200;

// The cost model, in a GPU's instructions.
constexpr double costOfLaunch = 3e7;
constexpr double costOfFurtherInput = 32;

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
        : group_(group), root_(group.root), members_(group.members), nodes_(nodes), device_(device),
          method_(device.fusionMethod()), isCompiled_(device.hasCompiler()) {}

    std::optional<Obstacle> plan() {
        chooseForm();
        if (const auto obstacle = addProducers({root_})) return obstacle;
        if (const auto obstacle = chooseStores()) return obstacle;
        if (group_.form == Form::Tiles || group_.form == Form::Bands) storeLastSteps();
        if (members_.size() > 1 && !fits())
            return Obstacle{members_[members_.size() / 2 - 1].node,
                            "one kernel would be too large"};
        if (group_.isPlain() && !root_->whyAlone() && !root_->whyNoProducers)
            root_->blocks ? addReductions() : addSiblings();
        group_.isDoubtful = members_.size() > 1 && isDoubtful();
        return std::nullopt;
    }

private:
    std::vector<Member>::iterator insert(const Member& member) {
        const auto numberOf = [](const Member& each) { return each.node->number; };
        return members_.insert(
            std::ranges::lower_bound(members_, member.node->number, {}, numberOf), member);
    }

    static bool gathers(const Node& reader, int index) {
        return !reader.parameter(index).isElementwise();
    }

    void chooseForm() {
        group_.rows =
            isCompiled_ && root_->followsReduction ? rowsOf(*root_, nodes_) : std::nullopt;
        const bool hasTiles =
            root_->blocks ? reducesStencil() : root_->followsGather && needsTiles();
        group_.form = group_.rows                    ? Form::Rows
                      : !isCompiled_ && needsBands() ? Form::Bands
                      : hasTiles                     ? Form::Tiles
                                                     : Form::Plain;
    }

    /// Whether a node that the root needs gathers from one that could not run at each gather.
    bool needsTiles() const {
        return hasLink(
            *root_, nodes_,
            [&](const Node& node, int index) { return !whyNotTiled(node, index, method_); },
            gathers,
            [&](const Node& node, int index, bool isGathered) {
                return isGathered &&
                       (!isCompiled_ || !isMovable(*node.bindings[index].producer()) ||
                        (gathers(node, index) && node.whyAlone()));
            });
    }

    /// A reduction's own schedules would load each neighbour of a stencil anew.
    bool reducesStencil() const {
        const auto isLinked = [&](const Node& node, int index) {
            return !gathers(node, index) && !whyNotTiled(node, index, method_);
        };
        return root_->stencil &&
               hasLink(*root_, nodes_, isLinked, gathers, [](const Node& node, int index, bool) {
                   return node.stencil->readsNeighbours() ||
                          node.bindings[index].producer()->stencil->readsNeighbours();
               });
    }

    bool needsBands() const {
        const auto isLinked = [&](const Node& node, int index) { return !whyNoBand(node, index); };
        const auto hasRows = [](const Node& node, int /*index*/) {
            return node.positionCount() > rowCountOf(node);
        };
        return hasLink(
            *root_, nodes_, isLinked, hasRows, [&](const Node& node, int index, bool feedsRows) {
                if (node.bindings[index].producer()->blocks) return feedsRows;
                return whyNotJoined(node, index, method_) && whyNotTiled(node, index, method_);
            });
    }

    /// A band has whole rows of each member, so one with few of them would make it thick.
    const char* whyNoBand(const Node& reader, int index) const {
        const int64_t rows = rowCountOf(*reader.bindings[index].producer());
        if (const char* why = whyNotBanded(reader, index)) return why;
        return 4 * rows < rowCountOf(*root_) || rows > 16 * int64_t{rowCountOf(*root_)}
                   ? "its size is too far from that of the stream that is needed"
                   : nullptr;
    }

    /// Only these save memory at a price that the cost model cannot tell.
    bool isDoubtful() const {
        if (!group_.isPlain()) return true;
        const auto mayLose = [&](const Member& member) {
            const std::vector<int>& loads = member.node->kernel.profile.costs().gathers;
            const bool anyGathers = std::ranges::any_of(loads, std::identity());
            return (member.isPlaced || (root_->blocks && anyGathers)) &&
                   member.node->positionCount() * sizeof(float) >= smallOnGpu;
        };
        return isCompiled_ && std::ranges::any_of(members_, mayLose);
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
    std::optional<Obstacle> addProducers(const std::vector<Node*>& ends) {
        members_.reserve(mostMembers);
        members_.clear();
        for (Node* node : ends) insert({node});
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
        if (group_.isPlain()) return whyNotJoined(reader, index, method_, root_);
        if (group_.form == Form::Bands) return whyNoBand(reader, index);
        return root_->blocks && gathers(reader, index)
                   ? "tiles that end in a reduction have no halo"
                   : whyNotTiled(reader, index, method_);
    }

    const char* addProducer(const Member& reader, int index) {
        const Node& node = *reader.node;
        if (const char* why = whyNotLinked(node, index)) return why;
        Member wanted{node.bindings[index].producer(), reader.gatherRank, reader.repeats};
        if (group_.isPlain() && gathers(node, index)) {
            wanted.gatherRank = node.parameter(index).rank;
            wanted.repeats *= node.kernel.profile.costs().gathers[index];
        }
        wanted.isPlaced = group_.isPlain() && canPlace(node, index, *root_) &&
                          (gathers(node, index) || reader.isPlaced || group_.isInStep(reader));
        if (wanted.isPlaced) wanted.gatherRank = wanted.node->rank;
        const int known = group_.indexOf(wanted.node);
        if (known < 0)
            insert(wanted);
        else if (members_[known].gatherRank != wanted.gatherRank ||
                 members_[known].isPlaced != wanted.isPlaced)
            return "its output is read in two different ways";
        else if (wanted.gatherRank > 0)
            members_[known].repeats += wanted.repeats;
        return nullptr;
    }

    const char* whyNotMember(const Member& member) const {
        if (!group_.isPlain() || group_.isInStep(member)) return nullptr;
        if (!member.isPlaced && !isMovable(*member.node)) return whyNotMovable;
        const double times = static_cast<double>(root_->positionCount()) * member.repeats;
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
            member.storedBits = member.node == root_ ? liveOutputsOf(*member.node) : 0;
            for (int index = 0; member.node != root_ && index < member.node->parameterCount();
                 ++index) {
                const Binding& binding = member.node->bindings[index];
                const Value* output = binding.written.get();
                if (!output) continue;
                // A thread of a GPU's reduction has the elements of many positions at once.
                constexpr size_t widestBesideReduction = 16;
                const bool isTooWide = isCompiled_ && root_->blocks && !member.node->blocks &&
                                       output->elementBytes > widestBesideReduction;
                const bool canStore = !group_.isPlain() || (group_.isInStep(member) && !isTooWide);
                const bool isNamed = output->cell != nullptr;
                const bool isUsedUp = output->uses() > (binding.isRecomputed ? 1 : 0);
                const bool isWantedAgain =
                    isAwaitedOutside(*output) || (isNamed && (binding.isKept || isUsedUp));
                if (isWantedAgain && !canStore)
                    return Obstacle{member.node, "its output is used more than once"};
                // One value for each row costs next to nothing. Always storing it saves compiling
                // a second kernel for the turns of a loop in which it is overwritten.
                const bool isSmall =
                    member.node->blocks || (group_.rows && !group_.rows->isAll(binding.box));
                const bool isResult = isSmall || (isNamed && output->readers == 0);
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
            if (group_.isPlain())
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

    bool isLikeRoot(const Node& node) const {
        return node.isWaiting() && !node.whyAlone() && node.blocks == root_->blocks &&
               node.hasShapeOf(*root_) && group_.indexOf(&node) < 0 &&
               node.kernel.ir.fastMath == root_->kernel.ir.fastMath;
    }

    /// Whether a member that was not there before reads what those read or compute.
    bool sharesWith(const Group& before) const {
        const auto isAtHand = [&](const Binding& each) {
            return each.read &&
                   (before.readersOf(*each.read) > 0 || before.indexOf(each.producer()) >= 0);
        };
        return std::ranges::any_of(members_, [&](const Member& member) {
            return before.indexOf(member.node) < 0 &&
                   std::ranges::any_of(member.node->bindings, isAtHand);
        });
    }

    /// Adds the other reductions of the same values, with the maps that they need.
    void addReductions() {
        // Wider partial results would not fit the shared memory of a GPU's fast schedules.
        constexpr int mostPartialBytes = 16;
        std::vector<Node*> ends{root_};
        int partialBytes = root_->kernel.traits.partialBytes;
        for (Node& node : nodes_) {
            const int together = partialBytes + node.kernel.traits.partialBytes;
            if (!isLikeRoot(node) || (isCompiled_ && together > mostPartialBytes)) continue;
            const Group before = group_;
            ends.push_back(&node);
            if (addProducers(ends) || !sharesWith(before) || chooseStores() || !fits()) {
                ends.pop_back();
                members_ = before.members;
                continue;
            }
            partialBytes = together;
            for (Member& member : members_) {
                const int known = before.indexOf(member.node);
                member.isSibling = known < 0 || before.members[known].isSibling;
            }
        }
    }

    /// Whether it reads a stream that the group has at hand, and needs nothing else computed.
    bool isSibling(const Node& node) const {
        if (!isLikeRoot(node)) return false;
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
                whyNotJoined(node, index, method_))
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
    Node* root_;
    std::vector<Member>& members_;
    Nodes& nodes_;
    const Device& device_;
    FusionMethod method_;
    bool isCompiled_;
};

} // namespace

std::optional<Obstacle> planGroup(Group& group, Node& root, Nodes& nodes, const Device& device) {
    group.root = &root;
    return Planner(group, nodes, device).plan();
}

void planAlone(Group& group, Node& node) {
    group.root = &node;
    group.members.assign(1, {.node = &node, .storedBits = liveOutputsOf(node)});
}

} // namespace brook::runtime::graph
