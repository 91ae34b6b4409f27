#include "analysis/counted_loads.h"

#include <algorithm>

namespace brook::analysis {

using namespace ir;

CountedLoads::CountedLoads(const Function& function, const Instruction& loop)
    : function_(function), loop_(loop) {
    const Block& body = loop.blocks[0];
    walk(body, [&](const Instruction& each) {
        instructions_.push_back(&each);
        for (const Value result : each.results) definitions_[result] = &each;
        if (infoOf(each.op).target == TargetKind::Variable && each.op != Op::Get)
            ++writeCounts_[each.target];
    });
    findCounters();
    for (const Instruction* each : instructions_) classify(*each);

    const auto first = std::ranges::find_if(body, [](const Instruction& each) {
        return infoOf(each.op).effect == Effect::Writes || !each.blocks.empty();
    });
    if (first != body.end() && first->op == Op::If && first->blocks[1].empty() &&
        first->blocks[0].size() == 1 && endsInLeave(first->blocks[0]) &&
        first->blocks[0][0].target == loop.target && isPredictable(first->operands[0]))
        test_ = &*first;
}

const Instruction* CountedLoads::definitionOf(Value value) const {
    const auto found = definitions_.find(value);
    return found == definitions_.end() ? nullptr : found->second;
}

bool CountedLoads::endsOnlyAtTest() const {
    std::set<int> inner;
    int exits = 0;
    for (const Instruction* each : instructions_) {
        if (each->op == Op::Scope) inner.insert(each->target);
        exits += each->op == Op::Leave && !inner.contains(each->target);
    }
    return test_ && exits == 1;
}

void CountedLoads::findCounters() {
    const Block& body = loop_.blocks[0];
    for (const Instruction& store : body) {
        if (store.op != Op::Set || store.operands.size() != 1 || writeCounts_[store.target] != 1 ||
            function_.typeOf(store.operands[0]) == Scalar::Bool)
            continue;
        const Instruction* advance = definitionOf(store.operands[0]);
        if (!advance || (advance->op != Op::Add && advance->op != Op::Sub) ||
            definitionOf(advance->operands[1]))
            continue;
        const Instruction* get = definitionOf(advance->operands[0]);
        if (get && get->op == Op::Get && get->target == store.target)
            counters_.push_back({get, advance});
    }
}

bool CountedLoads::isCounter(Value value) const {
    return std::ranges::any_of(counters_,
                               [&](const Counter& each) { return each.get->results[0] == value; });
}

/// Whether no earlier iteration writes the element, provided that its subscripts are in range. The
/// loop may write that same element afterwards, if a counter takes each iteration to a new one.
bool CountedLoads::readsUnwritten(const Instruction& readBack) const {
    const bool isNewEachTime = std::ranges::any_of(counters_, [&](const Counter& each) {
        const auto step = function_.constantOf(each.advance->operands[1]);
        return step && step->bits == 1 &&
               std::ranges::count(readBack.operands, each.get->results[0]) > 0;
    });
    const auto stays = [&](Value subscript) { return isCounter(subscript) || !moves(subscript); };
    bool isPast = false;
    for (const Instruction* each : instructions_) {
        isPast |= each == &readBack;
        if ((each->op != Op::Scatter && each->op != Op::AtomicScatter) ||
            each->target != readBack.target)
            continue;
        if (!isPast || !isNewEachTime || !std::ranges::all_of(readBack.operands, stays) ||
            !std::equal(readBack.operands.begin(), readBack.operands.end(), each->operands.begin()))
            return false;
    }
    return true;
}

void CountedLoads::classify(const Instruction& each) {
    if (each.results.empty()) return;
    if (isCounter(each.results[0])) {
        moving_.insert(each.results[0]);
        return;
    }
    const auto isMoving = [&](Value operand) { return moves(operand); };
    const auto isReadBack = [&](Value operand) {
        return definitionOf(operand) && definitionOf(operand)->op == Op::ReadBack;
    };
    const bool isSteady = each.op == Op::Get ? !writeCounts_.contains(each.target)
                          : each.op == Op::ReadBack
                              ? std::ranges::any_of(each.operands, isMoving) && readsUnwritten(each)
                              : infoOf(each.op).effect == Effect::Pure;
    // What is read back ahead of time may have to be read again, so nothing can build on it.
    if (!isSteady || std::ranges::any_of(each.operands, isReadBack) ||
        !std::ranges::all_of(each.operands, [&](Value value) { return isPredictable(value); })) {
        unpredictable_.insert(each.results.begin(), each.results.end());
    } else if (std::ranges::any_of(each.operands, isMoving)) {
        moving_.insert(each.results.begin(), each.results.end());
        if (each.op == Op::Gather || each.op == Op::ReadBack) loads_.push_back(&each);
    }
}

std::vector<const Instruction*> CountedLoads::sliceOf(std::span<const Value> values) const {
    std::set<Value> wanted(values.begin(), values.end());
    const auto isWanted = [&](Value result) { return wanted.contains(result); };
    std::vector<const Instruction*> slice;
    for (auto each = instructions_.rbegin(); each != instructions_.rend(); ++each) {
        if (std::ranges::none_of((*each)->results, isWanted) || isCounter((*each)->results[0]))
            continue;
        slice.push_back(*each);
        wanted.insert((*each)->operands.begin(), (*each)->operands.end());
    }
    std::ranges::reverse(slice);
    return slice;
}

std::vector<CountedLoads> countedLoadsOf(const Function& function) {
    std::vector<CountedLoads> all;
    walk(function.body, [&](const Instruction& loop) {
        if (loop.op != Op::Loop || contains(loop.blocks[0], Op::Loop)) return;
        if (CountedLoads found(function, loop); !found.loads().empty())
            all.push_back(std::move(found));
    });
    return all;
}

} // namespace brook::analysis
