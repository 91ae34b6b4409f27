#include "passes/prove_ranges.h"

#include "analysis/data_dependence.h"
#include "passes/copier.h"
#include "passes/define_edge_cases.h"

#include <algorithm>

namespace brook::passes {
namespace {

using namespace ir;
using analysis::Assumptions;
using analysis::Range;
using analysis::Ranges;

bool mayWrap(const Instruction& each, const Function& function) {
    return (each.op == Op::Add || each.op == Op::Sub || each.op == Op::Mul) &&
           function.typeOf(each.results[0]) == Scalar::I32;
}

bool dividesInts(const Instruction& each, const Function& function) {
    return isIn(each.op, OpInfo::Divides) && function.typeOf(each.results[0]) == Scalar::I32;
}

class CheckProver {
public:
    CheckProver(Function& body, std::span<const Parameter> parameters, const SymbolOf& symbolOf)
        : body_(body), symbolOf_(symbolOf), isFromData_(analysis::dataDependentValuesOf(
                                                body, analysis::Divergence(body, parameters))),
          ranges_(body, [&](const Instruction& each, size_t field) { return given(each, field); }) {
    }

    Assumptions run() {
        ranges_.scan([&](const Instruction& each) { note(each); });
        // Arithmetic is worth no assumption of its own, and one of a hash could well be false.
        for (const auto& [arithmetic, needs] : ifAssumed_)
            if (std::ranges::includes(assumed_, needs)) proven_[arithmetic] = Proven::safeOperands;
        walk(body_.body, [&](Instruction& each) {
            if (proven_.contains(&each)) each.proven = proven_.at(&each);
        });
        return assumed_;
    }

private:
    /// Every launch checks them all.
    static constexpr size_t mostAssumptions = 256;

    /// Whether only the types of data bound the subscript, as in `costs[letter]`. The array may
    /// well be shorter than that.
    bool isBoundedByChance(Value subscript, const Range& range) const {
        if (!isFromData_[subscript.id] || !range.highs.empty()) return false;
        const Instruction* last = ranges_.definitionOf(subscript);
        while (last && last->op == Op::Convert) last = ranges_.definitionOf(last->operands[0]);
        return last && last->op != Op::And && last->op != Op::Rem && last->op != Op::Shr &&
               !isBorder(last->op);
    }

    std::optional<Range> given(const Instruction& each, size_t field) const {
        if (each.op == Op::Extent) return Range::ofSymbol(symbolOf_(each, 0), 0);
        if (each.op == Op::Position)
            return Range{0, INT32_MAX - 1, {}, {{analysis::Polynomial(symbolOf_(each, 0)) - 1}}};
        if (each.op != Op::Read || symbolOf_(each, field).id < 0) return std::nullopt;
        return Range::ofSymbol(symbolOf_(each, field));
    }

    void note(const Instruction& each) {
        if (each.op == Op::Gather || usesScatterArray(each.op)) return noteSubscripts(each);
        if (!mayWrap(each, body_) && !dividesInts(each, body_)) return;
        std::optional<Assumptions> needs;
        if (mayWrap(each, body_)) {
            needs = ranges_.proveNoWrap(each);
        } else if (auto ofDivisor = proveAtLeast(ranges_.of(each.operands[1]), 1)) {
            needs = proveAtLeast(ranges_.of(each.operands[0]), 0);
            // Few calls divide by a size that is not positive.
            if (needs && assumed_.size() < mostAssumptions &&
                std::ranges::includes(assumed_, *needs))
                assumed_.insert(ofDivisor->begin(), ofDivisor->end());
            if (needs) needs->merge(*ofDivisor);
        }
        if (needs) ifAssumed_.emplace_back(&each, std::move(*needs));
    }

