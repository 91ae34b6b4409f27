#include "analysis/stencil.h"

#include "analysis/subscript_values.h"

#include <algorithm>
#include <ranges>
#include <set>

namespace brook::analysis {
namespace {

using namespace ir;

/// Finds what values depend on: operands, and for a variable, its stores and their conditions.
class Slicer {
public:
    explicit Slicer(const Function& function)
        : definitions_(function.values.size()), sourcesOfVariable_(function.variables.size()) {
        Values conditions;
        note(function.body, conditions);
    }

    /// The conditions under which loops end.
    const Values& loopTests() const { return loopTests_; }

    /// It goes no further than a gather.
    std::set<const Instruction*> sliceOf(Values wanted) const {
        std::set<const Instruction*> slice;
        while (!wanted.empty()) {
            const Instruction* each = definitions_[wanted.back().id];
            wanted.pop_back();
            if (!each || !slice.insert(each).second || each->op == Op::Gather) continue;
            std::ranges::copy(each->operands, std::back_inserter(wanted));
            if (each->op == Op::Get)
                std::ranges::copy(sourcesOfVariable_[each->target], std::back_inserter(wanted));
        }
        return slice;
    }

private:
    void note(const Block& block, Values& conditions) {
        for (const Instruction& each : block) {
            for (const Value result : each.results) definitions_[result.id] = &each;
            if (each.op == Op::Set) {
                std::ranges::copy(each.operands,
                                  std::back_inserter(sourcesOfVariable_[each.target]));
                std::ranges::copy(conditions, std::back_inserter(sourcesOfVariable_[each.target]));
            }
            if (each.op == Op::Loop) loops_.insert(each.target);
            if (each.op == Op::Leave && loops_.contains(each.target) && !conditions.empty())
                loopTests_.push_back(conditions.back());
            if (each.op == Op::If) conditions.push_back(each.operands[0]);
            for (const Block& nested : each.blocks) note(nested, conditions);
            if (each.op == Op::If) conditions.pop_back();
        }
    }

    std::vector<const Instruction*> definitions_;
    std::vector<Values> sourcesOfVariable_;
    std::set<int> loops_;
    Values loopTests_;
};

/// Halves the positions of one dimension until each gather has one offset in each part.
class OffsetFinder {
public:
    OffsetFinder(const Kernel& kernel, int dimension, int extent)
        : kernel_(kernel), dimension_(dimension), extent_(extent) {}

    /// Drops the gathers that stray.
    void fill(std::map<const Instruction*, Neighbourhood>& gathers) {
        for (const auto& each : gathers) reads_[each.first];
        search(0, extent_ - 1);
        std::erase_if(gathers, [&](const auto& each) { return !reads_.contains(each.first); });
        for (auto& [gather, neighbourhood] : gathers)
            neighbourhood[dimension_] = offsetsOf(reads_[gather]);
    }

private:
    struct Read {
        int position;
        int element;
    };

    int clamped(int64_t index) const {
        return static_cast<int>(std::clamp<int64_t>(index, 0, extent_ - 1));
    }
    int wrapped(int64_t index) const {
        return static_cast<int>((index % extent_ + extent_) % extent_);
    }
    int shortestWay(Read read) const {
        const int forwards = wrapped(read.element - read.position);
        return forwards > extent_ / 2 ? forwards - extent_ : forwards;
    }

    /// A longer part must lie inside the array, so that each border is looked at closely.
    bool note(std::vector<Read>& reads, const std::optional<Ramp>& subscript, int first, int last) {
        if (!subscript) return false;
        const Read from{first, clamped(subscript->first.asInteger())};
        const Read to{last, clamped(subscript->last.asInteger())};
        const bool isNear = first == last ? std::abs(shortestWay(from)) <= farthestNeighbour
                                          : std::abs(from.element - first) <= farthestNeighbour &&
                                                to.element - from.element == last - first;
        if (isNear) reads.insert(reads.end(), {from, to});
        return isNear;
    }

    void search(int first, int last) {
        constexpr int mostParts = 1024;
        bool splits = false;
        ++parts_;
        for (const auto& [gather, subscript] : subscriptsAt(kernel_, dimension_, first, last)) {
            const auto found = reads_.find(gather);
            if (found == reads_.end() || note(found->second, subscript, first, last)) continue;
            if (first == last || parts_ > mostParts)
                reads_.erase(found);
            else
                splits = true;
        }
        if (!splits) return;
        const int middle = first + (last - first) / 2;
        search(first, middle);
        search(middle + 1, last);
    }

