#include "frontend/check/updates.h"

#include "passes/split_arrays.h"

#include <algorithm>

namespace brook::frontend {
namespace {

using namespace ir;

bool accumulates(const Terms::Term& term) {
    return term.kind == Terms::Kind::Running && term.running.leader < 0 && term.running.merge < 0;
}

/// Gives nothing for a field that does not accumulate.
std::vector<std::optional<Accumulation>> accumulationsOf(const Routine& routine,
                                                         const Trace& trace) {
    // An update that changes nothing, or never runs, names the operator if no other does.
    const Trace neverRun = traceResults(routine.function, routine.unreachable, routine.parameters);
    std::vector<std::optional<Accumulation>> all(trace.fields.size());
    for (int field = 0; field < std::ssize(all); ++field) {
        if (!accumulates(trace.terms[trace.fields[field]])) continue;
        const Terms::Running& state = trace.terms[trace.fields[field]].running;
        std::optional<Op> op = state.op;
        const auto takeIdleOp = [&](const Terms& each) {
            if (!op && each.idleOps.contains(state.column)) op = each.idleOps.at(state.column);
        };
        takeIdleOp(trace.terms);
        if (!op) op = neverRun.terms[neverRun.fields[field]].running.op;
        takeIdleOp(neverRun.terms);
        all[field] = {field, op.value_or(Op::Add), state.isUnconditional && !state.isByComparing,
                      state.isTruth};
    }
    return all;
}

/// Finds the choices and the mergings in a body whose every scalar is a column of its own.
class JointUpdates {
public:
    JointUpdates(Updates& updates, const Trace& trace) : updates_(updates), trace_(trace) {}

    /// False if the field is updated apart from the others that it belongs with.
    bool add(int field) {
        const Terms::Running& state = termOf(field).running;
        return state.leader >= 0 ? addFollower(field) : state.merge >= 0 && addMerged(field);
    }

private:
    const Terms::Term& termOf(int field) const { return trace_.terms[trace_.fields[field]]; }

    bool addFollower(int field) {
        const Terms::Running& state = termOf(field).running;
        const Terms::Running& leader = termOf(state.leader).running;
        if (termOf(state.leader).history != termOf(field).history || !leader.op ||
            leader.takesTies == leader.keepsTies)
            return false;
        std::vector<ResultChoice>& choices = updates_.choices;
        auto choice = std::ranges::find(choices, state.leader, &ResultChoice::leader);
        if (choice == choices.end())
            choice = choices.insert(choice, {state.leader, *leader.op, leader.takesTies});
        choice->followers.push_back({field, !state.isMoreThanFlag});
        if (!state.isMoreThanPosition && isInteger(state.own)) choice->marker = field;
        return true;
    }

    bool addMerged(int field) {
        const Terms::MergeUse& use = trace_.terms.mergeUses[termOf(field).running.merge];
        if (!std::ranges::all_of(use.columns, [&](int each) {
                return termOf(each).running.merge == termOf(field).running.merge &&
                       termOf(each).history == termOf(field).history;
            }))
            return false;
        if (field == use.columns[0]) updates_.mergings.push_back({use.columns, functionOf(use)});
        return true;
    }

    Function functionOf(const Terms::MergeUse& use) const {
        Builder b;
        std::vector<Scalar> types;
        for (const int field : use.columns) types.push_back(termOf(field).type);
        Values first = b.emit({.op = Op::Read, .target = mergedValues}, types);
        Values second = b.emit({.op = Op::Read, .target = mergedValues, .index = 1}, types);
        if (use.isSecond) std::swap(first, second);
        Values further;
        std::map<Terms::Id, Value> emitted;
        for (const Terms::Id term : use.further) further.push_back(emit(b, term, emitted));
        const Values merged =
            emitMerge(b, updates_.merges.functions[use.function], first, second, further);
        b.emit({.op = Op::Write, .target = mergedValues, .operands = merged});
        return b.finish();
    }

    /// The term is uniform.
    Value emit(Builder& b, Terms::Id id, std::map<Terms::Id, Value>& emitted) const {
        const Terms::Term& term = trace_.terms[id];
        if (term.constant) return b.constant(*term.constant);
        if (emitted.contains(id)) return emitted.at(id);
        Instruction copy = *term.source;
        for (size_t index = 0; index < copy.operands.size(); ++index)
            copy.operands[index] = emit(b, term.operands[index], emitted);
        std::vector<Scalar> types;
        for (const Value result : copy.results) types.push_back(updates_.body.typeOf(result));
        b.setLocation(copy.location);
        return emitted[id] = b.emit(std::move(copy), types)[term.result];
    }

    Updates& updates_;
    const Trace& trace_;
};

void findJointUpdates(const Routine& routine, std::span<const std::optional<Accumulation>> known,
                      Updates& updates) {
    Function& body = updates.body;
    body = passes::splitArrays(body);
    updates.merges =
        outlineMerges(body, traceResults(body, body.body, routine.parameters).followedCalls);
    removeBoundaries(body);
    const Trace trace = traceResults(body, body.body, routine.parameters);
    updates.uses = trace.uses;
    updates.misuses = trace.misuses;
    updates.isAmbiguous = true;
    JointUpdates joint(updates, trace);
    for (int field = 0; field < std::ssize(trace.fields) && !updates.faultyField; ++field) {
        const Terms::Term& term = trace.terms[trace.fields[field]];
        const Terms::Running& state = term.running;
        updates.isAmbiguous &= term.isPlain || term.history == 0;
        // Copying the body has dropped the updates that change nothing, which `known` has seen.
        if (accumulates(term))
            updates.accumulations.push_back(known[field].value_or(
                Accumulation{field, state.op.value_or(Op::Add), false, state.isTruth}));
        else if (!joint.add(field))
            updates.faultyField = field;
    }
    for (const ResultChoice& choice : updates.choices)
        std::erase_if(updates.accumulations,
                      [&](const Accumulation& each) { return each.field == choice.leader; });
}

} // namespace

Updates findUpdates(const Routine& routine) {
    const Trace trace = traceResults(routine.function, routine.function.body, routine.parameters);
    const auto accumulations = accumulationsOf(routine, trace);
    Updates updates{routine.function};
    // `findFloatPositions` has had its use of these.
    walk(updates.body.body, [](Instruction& each) {
        if (each.op == Op::ConvertPosition) each.op = Op::Convert;
    });
    if (!std::ranges::all_of(accumulations, &std::optional<Accumulation>::has_value)) {
        findJointUpdates(routine, accumulations, updates);
        return updates;
    }
    removeBoundaries(updates.body);
    for (const auto& each : accumulations) updates.accumulations.push_back(each.value());
    updates.misuses = trace.misuses;
    updates.isAmbiguous = trace.terms.joinsTwiceAtOnce && !trace.terms.chainsFunctionOfInput;
    return updates;
}

} // namespace brook::frontend