    void noteSubscripts(const Instruction& access) {
        for (int dimension = 0; dimension < std::min<int>(access.operands.size(), maxRank);
             ++dimension) {
            const analysis::Atom extent =
                symbolOf_({.op = Op::Extent, .target = access.target, .index = dimension}, 0);
            if (extent.id < 0) return;
            const Range range = ranges_.of(access.operands[dimension]);
            const auto below = isBoundedByChance(access.operands[dimension], range)
                                   ? std::nullopt
                                   : proveBelow(range, extent);
            const auto above = proveAtLeast(range, 0);
            if (below) accept(access, Proven::belowExtent(dimension), *below);
            // A subscript that may pass its end, such as `x + shift`, may as well be negative.
            if (above && (below || above->empty()))
                accept(access, Proven::notNegative(dimension), *above);
        }
    }

    void accept(const Instruction& access, int bit, const Assumptions& needs) {
        if (assumed_.size() >= mostAssumptions) return;
        assumed_.insert(needs.begin(), needs.end());
        proven_[&access] |= bit;
    }

    Function& body_;
    const SymbolOf& symbolOf_;
    std::vector<bool> isFromData_;
    Ranges ranges_;
    Assumptions assumed_;
    std::map<const Instruction*, int> proven_;
    std::vector<std::pair<const Instruction*, Assumptions>> ifAssumed_;
};

class RangeFolder {
public:
    RangeFolder(const Function& entry, const GridSize& grid)
        : entry_(entry), copier_(b_, entry),
          ranges_(entry, [&](const Instruction& each, size_t) -> std::optional<Range> {
              if (each.op == Op::Lane) return Range{0, grid.groupSize - 1};
              if (each.op == Op::Group) return Range{0, grid.groups[each.index] - 1};
              return std::nullopt;
          }) {}

    Function run() {
        ranges_.scan([&](const Instruction& each) { note(each); });
        copier_.copy(entry_.body, [&](const Instruction& each, const Values& operands) {
            return replace(each, operands);
        });
        return b_.finish();
    }

private:
    void note(const Instruction& each) {
        if (!isOperator(each.op) || isFloat(entry_.typeOf(each.operands[0])) ||
            isFloat(entry_.typeOf(each.results[0])))
            return;
        const Range result = ranges_.of(each.results[0]);
        if (result.low == result.high) {
            constants_[&each] = static_cast<uint64_t>(result.low);
            return;
        }
        const Range left = ranges_.of(each.operands.front());
        const Range right = ranges_.of(each.operands.back());
        if (each.op == Op::Min || each.op == Op::Max) {
            if (left.high <= right.low) chosen_[&each] = each.op == Op::Min ? 0 : 1;
            if (right.high <= left.low) chosen_[&each] = each.op == Op::Min ? 1 : 0;
        } else if (dividesInts(each, entry_) ? left.low >= 0 && right.low > 0
                                             : mayWrap(each, entry_) && ranges_.proveNoWrap(each)) {
            safe_.insert(&each);
        }
    }

    std::optional<Values> replace(const Instruction& each, const Values& operands) {
        if (constants_.contains(&each))
            return Values{b_.constant(
                Constant::fromBits(entry_.typeOf(each.results[0]), constants_.at(&each)))};
        if (chosen_.contains(&each)) return Values{operands[chosen_.at(&each)]};
        if (!safe_.contains(&each)) return std::nullopt;
        if (dividesInts(each, entry_)) return Values{divideUnsigned(b_, each.op, operands)};
        return b_.emit({.op = each.op, .proven = Proven::safeOperands, .operands = operands},
                       {Scalar::I32});
    }

    const Function& entry_;
    Builder b_;
    Copier copier_;
    Ranges ranges_;
    std::map<const Instruction*, uint64_t> constants_;
    std::map<const Instruction*, size_t> chosen_; ///< The operand that a `min` or `max` gives.
    std::set<const Instruction*> safe_;
};

} // namespace

Assumptions proveChecks(Function& body, std::span<const Parameter> parameters,
                        const SymbolOf& symbolOf) {
    return CheckProver(body, parameters, symbolOf).run();
}

Function foldByRanges(const Function& entry, const GridSize& grid) {
    return RangeFolder(entry, grid).run();
}

} // namespace brook::passes