    Offsets offsetsOf(const std::vector<Read>& reads) const {
        if (reads.empty()) return {};
        const auto [low, high] = std::ranges::minmax(
            reads | std::views::transform([](Read each) { return each.element - each.position; }));
        const auto at = [&](int offset) {
            const auto all = [&](int (OffsetFinder::*rule)(int64_t) const) {
                return std::ranges::all_of(reads, [&](Read each) {
                    return (this->*rule)(int64_t{each.position} + offset) == each.element;
                });
            };
            return Offsets{offset, offset, all(&OffsetFinder::clamped),
                           all(&OffsetFinder::wrapped)};
        };
        for (const int offset : {shortestWay(reads[0]), low, high})
            if (const Offsets fixed = at(offset); fixed.clamps || fixed.wraps) return fixed;
        return {.low = low, .high = high, .wraps = false, .isFixed = false};
    }

    const Kernel& kernel_;
    int dimension_;
    int extent_;
    int parts_ = 0;
    std::map<const Instruction*, std::vector<Read>> reads_;
};

bool isFar(const Offsets& offsets) {
    return std::max(-offsets.low, offsets.high) > farthestNeighbour;
}

} // namespace

void Offsets::include(const Offsets& other) {
    *this = {std::min(low, other.low), std::max(high, other.high), clamps && other.clamps,
             wraps && other.wraps, isFixed && other.isFixed};
}

Stencil::Stencil(Kernel loopFree, std::span<const int32_t> extents,
                 const std::vector<bool>& hasShape)
    : kernel(std::move(loopFree)), reaches(kernel.parameters.size(), Neighbourhood{}),
      followsSlowest(kernel.parameters.size(), true) {
    if (const int slowest = static_cast<int>(extents.size()) - 1; slowest >= 0)
        for (const auto& [gather, subscript] :
             subscriptsAt(kernel, slowest, extents[slowest] / 2, extents[slowest] / 2))
            if (!subscript) followsSlowest[gather->target] = false;
    walk(kernel.body.body, [&](const Instruction& each) {
        if (each.op == Op::Gather && hasShape[each.target]) gathers[&each];
    });
    for (int dimension = 0; dimension < std::ssize(extents) && !gathers.empty(); ++dimension)
        OffsetFinder(kernel, dimension, extents[dimension]).fill(gathers);
    std::erase_if(gathers,
                  [](const auto& each) { return std::ranges::any_of(each.second, isFar); });

    Values wanted;
    walk(kernel.body.body, [&](const Instruction& each) {
        const auto near = gathers.find(&each);
        if (each.op == Op::Write || (each.op == Op::Gather && near == gathers.end()))
            std::ranges::copy(each.operands, std::back_inserter(wanted));
        if (each.op != Op::Gather) return;
        std::optional<Neighbourhood>& reach = reaches[each.target];
        if (near == gathers.end()) reach.reset();
        for (int dimension = 0; reach && dimension < mostTiledRank; ++dimension)
            (*reach)[dimension].include(near->second[dimension]);
    });
    constexpr int costOfDivision = 8;
    for (const Instruction* each : Slicer(kernel.body).sliceOf(wanted))
        instructions += each->op == Op::Call || isIn(each->op, OpInfo::Divides | OpInfo::Border)
                            ? costOfDivision
                            : isOperator(each->op) || each->op == Op::Gather;
}

bool Stencil::readsNeighbours() const {
    return std::ranges::any_of(gathers, [](const auto& each) {
        return std::ranges::any_of(each.second, [](const Offsets& offsets) {
            return offsets.low != 0 || offsets.high != 0;
        });
    });
}

std::vector<bool> constantsOfReach(const Kernel& kernel) {
    const Slicer slicer(kernel.body);
    std::vector<bool> matters(kernel.parameters.size());
    const auto take = [&](const std::set<const Instruction*>& slice) {
        for (const Instruction* each : slice)
            if (each->op == Op::Read)
                matters[each->target] =
                    kernel.parameters[each->target].kind == ParameterKind::Constant;
    };
    take(slicer.sliceOf(slicer.loopTests()));
    walk(kernel.body.body, [&](const Instruction& gather) {
        if (gather.op != Op::Gather) return;
        const auto slice = slicer.sliceOf(gather.operands);
        const auto has = [&](Op op) { return std::ranges::count(slice, op, &Instruction::op) > 0; };
        if ((has(Op::Position) || has(Op::IndexOf)) && !has(Op::Gather)) take(slice);
    });
    return matters;
}

} // namespace brook::analysis
