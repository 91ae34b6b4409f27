#include "frontend/check/contributions.h"

#include "ir/fold.h"
#include "passes/inline.h"
#include "passes/simplify.h"

#include <algorithm>

namespace brook::frontend {
namespace {

using namespace ir;

/// Padding would mostly make a bool as large, and vector lanes move words far faster than bytes.
constexpr Scalar flagType = Scalar::I32;

/// Appends the leaves of `Type{}`.
void addDefaults(const Type& type, std::vector<Constant>& leaves) {
    if (type.isNumeric())
        leaves.insert(leaves.end(), type.components(), {valueTypeOf(type.scalar()), 0});
    for (int index = 0; index < type.length(); ++index) addDefaults(type.element(), leaves);
    if (!type.isStruct()) return;
    for (const Member& member : type.members()) {
        if (member.initial.empty()) addDefaults(member.type, leaves);
        std::ranges::copy(member.initial, std::back_inserter(leaves));
    }
}

/// What the fields hold if no position updates them.
std::vector<Constant> identityOfFields(const Routine& routine, const Updates& updates) {
    std::vector<Constant> fields;
    for (size_t index = 0; index < routine.parameters.size(); ++index)
        if (routine.parameters[index].isResult()) addDefaults(routine.types[index], fields);
    for (const Accumulation& each : updates.accumulations) {
        const Scalar type = fields[each.field].type;
        fields[each.field] =
            convertConstant(identityOf(each.op, each.isOfTruths ? Scalar::Bool : type), type);
    }
    for (const ResultChoice& choice : updates.choices) {
        fields[choice.leader] = identityOf(choice.op, fields[choice.leader].type);
        for (const auto [field, isFlag] : choice.followers) {
            const Scalar type = fields[field].type;
            fields[field] = Constant::fromInteger(type, isInteger(type) && !isFlag ? -1 : 0);
        }
    }
    return fields;
}

/// A field of each choice and then of each merging, which tells whether that has been updated.
std::vector<int> flaggedFields(const Updates& updates) {
    std::vector<int> fields;
    for (const ResultChoice& choice : updates.choices) fields.push_back(choice.leader);
    for (const Merging& merging : updates.mergings) fields.push_back(merging.fields[0]);
    return fields;
}

/// Runs the body from the identity. A choice or a merging has no value that its first update could
/// join, so that update must take its operand as it is. To tell it from the others, each value and
/// variable has a shadow, which says whether it is still a result's starting value.
class Contribution {
public:
    Contribution(const Routine& routine, const Updates& updates, std::vector<Constant> starts)
        : routine_(routine), updates_(updates), starts_(std::move(starts)),
          flagged_(flaggedFields(updates)), copier_(b_, updates.body) {
        // This start leaves any other operand unchanged, even -0 or a NaN.
        for (const Accumulation& each : updates.accumulations)
            if (each.isUnconditional && !each.isOfTruths)
                starts_[each.field] = vanishingValueOf(each.op, starts_[each.field].type);
    }

    Function emit() {
        copier_.copy(updates_.body.body, [&](const Instruction& each, const Values& operands) {
            const bool isOfResult = (each.op == Op::Read || each.op == Op::Write) &&
                                    routine_.parameters[each.target].isResult();
            if (isOfResult) return std::optional(each.op == Op::Read ? read(each) : write(each));
            if (!flagged_.empty()) passShadow(each, operands);
            if (each.op == Op::Merge) return std::optional(merge(each, operands));
            return isComparison(each.op) ? compare(each, operands) : std::nullopt;
        });
        Values state;
        for (const Value value : written_) state.push_back(copier_.valueFor(value));
        for (const int field : flagged_)
            state.push_back(b_.convert(b_.bitNot(shadowOf(written_[field])), flagType));
        const int target = static_cast<int>(routine_.parameters.size());
        b_.emit({.op = Op::Write, .target = target, .operands = state});
        return b_.finish();
    }

private:
    Value shadowOf(Value original) {
        const auto found = shadows_.find(original);
        return found == shadows_.end() ? b_.boolean(false) : found->second;
    }

    Values read(const Instruction& old) {
        Values values;
        for (const Value result : old.results) {
            values.push_back(b_.constant(starts_[fieldsRead_++]));
            shadows_[result] = b_.boolean(true);
        }
        return values;
    }

