#include "analysis/affine_forms.h"

#include "ir/builtins.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace brook::analysis {
namespace {

using namespace ir;
using MaybeForm = std::optional<Form>;

/// With two more bits for the quarters, these fill a float's 24.
constexpr int exactFloatBits = 22;
/// The difference of two such numbers still fits an int.
constexpr int safeIntegerBits = 29;
constexpr size_t mostGuards = 32;

bool canHaveForm(Scalar type) { return type == Scalar::I32 || isFloat(type); }

Form formOf(Atom atom) { return {atom, 0, atom}; }

MaybeForm formOf(Constant constant) {
    const double value =
        isFloat(constant.type) ? constant.asDouble() : static_cast<double>(constant.asInteger());
    if (!(std::abs(value) <= 0x1p24) || value * 4 != std::floor(value * 4)) return std::nullopt;
    const auto quarters = static_cast<int64_t>(value * 4);
    const auto magnitude = static_cast<int64_t>(std::max(std::ceil(std::abs(value)), 1.0));
    return Form{quarters >> 2, static_cast<int>(quarters & 3), magnitude};
}

MaybeForm combined(Op op, const Form& left, const Form& right) {
    if (left.isOnlySubscript || right.isOnlySubscript) return std::nullopt;
    Form form = left;
    form.guards.insert(right.guards.begin(), right.guards.end());
    if (op == Op::Mul) {
        if (left.quarters != 0 || right.quarters != 0) return std::nullopt;
        form.whole = left.whole * right.whole;
        form.magnitude = left.magnitude * right.magnitude;
    } else {
        const int sign = op == Op::Add ? 1 : -1;
        const int quarters = left.quarters + sign * right.quarters;
        form.whole = left.whole + right.whole * sign + (quarters >> 2);
        form.quarters = quarters & 3;
        form.magnitude = left.magnitude + right.magnitude;
    }
    if (!form.whole.isSimple() || !form.magnitude.isSimple() || form.guards.size() > mostGuards)
        return std::nullopt;
    return form;
}

MaybeForm withBorder(Op op, Form index, const Form& length) {
    if (index.isOnlySubscript || length.isOnlySubscript || length.whole.has(Atom::Kind::Position) ||
        length.whole.has(Atom::Kind::Iteration))
        return std::nullopt;
    index.guards.insert(length.guards.begin(), length.guards.end());
    index.isOnlySubscript = true;
    index.border = {op, length.whole};
    return index;
}

bool leavesOnly(const Instruction& branch, int label) {
    return branch.op == Op::If && branch.blocks[1].empty() && branch.blocks[0].size() == 1 &&
           endsInLeave(branch.blocks[0]) && branch.blocks[0][0].target == label;
}

bool hasOtherExits(const Instruction& loop) {
    std::set<int> inner;
    int exits = 0;
    walk(loop.blocks[0], [&](const Instruction& instruction) {
        if (instruction.op == Op::Scope || instruction.op == Op::Loop)
            inner.insert(instruction.target);
        exits += instruction.op == Op::Leave && !inner.contains(instruction.target);
    });
    return exits > 1;
}

} // namespace

AffineForms::AffineForms(const Function& function, const Invariants& invariants,
                         bool floatsMayBeWhole)
    : function_(function), invariants_(invariants), forms_(function.values.size()) {
    formInvariants(floatsMayBeWhole);
    scan(function.body);
}

const CountedLoop* AffineForms::countOf(int label) const {
    const auto found = loops_.find(label);
    return found == loops_.end() ? nullptr : &found->second;
}

// Invariants get their forms first, since a loop's steps are needed at its start.
void AffineForms::formInvariants(bool floatsMayBeWhole) {
    for (int id = 0; id < std::ssize(forms_); ++id)
        if (const auto known = function_.constantOf({id}); known && canHaveForm(known->type))
            forms_[id] = formOf(*known);
    walk(function_.body, [&](const Instruction& instruction) {
        for (const Value result : instruction.results) {
            const Scalar type = function_.typeOf(result);
            if (!invariants_.contains(result) || !canHaveForm(type)) continue;
            const MaybeForm form = compute(instruction);
            const bool isFree = form && !form->border && (isFloat(type) || form->guards.empty());
            if (!isFree && isFloat(type) && !floatsMayBeWhole) continue;
            forms_[result.id] = isFree ? *form : formOf({Atom::Kind::Invariant, result.id});
        }
    });
}

