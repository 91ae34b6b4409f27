#include "graph/pass_planner.h"

#include <algorithm>
#include <bit>

namespace brook::runtime::fusion {
namespace {

using ir::ParameterKind;

constexpr size_t mostMembers = 24;
/// Of a fused kernel, so that it compiles quickly and keeps its values in registers.
constexpr int64_t mostInstructions = 1200;

// The cost model, in a GPU's instructions.
constexpr double costOfByte = 8;
constexpr double costOfLaunch = 3e7;
constexpr double costOfFurtherInput = 32;

constexpr const char* whyNotMovable =
    "it is gathered or resized, and uses its position or resizes an input";

/// Whether it gives the same values if its inputs are resized or gathered in place of its output.
bool isMovable(const QueuedCall& call) {
    for (int index = 0; index < call.parameterCount(); ++index)
        if (const View& view = call.bindings[index].read;
            view.storage && call.parameter(index).isElementwise() && !call.hasShapeOf(view))
            return false;
    return !call.kernel.traits.usesPosition;
}

bool paysToRepeat(const QueuedCall& call, double times) {
    double saved = costOfLaunch;
    double inputs = 0;
    for (const Binding& binding : call.bindings) {
        if (binding.written.storage) saved += 2 * costOfByte * binding.written.storage->bytes();
        if (binding.read.storage) ++inputs;
    }
    const double cost =
        call.kernel.profile.costs().instructions + costOfFurtherInput * std::max(inputs - 1, 0.0);
    return cost * (times - call.positionCount()) <= saved;
}

uint32_t liveOutputsOf(const QueuedCall& call) {
    uint32_t bits = 0;
    for (int index = 0; index < call.parameterCount(); ++index)
        if (call.bindings[index].written.storage) bits |= uint32_t{1} << index;
    return bits;
}

class Planner {
public:
    Planner(Pass& pass, QueuedCalls& calls, const Device& device)
        : pass_(pass), members_(pass.members), calls_(calls), device_(device),
          isCompiled_(device.fusionMethod() == FusionMethod::OneKernel) {}

    std::optional<Obstacle> plan() {
        if (const auto obstacle = addProducers()) return obstacle;
        if (const auto obstacle = chooseStores()) return obstacle;
        if (members_.size() > 1 && !fits())
            return Obstacle{members_[members_.size() / 2 - 1].call,
                            "one kernel would be too large"};
        if (!pass_.isReduction()) addSiblings();
        return std::nullopt;
    }

private:
    std::vector<Member>::iterator insert(const Member& member) {
        const auto numberOf = [](const Member& each) { return each.call->number; };
        return members_.insert(
            std::ranges::lower_bound(members_, member.call->number, {}, numberOf), member);
    }

    // From the last member back, so that all the readers of each come before it.
    std::optional<Obstacle> addProducers() {
        members_.assign(1, {pass_.root});
        for (size_t done = 0; done < members_.size(); ++done) {
            const Member reader = members_[members_.size() - 1 - done];
            if (const char* why =
                    done < mostMembers ? whyNotMember(reader) : "the chain is too long")
                return Obstacle{reader.call, why};
            for (int index = 0; index < reader.call->parameterCount(); ++index)
                if (QueuedCall* producer = reader.call->bindings[index].producer())
                    if (const char* why = addProducer(reader, index))
                        return Obstacle{producer, why};
        }
        return std::nullopt;
    }

    const char* addProducer(const Member& reader, int index) {
        if (const char* why = whyNotJoined(*reader.call, index, device_.fusionMethod())) return why;
        Member wanted{reader.call->bindings[index].producer(), reader.gatherRank, reader.repeats};
        if (const ir::Parameter& parameter = reader.call->parameter(index);
            !parameter.isElementwise()) {
            wanted.gatherRank = parameter.rank;
            wanted.repeats *= reader.call->kernel.profile.costs().gathers[index];
        }
        const int known = pass_.indexOf(wanted.call);
        if (known < 0)
            insert(wanted);
        else if (members_[known].gatherRank != wanted.gatherRank)
            return "its output is read in two different ways";
        else if (wanted.gatherRank > 0)
            members_[known].repeats += wanted.repeats;
        return nullptr;
    }

    const char* whyNotMember(const Member& member) const {
        if (pass_.isInStep(member)) return nullptr;
        if (!isMovable(*member.call)) return whyNotMovable;
        const double times = static_cast<double>(pass_.root->positionCount()) * member.repeats;
        return member.repeats <= mostInstructions && paysToRepeat(*member.call, times)
                   ? nullptr
                   : "computing it at each use would cost more than storing it";
    }

    bool isAwaitedOutside(const Storage& output) const {
        if (output.queue.readers == pass_.readersOf(output)) return false;

        return std::ranges::any_of(calls_, [&](const QueuedCall& call) {
            return !call.hasRun && pass_.indexOf(&call) < 0 && call.reads(output);
        });
    }

    std::optional<Obstacle> chooseStores() {
        for (Member& member : members_) {
            member.storedBits = member.call == pass_.root ? liveOutputsOf(*member.call) : 0;
            const bool canStore = pass_.isInStep(member) && !(isCompiled_ && pass_.isReduction());
            for (int index = 0; member.call != pass_.root && index < member.call->parameterCount();
                 ++index) {
                const Binding& binding = member.call->bindings[index];
                const Storage* output = binding.written.storage.get();
                if (!output) continue;
                const bool isNamed = output->handles > 0;
                const bool isWantedAgain =
                    isAwaitedOutside(*output) ||
                    (isNamed && (binding.isKept || output->queue.uses() > 0));
                if (isWantedAgain && !canStore)
                    return Obstacle{member.call, "its output is used more than once"};
                const bool isResult = isNamed && output->queue.readers == 0 && !pass_.isReduction();
                if (canStore && (isWantedAgain || isResult))
                    member.storedBits |= uint32_t{1} << index;
            }
        }
        return std::nullopt;
    }

