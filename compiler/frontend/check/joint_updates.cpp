// The terms of updates that change several scalars together. See the Note in reduction_terms.h.
#include "frontend/check/reduction_terms.h"

#include <algorithm>
#include <utility>

namespace brook::frontend {

using namespace ir;

int Terms::historyOf(Id cause, int first, int second) {
    if (first == second) return first;
    const auto [entry, isNew] = histories_.try_emplace({cause, first, second});
    if (isNew) entry->second = ++lastHistory_;
    return entry->second;
}

bool Terms::isPlainUpdate(Id old, Id operand) const {
    const Term& source = terms_[withoutWidening(operand)];
    return terms_[old].history == 0 && source.op == Op::Read && source.source->target == input_ &&
           std::cmp_equal(source.result, terms_[old].running.column);
}

bool Terms::isWhole(Id value) const {
    const Term& term = terms_[value];
    return term.kind == Kind::Running && term.running.index < 0 && !term.running.isTruth &&
           !term.running.op && term.type == term.running.own;
}

/// Whether a variable that takes `assigned` then compares as `compared` did.
bool Terms::isExactly(Id assigned, Id compared) const {
    const Term& term = terms_[compared];
    return assigned == compared || (term.constant && isValueOf(assigned, compared)) ||
           (withoutWidening(compared) != compared && term.operands[0] == assigned &&
            isFloat(term.type) == isFloat(terms_[assigned].type));
}

Terms::Id Terms::follow(Id leader, Id kept, Id taken, int history) {
    Running state = terms_[kept].running;
    const int column = terms_[leader].running.column;
    if (!isWhole(kept) || state.merge >= 0 || (state.leader >= 0 && state.leader != column) ||
        terms_[kept].history != terms_[leader].history)
        return other;
    state.leader = column;
    state.isMoreThanFlag |= terms_[taken].constant != Constant::fromInteger(state.own, 1);
    state.isMoreThanPosition |= terms_[withoutWidening(taken)].op != Op::Position;
    return running(state.own, state, history, isPlainUpdate(kept, taken));
}

std::vector<Terms::Id> Terms::applyMerge(const Instruction& merge,
                                         const std::vector<Id>& operands) {
    const size_t count = merge.results.size();
    const bool isSecond = is(operands[0], Kind::Free);
    const auto olds = std::span(operands).subspan(isSecond ? count : 0, count);
    const auto news = std::span(operands).subspan(isSecond ? 0 : count, count);
    MergeUse use{
        merge.index, isSecond, {}, {operands.begin() + 2 * std::ssize(olds), operands.end()}};
    for (const Id old : olds) use.columns.push_back(terms_[old].running.column);
    const auto known = std::ranges::find(mergeUses, use);
    const int number = static_cast<int>(known - mergeUses.begin());
    const int history = terms_[olds[0]].history;
    const auto fits = [&](Id old) {
        const Running& state = terms_[old].running;
        return isWhole(old) && state.leader < 0 && (state.merge < 0 || state.merge == number) &&
               terms_[old].history == history && std::ranges::count(use.columns, state.column) == 1;
    };
    std::vector<Id> results(count, other);
    if (!std::ranges::all_of(olds, fits) ||
        !std::ranges::all_of(news, [&](Id each) { return is(each, Kind::Free); }) ||
        !std::ranges::all_of(use.further, [&](Id each) { return terms_[each].isUniform; }))
        return results;
    if (known == mergeUses.end()) mergeUses.push_back(std::move(use));
    const int after = ++lastHistory_;
    for (size_t index = 0; index < count; ++index) {
        Running state = terms_[olds[index]].running;
        state.merge = number;
        results[index] = running(state.own, state, after, isPlainUpdate(olds[index], news[index]));
    }
    return results;
}

} // namespace brook::frontend
