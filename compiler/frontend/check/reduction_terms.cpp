#include "frontend/check/reduction_terms.h"

#include "ir/builtins.h"
#include "ir/fold.h"

#include <algorithm>

namespace brook::frontend {

using namespace ir;
using Id = Terms::Id;

namespace {

/// Whether C would convert in this direction before an operator.
bool widens(Scalar from, Scalar to) { return conversionRank(from) <= conversionRank(to); }

} // namespace

Terms::Terms(std::span<const Parameter> parameters)
    : parameters_(parameters),
      input_(
          static_cast<int>(std::ranges::find(parameters, ParameterKind::Input, &Parameter::kind) -
                           parameters.begin())) {}

Id Terms::add(Term term) {
    terms_.push_back(std::move(term));
    return static_cast<Id>(terms_.size()) - 1;
}

Id Terms::constant(Constant value) {
    const auto [entry, isNew] = constants_.try_emplace(value);
    if (isNew)
        entry->second =
            add({.kind = Kind::Free, .type = value.type, .constant = value, .isUniform = true});
    return entry->second;
}

Id Terms::unknown(Scalar type) {
    return add({.kind = Kind::Free, .type = type, .readsInput = true});
}

Id Terms::running(Scalar type, const Running& state, std::optional<int> history, bool isPlain) {
    return add({.kind = Kind::Running,
                .type = type,
                .running = state,
                .history = history ? *history : ++lastHistory_,
                .isPlain = isPlain});
}

Id Terms::shared(Op op, std::array<int, 3> details, Scalar type, const std::vector<Id>& operands,
                 Kind kind) {
    const auto [entry, isNew] = shared_.try_emplace({op, details, type, operands});
    if (!isNew) return entry->second;
    const bool readsInput =
        (op == Op::Read && details[0] == input_) ||
        std::ranges::any_of(operands, [&](Id each) { return terms_[each].readsInput; });
    return entry->second = add({kind, type, op, operands, {}, readsInput});
}

Id Terms::convert(Id value, Scalar type) {
    if (!is(value, Kind::Running)) return other;
    Running state = terms_[value].running;
    const Scalar from = terms_[value].type;
    if (type == Scalar::Bool && state.own != Scalar::Bool) {
        if (state.op && !state.isTruth) return other;
        state.isTruth = true;
    } else if (!widens(state.own, type) &&
               !(isInteger(type) && isInteger(state.own) && sizeOf(type) == sizeOf(state.own))) {
        return other;
    }
    state.isReordered |= isInteger(type) && isInteger(state.own) && type != state.own &&
                         isSigned(type) != isSigned(state.own) &&
                         (!isSigned(type) || sizeOf(type) == sizeOf(state.own));
    if (state.isReordered && (state.op == Op::Min || state.op == Op::Max)) return other;
    const Id result = shared(Op::Convert, {static_cast<int>(from)}, type, {value}, Kind::Running);
    terms_[result].running = state;
    terms_[result].history = terms_[value].history;
    terms_[result].isPlain = terms_[value].isPlain;
    return result;
}

Id Terms::join(Op op, Id left, Id right, bool isAlwaysRun) {
    if (op != Op::Sub && is(right, Kind::Running)) std::swap(left, right);
    if (!is(left, Kind::Running) || !is(right, Kind::Free)) return other;
    Running state = terms_[left].running;
    const Term& operand = terms_[right];
    const Op joined = op == Op::Sub ? Op::Add : op;
    if (operand.constant && isRightIdentity(op, *operand.constant)) {
        if (isIn(joined, OpInfo::Joins)) idleOps[state.column] = joined;
        return left;
    }
    if (!isIn(joined, OpInfo::Joins) || state.op.value_or(joined) != joined || state.leader >= 0 ||
        state.merge >= 0 || (state.isTruth && op != Op::And && op != Op::Or) ||
        (state.isReordered && (op == Op::Min || op == Op::Max)))
        return other;
    joinsTwiceAtOnce |= state.isJoinedSinceStore;
    state.holdsFunctionOfInput |=
        operand.readsInput && (state.holdsInput || terms_[withoutWidening(right)].op != Op::Read);
    chainsFunctionOfInput |= state.isJoinedSinceStore && state.holdsFunctionOfInput;
    state.holdsInput |= operand.readsInput;
    state.op = joined;
    state.isJoinedSinceStore = true;
    state.isUnconditional |= isAlwaysRun;
    return running(terms_[left].type, state, {}, isPlainUpdate(left, right));
}

Id Terms::apply(const Instruction& instruction, size_t result, Scalar type,
                const std::vector<Id>& operands, bool isAlwaysRun) {
    const Op op = instruction.op;
    const std::array details{instruction.target, instruction.index, static_cast<int>(result)};
    if (op == Op::Select) return choose(operands[0], operands[1], operands[2]);
    const auto count = [&](Kind kind) {
        return std::ranges::count_if(operands, [&](Id each) { return is(each, kind); });
    };
    if (count(Kind::Free) == std::ssize(operands)) {
        const Id id = shared(op, details, type, operands, Kind::Free);
        Term& term = terms_[id];
        term.source = &instruction;
        term.result = result;
        term.isUniform = op == Op::Read
                             ? parameters_[instruction.target].kind == ParameterKind::Constant
                             : (isArithmetic(op) || op == Op::Gather || op == Op::Extent) &&
                                   std::ranges::all_of(
                                       operands, [&](Id each) { return terms_[each].isUniform; });
        return id;
    }
    if (op == Op::Convert) return convert(operands[0], type);
    if (op == Op::Call && instruction.target == builtinIndex("fma") &&
        is(operands[0], Kind::Free) && is(operands[1], Kind::Free)) {
        const Id product = shared(Op::Mul, {}, type, {operands[0], operands[1]}, Kind::Free);
        return join(Op::Add, operands[2], product, isAlwaysRun);
    }
    if (operands.size() != 2 || count(Kind::Other) > 0) return other;
    const auto right = terms_[operands[1]].constant;
    if (op == Op::Ne && right && right->bits == 0) return convert(operands[0], Scalar::Bool);
    const bool isOrder =
        (op == Op::Lt || op == Op::Le) && count(Kind::Running) == 1 && count(Kind::Free) == 1;
    const bool isNegation = op == Op::Xor && isTruth(operands[1], true);
    const bool isLogic =
        type == Scalar::Bool && (op == Op::And || op == Op::Or) && count(Kind::Running) == 0;
    if (isOrder || isLogic || isNegation) return shared(op, {}, type, operands, Kind::Test);
    if (!isOperator(op) || isComparison(op)) return other;
    return join(op, operands[0], operands[1], isAlwaysRun);
}

bool Terms::isTruth(Id value, bool truth) const {
    return terms_[value].constant == Constant{Scalar::Bool, truth ? 1U : 0U};
}

Id Terms::either(Id cause, Id first, Id second) {
    const Id merged = merge(cause, first, second);
    if (merged != other || first == other || second == other) return merged;
    // Setting a flag is an update too: `if (c) r = 1` is `r |= c`.
    for (const auto& [flag, kept] : {std::pair(first, second), std::pair(second, first)}) {
        const auto value = terms_[flag].constant;
        if (!value || !is(kept, Kind::Running) || terms_[kept].running.own != value->type) continue;
        const bool sets = value == Constant::fromInteger(value->type, 1);
        if (!sets && !isTruth(flag, false)) continue;
        Running state = terms_[kept].running;
        state.isTruth |= isFloat(value->type);
        const Id joined =
            join(sets ? Op::Or : Op::And, running(value->type, state), unknown(value->type), false);
        if (joined != other) return joined;
    }
    return add(
        {.kind = Kind::Either, .type = terms_[first].type, .operands = {first, second, cause}});
}

Id Terms::merge(Id cause, Id first, Id second) {
    if (first == second) return first;
    if (is(first, Kind::Free) && is(second, Kind::Free)) return unknown(terms_[first].type);
    if (!is(first, Kind::Running) || !is(second, Kind::Running)) return other;
    Running state = terms_[first].running;
    const Running& rest = terms_[second].running;
    const auto way = [](const Running& each) {
        return std::tuple(each.op, each.leader, each.merge);
    };
    const auto isUpdated = [&](const Running& each) { return way(each) != way({}); };
    if (state.column != rest.column || state.index != rest.index || state.filled != rest.filled ||
        (isUpdated(state) && isUpdated(rest) && way(state) != way(rest)))
        return other;
    if (!isUpdated(state)) std::tie(state.op, state.leader, state.merge) = way(rest);
    state.takesTies |= rest.takesTies;
    state.keepsTies |= rest.keepsTies;
    state.isMoreThanFlag |= rest.isMoreThanFlag;
    state.isMoreThanPosition |= rest.isMoreThanPosition;
    state.isUnconditional &= rest.isUnconditional;
    state.isByComparing |= rest.isByComparing;
    state.isJoinedSinceStore |= rest.isJoinedSinceStore;
    state.holdsInput |= rest.holdsInput;
    state.holdsFunctionOfInput |= rest.holdsFunctionOfInput;
    state.isTruth |= rest.isTruth;
    state.isReordered |= rest.isReordered;
    if ((state.isTruth && state.op && state.op != Op::And && state.op != Op::Or) ||
        (state.isReordered && (state.op == Op::Min || state.op == Op::Max)))
        return other;
    return running(terms_[first].type, state,
                   historyOf(cause, terms_[first].history, terms_[second].history));
}

Id Terms::choose(Id condition, Id whenTrue, Id whenFalse) {
    if (whenTrue == whenFalse) return whenTrue;
    if (const auto known = terms_[condition].constant) return known->bits ? whenTrue : whenFalse;
    if (condition == other || whenTrue == other || whenFalse == other) return other;
    const auto [entry, isNew] = choices_.try_emplace({condition, whenTrue, whenFalse}, other);
    if (!isNew) return entry->second;
    const Term& test = terms_[condition];
    if (test.kind == Kind::Free) return entry->second = either(condition, whenTrue, whenFalse);
    if (test.kind == Kind::Running)
        return entry->second = chooseByTruth(condition, whenTrue, whenFalse);
    if (test.kind == Kind::Test)
        return entry->second = chooseByTest(condition, whenTrue, whenFalse);
    const Id first = choose(test.operands[0], whenTrue, whenFalse);
    return entry->second =
               either(test.operands[2], first, choose(test.operands[1], whenTrue, whenFalse));
}

Id Terms::chooseByTest(Id test, Id whenTrue, Id whenFalse) {
    const Op op = *terms_[test].op;
    Id left = terms_[test].operands[0];
    Id right = terms_[test].operands[1];
    if (op == Op::Xor) return choose(left, whenFalse, whenTrue);
    if (op == Op::And || op == Op::Or) {
        if (is(right, Kind::Free)) std::swap(left, right);
        const Id inner = choose(right, whenTrue, whenFalse);
        return op == Op::And ? choose(left, inner, whenFalse) : choose(left, whenTrue, inner);
    }
    // This is how && and || arrive when their right side is worth a branch.
    if (isTruth(whenFalse, false) && !is(whenTrue, Kind::Running))
        return shared(Op::And, {}, Scalar::Bool, {test, whenTrue}, Kind::Test);
    if (isTruth(whenTrue, true) && !is(whenFalse, Kind::Running))
        return shared(Op::Or, {}, Scalar::Bool, {test, whenFalse}, Kind::Test);
    return chooseByOrder(test, whenTrue, whenFalse);
}

/// The test is `lower < upper`, or the same with <=.
Id Terms::chooseByOrder(Id test, Id whenTrue, Id whenFalse) {
    const auto forEachOf = [&](Id choice, const auto& decide) {
        const Id first = decide(terms_[choice].operands[0]);
        return merge(terms_[choice].operands[2], first, decide(terms_[choice].operands[1]));
    };
    if (is(whenTrue, Kind::Either))
        return forEachOf(whenTrue, [&](Id each) { return choose(test, each, whenFalse); });
    if (is(whenFalse, Kind::Either))
        return forEachOf(whenFalse, [&](Id each) { return choose(test, whenTrue, each); });
    const Id lower = terms_[test].operands[0];
    const Id upper = terms_[test].operands[1];
    const bool takesIfTrue = is(whenTrue, Kind::Free);
    const auto [taken, kept] =
        takesIfTrue ? std::pair(whenTrue, whenFalse) : std::pair(whenFalse, whenTrue);
    const auto [offered, held] =
        is(lower, Kind::Free) ? std::pair(lower, upper) : std::pair(upper, lower);
    if (!is(taken, Kind::Free) || !is(kept, Kind::Running)) return other;
    const int history = historyOf(test, terms_[held].history, takesIfTrue ? -1 : -2);
    if (terms_[kept].running.column != terms_[held].running.column)
        return follow(held, kept, taken, history);

    const bool isMin = isValueOf(whenTrue, lower) && isValueOf(whenFalse, upper);
    if (!isMin && !(isValueOf(whenTrue, upper) && isValueOf(whenFalse, lower))) return other;
    const Id joined = join(isMin ? Op::Min : Op::Max, lower, upper, false);
    if (joined == other) return other;
    Running state = terms_[joined].running;
    state.isByComparing = true;
    state.isJoinedSinceStore = false;
    (takesIfTrue == (terms_[test].op == Op::Le) ? state.takesTies : state.keepsTies) = true;
    const bool mayLead = isExactly(taken, offered) && state.index < 0;
    return running(terms_[whenTrue].type, state, mayLead ? std::optional(history) : std::nullopt,
                   terms_[joined].isPlain);
}

/// `r && e` and `r || e`, or a flag that is set only while it is clear.
Id Terms::chooseByTruth(Id truth, Id whenTrue, Id whenFalse) {
    const auto isFalse = [&](Id arm) { return isTruth(arm, false) || arm == truth; };
    const auto isTrue = [&](Id arm) { return isTruth(arm, true) || arm == truth; };
    if (isFalse(whenFalse)) return join(Op::And, truth, whenTrue, false);
    return isTrue(whenTrue) ? join(Op::Or, truth, whenFalse, false) : other;
}

Id Terms::withoutWidening(Id value) const {
    while (terms_[value].op == Op::Convert &&
           widens(terms_[terms_[value].operands[0]].type, terms_[value].type))
        value = terms_[value].operands[0];
    return value;
}

/// An assignment may narrow the value that was compared.
bool Terms::isValueOf(Id assigned, Id compared) const {
    const Term& term = terms_[assigned];
    if (term.constant && terms_[compared].constant)
        return convertConstant(*terms_[compared].constant, term.type) == term.constant;
    const Id source = term.op == Op::Convert ? term.operands[0] : assigned;
    return withoutWidening(assigned) == withoutWidening(compared) ||
           withoutWidening(source) == withoutWidening(compared);
}

} // namespace brook::frontend