void AffineForms::scan(std::span<const Instruction> instructions) {
    for (const Instruction& instruction : instructions) {
        if (instruction.op == Op::Loop) {
            scanLoop(instruction);
        } else if (!instruction.blocks.empty()) {
            for (const Block& block : instruction.blocks) {
                scan(block);
                forgetWhatChanges(instruction);
            }
        } else if (instruction.op == Op::Set) {
            const Variable& variable = function_.variables[instruction.target];
            const Form* form = of(instruction.operands.back());
            held_.erase(instruction.target);
            if (form && !variable.isArray() && variable.storage == Storage::Private)
                held_.emplace(instruction.target, *form);
        } else if (instruction.results.size() == 1) {
            const Value result = instruction.results[0];
            if (!invariants_.contains(result) && canHaveForm(function_.typeOf(result)))
                forms_[result.id] = compute(instruction);
        }
    }
}

void AffineForms::forgetWhatChanges(const Instruction& control) {
    for (const Block& block : control.blocks)
        walk(block, [&](const Instruction& instruction) {
            if (instruction.op == Op::Set) held_.erase(instruction.target);
        });
}

void AffineForms::scanLoop(const Instruction& loop) {
    startInductions(loop);
    const std::span body(loop.blocks[0]);
    const size_t test =
        std::ranges::find_if(body,
                             [](const Instruction& instruction) {
                                 const Effect effect = infoOf(instruction.op).effect;
                                 return effect == Effect::Writes || effect == Effect::Control;
                             }) -
        body.begin();
    scan(body.first(test));
    if (test < body.size() && leavesOnly(body[test], loop.target)) count(loop, test);
    scan(body.subspan(test));
    forgetWhatChanges(loop);
}

/// An induction variable is set once in every iteration, to what it was plus an invariant.
void AffineForms::startInductions(const Instruction& loop) {
    const Block& body = loop.blocks[0];
    std::map<int, int> setCounts;
    walk(body, [&](const Instruction& instruction) {
        if (instruction.op == Op::Set) ++setCounts[instruction.target];
    });
    std::map<int, Form> inductions;
    for (const Instruction& store : body) {
        if (store.op != Op::Set || setCounts[store.target] > 1 || !held_.contains(store.target))
            continue;
        MaybeForm form = stepOf(store.operands[0], store.target, body, 0);
        if (form) form = combined(Op::Mul, *form, formOf(Atom::iteration(loop.target)));
        if (form) form = combined(Op::Add, held_.at(store.target), *form);
        if (form) inductions.emplace(store.target, *form);
    }
    forgetWhatChanges(loop);
    held_.merge(inductions);
}

MaybeForm AffineForms::stepOf(Value next, int variable, const Block& loop, int depth) const {
    constexpr int longestChain = 64;
    const Instruction* definition = invariants_.definitionOf(next);
    if (!definition || depth > longestChain) return std::nullopt;
    const Op op = definition->op;
    if (op == Op::Get && definition->target == variable &&
        std::ranges::any_of(loop, [&](const Instruction& each) { return &each == definition; }))
        return Form{};
    if (op != Op::Add && op != Op::Sub) return std::nullopt;
    const bool isSwapped = op == Op::Add && invariants_.contains(definition->operands[0]);
    const Value amount = definition->operands[isSwapped ? 0 : 1];
    if (!invariants_.contains(amount) || !of(amount)) return std::nullopt;
    const MaybeForm before =
        stepOf(definition->operands[isSwapped ? 1 : 0], variable, loop, depth + 1);
    return before ? combined(op, *before, *of(amount)) : std::nullopt;
}