    Values write(const Instruction& last) {
        std::ranges::copy(last.operands, std::back_inserter(written_));
        return {};
    }

    // These are all the instructions through which a Running term stays as it is.
    void passShadow(const Instruction& each, const Values& operands) {
        if (each.op == Op::Convert || each.op == Op::Ne)
            shadows_[each.results[0]] = shadowOf(each.operands[0]);
        if (each.op == Op::Select)
            shadows_[each.results[0]] =
                b_.select(operands[0], shadowOf(each.operands[1]), shadowOf(each.operands[2]));
        if ((each.op != Op::Get && each.op != Op::Set) ||
            updates_.body.variables[each.target].isArray() ||
            updates_.body.variables[each.target].storage != Storage::Private)
            return;
        const auto [entry, isNew] = shadowVariables_.try_emplace(each.target);
        if (isNew) entry->second = b_.addVariable({"isStart", Scalar::Bool});
        if (each.op == Op::Get)
            shadows_[each.results[0]] = b_.get(entry->second);
        else
            b_.set(entry->second, shadowOf(each.operands[0]));
    }

    /// The first value wins even if it equals the identity, and a NaN never does.
    std::optional<Values> compare(const Instruction& test, const Values& operands) {
        const auto use = updates_.uses.find(test.results[0]);
        if (use == updates_.uses.end()) return std::nullopt;
        const auto [column, isSecond] = use->second;
        const auto choice = std::ranges::find(updates_.choices, column, &ResultChoice::leader);
        if (choice == updates_.choices.end()) return std::nullopt;
        const auto asWinning = [&](Value truth) {
            return isSecond == (choice->op == Op::Min) ? truth : b_.bitNot(truth);
        };
        Value wins = b_.bitOr(asWinning(b_.binary(test.op, operands[0], operands[1])),
                              shadowOf(test.operands[isSecond ? 1 : 0]));
        if (const Value offered = operands[isSecond ? 0 : 1]; isFloat(b_.typeOf(offered)))
            wins = b_.bitAnd(wins, b_.eq(offered, offered));
        return Values{asWinning(wins)};
    }

    Values merge(const Instruction& call, const Values& operands) {
        const auto count = std::ssize(call.results);
        const Values first(operands.begin(), operands.begin() + count);
        const Values second(operands.begin() + count, operands.begin() + 2 * count);
        const auto merged = [&] {
            return emitMerge(b_, updates_.merges.functions[call.index], first, second,
                             {operands.begin() + 2 * count, operands.end()});
        };
        const auto use = updates_.uses.find(call.results[0]);
        if (use == updates_.uses.end()) return merged();
        const bool isSecond = use->second.isSecond;
        return b_.choose(
            shadowOf(call.operands[isSecond ? count : 0]),
            [&] { return isSecond ? first : second; }, merged);
    }

    const Routine& routine_;
    const Updates& updates_;
    std::vector<Constant> starts_;
    std::vector<int> flagged_;
    Builder b_;
    passes::Copier copier_;
    size_t fieldsRead_ = 0;
    // The values and the variables that these name are those of the body as it was.
    Values written_;
    std::map<Value, Value> shadows_;
    std::map<int, int> shadowVariables_;
};

/// Leaves out the flags that every position sets, and those of choices that have a marker. Gives
/// each flag's place in the state, or -1.
std::vector<int> dropNeedlessFlags(Function& body, size_t fieldCount,
                                   std::span<const ResultChoice> choices) {
    Values& state = body.body.back().operands;
    if (state.size() == fieldCount) return {};
    const Function simple = passes::simplify(body);
    const Values all = state;
    state.resize(fieldCount);
    std::vector<int> places;
    for (size_t flag = 0; fieldCount + flag < all.size(); ++flag) {
        const auto known = simple.constantOf(simple.body.back().operands[fieldCount + flag]);
        const bool isNeedless =
            (known && known->bits) || (flag < choices.size() && choices[flag].marker >= 0);
        places.push_back(isNeedless ? -1 : static_cast<int>(state.size()));
        if (!isNeedless) state.push_back(all[fieldCount + flag]);
    }
    return places;
}

class Combination {
public:
    Combination(const std::vector<Scalar>& types, int state)
        : state_(state), left_(b_.emit({.op = Op::Read, .target = state}, types)),
          right_(b_.emit({.op = Op::Read, .target = state, .index = 1}, types)),
          joined_(types.size()) {}