    bool isReadEarlier(const Binding& wanted) const {
        for (const Member& member : members_)
            for (const Binding& binding : member.call->bindings)
                if (binding.read == wanted.read) return &binding != &wanted;
        return false;
    }

    bool fits() const {
        if (!isCompiled_) return true;
        constexpr size_t outputBytes = sizeof(codegen::StreamView) + sizeof(Memory);
        size_t bytes = sizeof(codegen::LaunchHeader) + 2 * sizeof(Memory);
        int64_t instructions = 0;
        for (const Member& member : members_) {
            instructions += member.repeats * member.call->kernel.profile.costs().instructions;
            bytes += std::popcount(member.storedBits) * outputBytes;
            for (int index = 0; index < member.call->parameterCount(); ++index) {
                const Binding& binding = member.call->bindings[index];
                if (const ir::Parameter& parameter = member.call->parameter(index);
                    parameter.kind == ParameterKind::Constant)
                    bytes += (parameter.element.size + 7) / 8 * 8;
                else if (binding.read.storage && !binding.producer() && !isReadEarlier(binding))
                    bytes += outputBytes + sizeof(codegen::Resize);
            }
        }
        return instructions <= mostInstructions &&
               std::cmp_less_equal(bytes, device_.mostParameterBytes());
    }

    /// Whether it reads a stream that the pass has at hand, and needs nothing else computed.
    bool isSibling(const QueuedCall& call) const {
        if (call.hasRun || call.isArriving || call.isSetAside || !call.hasShapeOf(*pass_.root) ||
            pass_.indexOf(&call) >= 0 || call.kernel.ir.fastMath != pass_.root->kernel.ir.fastMath)
            return false;
        bool shares = false;
        for (int index = 0; index < call.parameterCount(); ++index) {
            const Binding& binding = call.bindings[index];
            if (!binding.read.storage) continue;
            const bool isInStep =
                call.parameter(index).isElementwise() && call.hasShapeOf(binding.read);
            if (!binding.producer()) {
                shares |= isInStep && pass_.readersOf(*binding.read.storage) > 0;
                continue;
            }
            const int producer = pass_.indexOf(binding.producer());
            if (producer < 0 || !isInStep || !pass_.isInStep(members_[producer]) ||
                whyNotJoined(call, index, device_.fusionMethod()))
                return false;
            shares = true;
        }
        return shares;
    }

    void addSiblings() {
        std::array<const QueuedCall*, mostMembers> siblings{};
        size_t count = 0;
        for (QueuedCall& call : calls_) {
            if (members_.size() == mostMembers || !isSibling(call)) continue;
            const auto added = insert({.call = &call, .isSibling = true});
            if (chooseStores() || !fits()) {
                members_.erase(added);
                break;
            }
            siblings[count++] = &call;
        }
        // A temporary does better in the pass of the call that reads it.
        while (count > 0) {
            const QueuedCall* sibling = siblings[--count];
            if (isTemporaryOfOthers(*sibling))
                members_.erase(members_.begin() + pass_.indexOf(sibling));
        }
        chooseStores();
    }

    bool isTemporaryOfOthers(const QueuedCall& call) const {
        bool isAwaited = false;
        for (const Binding& binding : call.bindings) {
            const Storage* output = binding.written.storage.get();
            if (output && (binding.isKept || pass_.readersOf(*output) > 0)) return false;
            isAwaited |= output && isAwaitedOutside(*output);
        }
        return isAwaited;
    }

    Pass& pass_;
    std::vector<Member>& members_;
    QueuedCalls& calls_;
    const Device& device_;
    bool isCompiled_;
};

} // namespace

const char* whyNotJoined(const QueuedCall& reader, int parameter, FusionMethod method) {
    const View& view = reader.bindings[parameter].read;
    const QueuedCall& producer = *view.storage->queue.producer;
    const bool isGathered = !reader.parameter(parameter).isElementwise();
    if (!view.isWhole()) return "a domain of its output is read";
    if (method == FusionMethod::OneKernel) {
        if (producer.kernel.ir.fastMath != reader.kernel.ir.fastMath)
            return "only one of the two has --fast-math";
        if (producer.parameter(view.storage->queue.parameter).element.fields !=
            reader.parameter(parameter).element.fields)
            return "its output is read as another type";
    }
    if (!isGathered && reader.hasShapeOf(view)) return nullptr;
    if (method != FusionMethod::OneKernel) return "the CPU stores what is gathered or resized";
    if (isGathered && reader.kernel.traits.isReduction) return "a reduction gathers from it";
    if (!isGathered && reader.kernel.traits.usesIndexOf)
        return "it is resized, and its reader uses indexof";
    return isMovable(producer) ? nullptr : whyNotMovable;
}

std::optional<Obstacle> planPass(Pass& pass, QueuedCalls& calls, const Device& device) {
    return Planner(pass, calls, device).plan();
}

void planAlone(Pass& pass, QueuedCall& call) {
    pass.root = &call;
    pass.members.assign(1, {.call = &call, .storedBits = liveOutputsOf(call)});
}

} // namespace brook::runtime::fusion