void AffineForms::count(const Instruction& loop, size_t test) {
    const Instruction* comparison = invariants_.definitionOf(loop.blocks[0][test].operands[0]);
    const bool isNegated =
        comparison && comparison->op == Op::Xor &&
        function_.constantOf(comparison->operands[1]) == Constant{Scalar::Bool, 1};
    if (isNegated) comparison = invariants_.definitionOf(comparison->operands[0]);
    if (!comparison || (comparison->op != Op::Lt && comparison->op != Op::Le)) return;

    // The loop goes on while `low` is below `high`, or else equal to it.
    const Form* low = of(comparison->operands[isNegated ? 0 : 1]);
    const Form* high = of(comparison->operands[isNegated ? 1 : 0]);
    const MaybeForm gap = low && high ? combined(Op::Sub, *high, *low) : std::nullopt;
    if (!gap) return;
    const bool takesEqual = (comparison->op == Op::Le) == isNegated;
    const Atom iteration = Atom::iteration(loop.target);
    const Polynomial change = gap->whole.coefficientOf(iteration);
    if (!change.isConstant() || change.constantTerm() >= 0) return;

    CountedLoop& counted = loops_[loop.target] = {
        .test = test,
        .distance = gap->whole.with(iteration, 0) + (takesEqual || gap->quarters > 0 ? 1 : 0),
        .step = -change.constantTerm(),
        .mostIterations = gap->magnitude.with(iteration, 0) + 1,
        .hasOtherExits = hasOtherExits(loop)};
    Guards guards = gap->guards;
    if (require(gap->magnitude, function_.typeOf(comparison->operands[0]), guards))
        counted.guards = std::move(guards);
    else
        loops_.erase(loop.target);
}

/// Adds the guards under which a value of this magnitude is exact. Returns false if no guard could
/// ensure that.
bool AffineForms::require(Polynomial magnitude, Scalar type, Guards& guards) const {
    // Inner loops have the higher labels, and their counts may depend on outer iterations.
    for (auto loop = loops_.rbegin(); loop != loops_.rend() && magnitude.has(Atom::Kind::Iteration);
         ++loop) {
        if (!magnitude.has(Atom::iteration(loop->first))) continue;
        magnitude = magnitude.with(Atom::iteration(loop->first), loop->second.mostIterations);
        guards.insert(loop->second.guards.begin(), loop->second.guards.end());
        if (!magnitude.isSimple()) return false;
    }
    const int bits = isFloat(type) ? exactFloatBits : safeIntegerBits;
    if (magnitude.has(Atom::Kind::Iteration) || magnitude.constantTerm() >> bits != 0) return false;
    if (!magnitude.isConstant()) guards.insert({magnitude, bits});
    return true;
}

MaybeForm AffineForms::converted(Form form, Scalar from, Scalar to) const {
    if (form.isOnlySubscript) return std::nullopt;
    if (isFloat(to)) return form;
    if (!require(form.magnitude, from, form.guards)) return std::nullopt;
    form.isOnlySubscript = std::exchange(form.quarters, 0) != 0;
    return form;
}

MaybeForm AffineForms::compute(const Instruction& instruction) const {
    const Op op = instruction.op;
    if (op == Op::Position || op == Op::IndexOf) return formOf(Atom::position(instruction.index));
    if (op == Op::Get && held_.contains(instruction.target)) return held_.at(instruction.target);
    const Values& x = instruction.operands;
    if (!isArithmetic(op) || !of(x.front()) || !of(x.back())) return std::nullopt;
    Form first = *of(x.front());
    switch (op) {
    case Op::Add:
    case Op::Sub:
    case Op::Mul: return combined(op, first, *of(x[1]));
    case Op::Wrap:
    case Op::Mirror: return withBorder(op, first, *of(x[1]));
    case Op::Neg: return combined(Op::Sub, {}, first);
    case Op::Shl: {
        const auto count = function_.constantOf(x[1]);
        if (!count || count->bits > exactFloatBits) return std::nullopt;
        const int64_t factor = int64_t{1} << count->bits;
        return combined(Op::Mul, first, {factor, 0, factor});
    }
    case Op::Convert:
        return converted(first, function_.typeOf(x[0]), function_.typeOf(instruction.results[0]));
    case Op::Call:
        if (builtinAt(instruction.target).name != "floor") return std::nullopt;
        first.quarters = 0;
        return first;
    default: return std::nullopt;
    }
}

} // namespace brook::analysis