    Function emit(const Updates& updates, std::span<const int> flags) {
        for (const Accumulation& each : updates.accumulations) accumulate(each);
        auto flag = flags.begin();
        for (const ResultChoice& choice : updates.choices) choose(choice, *flag++);
        for (const Merging& merging : updates.mergings) merge(merging, *flag++);
        for (const int each : flags)
            if (each >= 0) joined_[each] = b_.bitOr(left_[each], right_[each]);
        b_.emit({.op = Op::Write, .target = state_, .operands = joined_});
        return b_.finish();
    }

private:
    Value isUpdated(const Values& side, int flag) {
        return flag < 0 ? b_.boolean(true) : b_.convert(side[flag], Scalar::Bool);
    }

    void accumulate(const Accumulation& each) {
        const Scalar type = b_.typeOf(left_[each.field]);
        const Scalar wide = each.isOfTruths ? Scalar::Bool : widerOf(type, Scalar::I32);
        const Value left = b_.convert(left_[each.field], wide);
        joined_[each.field] =
            b_.convert(b_.binary(each.op, left, b_.convert(right_[each.field], wide)), type);
    }

    // A side that was never updated holds the identity, so it can only win a tie.
    void choose(const ResultChoice& choice, int flag) {
        const Scalar wide = widerOf(b_.typeOf(left_[choice.leader]), Scalar::I32);
        Value lower = b_.convert(right_[choice.leader], wide);
        Value upper = b_.convert(left_[choice.leader], wide);
        if (choice.op == Op::Max) std::swap(lower, upper);
        const Value ordered = b_.binary(choice.takesTies ? Op::Le : Op::Lt, lower, upper);
        const Values& side = choice.takesTies ? right_ : left_;
        const Value counts = choice.marker < 0
                                 ? isUpdated(side, flag)
                                 : b_.ne(side[choice.marker], b_.like(side[choice.marker], -1));
        const Value takesRight =
            choice.takesTies ? b_.bitAnd(ordered, counts) : b_.bitOr(ordered, b_.bitNot(counts));
        const auto pick = [&](int field) {
            joined_[field] = b_.select(takesRight, right_[field], left_[field]);
        };
        pick(choice.leader);
        for (const ResultChoice::Follower& follower : choice.followers) pick(follower.field);
    }

    void merge(const Merging& merging, int flag) {
        const auto partOf = [&](const Values& side) {
            Values part;
            for (const int field : merging.fields) part.push_back(side[field]);
            return part;
        };
        const Values merged = b_.choose(
            b_.bitAnd(isUpdated(left_, flag), isUpdated(right_, flag)),
            [&] { return emitMerge(b_, merging.function, partOf(left_), partOf(right_), {}); },
            [&] {
                Values either;
                for (const int field : merging.fields)
                    either.push_back(
                        b_.select(isUpdated(left_, flag), left_[field], right_[field]));
                return either;
            });
        for (size_t index = 0; index < merged.size(); ++index)
            joined_[merging.fields[index]] = merged[index];
    }

    Builder b_;
    int state_;
    Values left_;
    Values right_;
    Values joined_;
};

} // namespace

Reduction reductionOf(const Routine& routine, const Updates& updates) {
    std::vector<Constant> identity = identityOfFields(routine, updates);
    Function body = Contribution(routine, updates, identity).emit();
    const std::vector<int> flags = dropNeedlessFlags(body, identity.size(), updates.choices);
    identity.resize(body.body.back().operands.size(), {flagType, 0});
    std::vector<Scalar> types;
    for (const Constant field : identity) types.push_back(field.type);
    // Like a general reduction, a merging that every position updates has no result for none.
    if (std::ranges::count(std::span(flags).subspan(updates.choices.size()), -1) > 0)
        identity.clear();
    Function combine =
        Combination(types, static_cast<int>(routine.parameters.size())).emit(updates, flags);
    return {std::move(types), std::move(body), std::move(combine), std::move(identity)};
}

} // namespace brook::frontend
