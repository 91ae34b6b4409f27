#include "analysis/ranges.h"

#include "analysis/range_arithmetic.h"

#include <algorithm>

namespace brook::analysis {
namespace {

using namespace ir;

/// The values that one question may look at. Subscripts take a few dozen.
constexpr int mostSteps = 120;
/// Older facts are ignored, so that a long run of early returns costs no more than a short one.
constexpr size_t mostFacts = 64;

bool isTracked(const Variable& variable) {
    return !variable.isArray() && variable.storage == Storage::Private && !isFloat(variable.type);
}

bool leavesIfTrue(const Instruction& instruction) {
    return instruction.op == Op::If && endsInLeave(instruction.blocks[0]);
}

} // namespace

Ranges::Ranges(const Function& function, Source source)
    : function_(function), source_(std::move(source)), definitions_(function.values.size()) {
    walk(function.body, [&](const Instruction& instruction) {
        for (const Value result : instruction.results) definitions_[result.id] = &instruction;
    });
}

void Ranges::scan(const Visit& visit) { scanBlock(function_.body, visit); }

void Ranges::scanBlock(const Block& block, const Visit& visit) {
    const size_t factsBefore = facts_.size();
    for (const Instruction& instruction : block) {
        const int variable = instruction.target;
        if (instruction.op == Op::Get) {
            const Value result = instruction.results[0];
            if (held_.contains(variable)) gotten_.emplace(result, held_.at(variable));
            if (counters_.contains(variable)) gottenCounters_[result] = counters_.at(variable);
            found_.clear();
        }
        visit(instruction);
        if (instruction.op == Op::Set && isTracked(function_.variables[variable])) {
            held_[variable] = {instruction.operands[0]};
        } else if (instruction.op == Op::If) {
            scanIf(instruction, visit);
        } else if (instruction.op == Op::Loop) {
            scanLoop(instruction, visit);
        } else if (instruction.op == Op::Scope) {
            scanBlock(instruction.blocks[0], visit);
            forgetWhatChanges(instruction);
        }
    }
    dropFactsFrom(factsBefore);
}

void Ranges::scanIf(const Instruction& branch, const Visit& visit) {
    std::set<int> changed;
    for (const Block& arm : branch.blocks)
        walk(arm, [&](const Instruction& each) {
            if (each.op == Op::Set) changed.insert(each.target);
        });
    // Takes what is known of the changed variables out of `held_`.
    const auto takeChanged = [&] {
        std::map<int, Held> taken;
        for (const int variable : changed) taken.insert(held_.extract(variable));
        return taken;
    };
    const Value condition = branch.operands[0];
    const std::map<int, Held> before = takeChanged();
    std::array<std::map<int, Held>, 2> after;
    for (size_t arm = 0; arm < 2; ++arm) {
        if (branch.blocks[arm].empty()) {
            after[arm] = before;
            continue;
        }
        held_.insert(before.begin(), before.end());
        const size_t factsBefore = facts_.size();
        assume(condition, arm == 0);
        scanBlock(branch.blocks[arm], visit);
        dropFactsFrom(factsBefore);
        after[arm] = takeChanged();
    }
    for (const auto& [variable, first] : after[0])
        if (const auto second = after[1].find(variable);
            second != after[1].end() && !first.condition && !second->second.condition)
            held_[variable] = {first.whenTrue, condition, second->second.whenTrue};
    for (size_t arm = 0; arm < 2; ++arm)
        if (endsInLeave(branch.blocks[arm])) assume(condition, arm != 0);
}

void Ranges::scanLoop(const Instruction& loop, const Visit& visit) {
    const Block& body = loop.blocks[0];
    std::map<int, int> setCounts;
    walk(body, [&](const Instruction& each) {
        if (each.op == Op::Set) ++setCounts[each.target];
    });
    const std::map<int, Range> outerCounters = counters_;
    for (const Instruction& store : body)
        if (store.op == Op::Set && setCounts[store.target] == 1 && held_.contains(store.target))
            findCounter(body, store);
    forgetWhatChanges(loop);
    scanBlock(body, visit);
    forgetWhatChanges(loop);
    counters_ = outerCounters;
}

/// A variable that only ever steps one way, and does not wrap around, stays on that side of its
/// first value. The loop's own tests bound the other side.
void Ranges::findCounter(const Block& loop, const Instruction& store) {
    const Instruction* step = definitions_[store.operands[0].id];
    if (!step || (step->op != Op::Add && step->op != Op::Sub)) return;
    const auto isOldValue = [&](const Instruction& each) {
        return each.op == Op::Get && each.target == store.target &&
               each.results[0] == step->operands[0];
    };
    if (std::ranges::none_of(loop, isOldValue)) return;

    stepsLeft_ = mostSteps;
    const Range first = choice(held_.at(store.target));
    const size_t factsBefore = facts_.size();
    for (const Instruction* each = loop.data(); each != &store; ++each)
        if (leavesIfTrue(*each)) assume(each->operands[0], false);
    const Range amount = of(step->operands[1]);
    const auto needs = proveNoWrap(*step);
    dropFactsFrom(factsBefore);
    if (!needs || (amount.low < 0 && amount.high > 0)) return;

    const bool rises = (amount.low >= 0) == (step->op == Op::Add);
    Range range = Range::ofType(function_.typeOf(store.operands[0]));
    std::vector<Bound> bounds = rises ? first.lows : first.highs;
    const Wide end = rises ? first.low : first.high;
    if (needs->empty())
        (rises ? range.low : range.high) = end;
    else if (const Polynomial small = static_cast<int32_t>(end);
             small.constantTerm() == end && small.isSimple())
        bounds.insert(bounds.begin(), {small});
    for (Bound& bound : bounds) bound.needs.insert(needs->begin(), needs->end());
    (rises ? range.lows : range.highs) = std::move(bounds);
    counters_[store.target] = std::move(range);
}

void Ranges::forgetWhatChanges(const Instruction& control) {
    walk(control.blocks[0], [&](const Instruction& each) {
        if (each.op == Op::Set) held_.erase(each.target);
    });
}

void Ranges::assume(Value condition, bool holds, int depth) {
    constexpr int mostDepth = 16;
    const Instruction* test = definitions_[condition.id];
    if (!test || depth > mostDepth || (depth > 0 && stepsLeft_ <= 0)) return;
    if (depth == 0) stepsLeft_ = 4 * mostSteps;
    --stepsLeft_;
    const Values& x = test->operands;
    const Constant opposite{Scalar::Bool, holds ? 0U : 1U};
    if (test->op == Op::Xor && function_.constantOf(x[1]) == Constant{Scalar::Bool, 1}) {
        assume(x[0], !holds, depth + 1);
    } else if (test->op == (holds ? Op::And : Op::Or)) {
        for (const Value each : x) assume(each, holds, depth + 1);
    } else if (const auto held = gotten_.find(condition);
               held != gotten_.end() && held->second.condition) {
        // This is how `&&` and `||` skip their right side.
        const auto [whenTrue, first, whenFalse] = held->second;
        for (const bool arm : {true, false}) {
            if (function_.constantOf(arm ? whenFalse : whenTrue) != opposite) continue;
            assume(first, arm, depth + 1);
            assume(arm ? whenTrue : whenFalse, holds, depth + 1);
        }
    } else if (!isComparison(test->op) || isFloat(function_.typeOf(x[0]))) {
        return;
    } else if (test->op == Op::Lt || test->op == Op::Le) {
        assumeOrder(x[holds ? 0 : 1], x[holds ? 1 : 0], (test->op == Op::Lt) == holds);
    } else {
        const bool differ = (test->op == Op::Ne) == holds;
        const std::array ranges{find(x[0]), find(x[1])};
        addFact({x[0], ranges[1], differ});
        addFact({x[1], ranges[0], differ});
    }
}

/// `lower + gap <= higher`
void Ranges::assumeOrder(Value lower, Value higher, int gap) {
    const Range any = Range::ofType(function_.typeOf(lower));
    const Range below = exactRangeOf(Op::Sub, find(higher), {gap, gap});
    const Range above = exactRangeOf(Op::Add, find(lower), {gap, gap});
    addFact({lower, {any.low, below.high, {}, below.highs}});
    addFact({higher, {above.low, any.high, above.lows}});
}

void Ranges::addFact(Fact fact) {
    if (function_.constantOf(fact.value)) return;
    facts_.push_back(std::move(fact));
    found_.clear();
}

void Ranges::dropFactsFrom(size_t first) {
    if (first == facts_.size()) return;
    facts_.resize(first);
    found_.clear();
}

Range Ranges::of(Value value) {
    stepsLeft_ = mostSteps;
    return find(value);
}

std::vector<Range> Ranges::piecesOf(Value value) {
    piecesLeft_ = mostSteps;
    return findPieces(value, 0);
}

std::vector<Range> Ranges::findPieces(Value value, int depth) {
    constexpr int mostDepth = 12;
    constexpr size_t mostPieces = 64;
    const Range hull = of(value);
    if (hull.low == hull.high || depth > mostDepth || --piecesLeft_ < 0) return {hull};
    const Instruction& definition = *definitions_[value.id];
    const Values& x = definition.operands;
    std::vector<Range> pieces;
    if (definition.op == Op::Select) {
        pieces = piecesOfChoice({x[1], x[0], x[2]}, depth + 1);
    } else if (gotten_.contains(value)) {
        pieces = piecesOfChoice(gotten_.at(value), depth + 1);
    } else if (isOperator(definition.op) && !isFloat(function_.typeOf(x[0]))) {
        const std::vector<Range> lefts = findPieces(x[0], depth + 1);
        const std::vector<Range> rights =
            x.size() > 1 ? findPieces(x[1], depth + 1) : std::vector{hull};
        for (const Range& right : unionOf(rights, 4 * mostPieces / lefts.size()))
            for (const Range& left : lefts)
                std::ranges::copy(
                    analysis::piecesOf(
                        definition.op,
                        std::span<const Range>(std::array{left, right}).first(x.size()),
                        function_.typeOf(value)),
                    std::back_inserter(pieces));
    }
    // The conditions around this point have narrowed the hull.
    std::erase_if(pieces,
                  [&](const Range& each) { return each.high < hull.low || each.low > hull.high; });
    for (Range& each : pieces) each = intersectionOf(each, hull);
    return pieces.empty() ? std::vector{hull} : unionOf(std::move(pieces), mostPieces);
}

std::vector<Range> Ranges::piecesOfChoice(const Held& held, int depth) {
    if (!held.condition) return findPieces(held.whenTrue, depth);
    const Range truth = of(held.condition);
    std::vector<Range> pieces;
    for (Wide holds = truth.low; holds <= truth.high; ++holds) {
        const size_t factsBefore = facts_.size();
        assume(held.condition, holds != 0);
        std::ranges::copy(findPieces(holds != 0 ? held.whenTrue : held.whenFalse, depth),
                          std::back_inserter(pieces));
        dropFactsFrom(factsBefore);
    }
    return pieces;
}

std::optional<Assumptions> Ranges::proveNoWrap(const Instruction& arithmetic) {
    const Values& x = arithmetic.operands;
    const Range left = of(x[0]);
    return proveFit(exactRangeOf(arithmetic.op, left, of(x[1])), function_.typeOf(x[0]));
}

Range Ranges::find(Value value) {
    if (const auto known = function_.constantOf(value)) return Range::ofConstant(*known);
    if (const auto known = found_.find(value); known != found_.end()) return known->second;
    Range range = --stepsLeft_ > 0 ? compute(value) : Range::ofType(function_.typeOf(value));
    for (const Fact& fact : std::span(facts_).last(std::min(facts_.size(), mostFacts)))
        if (fact.value == value)
            range = fact.differs ? without(range, fact.range) : intersectionOf(fact.range, range);
    if (stepsLeft_ > 0) found_[value] = range;
    return range;
}

Range Ranges::compute(Value value) {
    const Instruction& definition = *definitions_[value.id];
    const Values& x = definition.operands;
    const Scalar type = function_.typeOf(value);
    if (definition.op == Op::Select) return choice({x[1], x[0], x[2]});
    if (isOperator(definition.op) && !isFloat(function_.typeOf(x[0]))) {
        std::vector<Range> operands;
        for (const Value operand : x) operands.push_back(find(operand));
        return rangeOf(definition.op, operands, type);
    }
    if (gotten_.contains(value)) return choice(gotten_.at(value));
    if (gottenCounters_.contains(value)) return gottenCounters_.at(value);
    if (definition.op == Op::Get && !function_.variables[definition.target].contents.empty()) {
        const std::vector<Constant>& table = function_.variables[definition.target].contents;
        const auto [least, most] = std::ranges::minmax(
            table, {}, [](Constant each) { return Range::ofConstant(each).low; });
        return {Range::ofConstant(least).low, Range::ofConstant(most).high};
    }
    const size_t result = std::ranges::find(definition.results, value) - definition.results.begin();
    const int stepsBefore = stepsLeft_; // The source may ask questions of its own.
    const std::optional<Range> given = source_(definition, result);
    stepsLeft_ = stepsBefore;
    return given.value_or(Range::ofType(type));
}

Range Ranges::choice(const Held& held) {
    if (!held.condition) return find(held.whenTrue);
    const Range truth = find(held.condition);
    if (truth.low == truth.high) return find(truth.low != 0 ? held.whenTrue : held.whenFalse);
    const auto rangeIf = [&](bool holds) {
        const size_t factsBefore = facts_.size();
        assume(held.condition, holds, 1);
        Range range = find(holds ? held.whenTrue : held.whenFalse);
        dropFactsFrom(factsBefore);
        return range;
    };
    const Range whenTrue = rangeIf(true);
    return unionOf(whenTrue, rangeIf(false));
}

} // namespace brook::analysis
