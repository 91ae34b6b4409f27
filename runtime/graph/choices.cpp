#include "graph/choices.h"

#include "base/options.h"
#include "graph/planner.h"

namespace brook::runtime::graph {
namespace {

/// Of the lesser of computing and moving memory, which the greater does not hide.
constexpr double shareNotHidden = 0.3;

/// The cheapest way to run some neighbouring members of a group.
struct Way {
    double cost = 0; ///< In instructions, for one position.
    bool isWhole = true;
    bool hasTiles = false;
};

/// One on doubles counts twice, since a vector holds half as many, and a GPU's thread needs two
/// registers for each.
int64_t instructionsOf(const analysis::Stencil& stencil) {
    const auto writesDoubles = [](const ir::Parameter& parameter) {
        return parameter.isWritten() &&
               std::ranges::count(parameter.element.fields, ir::Scalar::F64, &ir::Field::type) > 0;
    };
    const int64_t weight = std::ranges::any_of(stencil.kernel.parameters, writesDoubles) ? 2 : 1;
    return weight * stencil.instructions;
}

class CostModel {
public:
    CostModel(const Group& group, const Executor& executor) : group_(group), executor_(executor) {}

    Way bestOf(int first, int end) const {
        const Way whole = together(partOf(first, end));
        if (end - first == 1 || (fusionOptions().isForced && std::isfinite(whole.cost)))
            return whole;
        const int middle = first + (end - first) / 2;
        const Way left = bestOf(first, middle);
        const Way right = bestOf(middle, end);
        const Way halves{left.cost + right.cost, false, left.hasTiles || right.hasTiles};
        return whole.cost <= halves.cost ? whole : halves;
    }

private:
    Group partOf(int first, int end) const {
        Group part{.members = {group_.members.begin() + first, group_.members.begin() + end},
                   .root = group_.members[end - 1].node,
                   .form = Form::Tiles};
        for (Member& member : part.members)
            for (int index = 0; index < member.node->parameterCount(); ++index)
                if (const Value* output = member.node->bindings[index].written.get();
                    output && group_.readersOf(*output) > part.readersOf(*output))
                    member.storedBits |= uint32_t{1} << index;
        return part;
    }

    Way together(const Group& part) const {
        const Wiring wiring(part);
        const passes::StencilChain chain = wiring.chain();
        const passes::Halos halos(chain);
        const bool hasTiles = halos.widest != passes::Halo{};
        const std::optional<double> repeats = !hasTiles                ? 1
                                              : halos.agreeOnBorders() ? executor_.repeatsOf(chain)
                                                                       : std::nullopt;
        if (!repeats) return {HUGE_VAL};
        const auto positions = static_cast<double>(part.root->positionCount());
        double bytes = 0;
        for (const Operand& each : wiring.operands())
            if (each.kind != ir::ParameterKind::Constant)
                bytes += each.element().size *
                         std::min(static_cast<double>(each.binding().box.count()) / positions, 1.0);
        double instructions = 0;
        for (const Member& member : part.members)
            instructions += instructionsOf(*member.node->stencil);
        const auto [lesser, greater] = std::minmax({bytes * costOfByte, instructions * *repeats});
        return {greater + shareNotHidden * lesser, true, hasTiles};
    }

    const Group& group_;
    const Executor& executor_;
};

} // namespace

bool Choice::isRacing() const {
    return hasRun_ && !isSettled_ && tuningOptions().isOn && !fusionOptions().isForced;
}

void Choice::addTime(bool wasGroup, std::optional<double> seconds) {
    isSettled_ |= !seconds;
    // Another thread may have taken this turn.
    if (isSettled_ || !seconds || wasGroup != isTurnOfGroup()) return;
    if (!race_) {
        race_.emplace(*seconds);
    } else if (const std::optional<bool> haveWon = race_->add(*seconds)) {
        isSettled_ = true;
        if (!*haveWon) whyNever = "it was timed both ways, and fusing was no faster";
    }
}

std::shared_ptr<Choice> Choices::find(const Group& group) {
    constexpr size_t mostKnown = 1024;
    const Wiring wiring(group);
    if (const auto found = known_.find(wiring.recipe()); found != known_.end())
        return found->second;
    if (known_.size() == mostKnown) known_.clear();
    auto choice = known_[wiring.recipe()] = std::make_shared<Choice>();
    if (group.form != Form::Tiles || group.root->blocks) return choice;
    const int count = static_cast<int>(group.members.size());
    const Way way = CostModel(group, executor_).bestOf(0, count);
    if (!way.isWhole && !way.hasTiles)
        choice->whyNever = "computing halos again would cost more than storing the streams";
    else if (!way.isWhole)
        choice->cut = count / 2 - 1;
    return choice;
}

} // namespace brook::runtime::graph
