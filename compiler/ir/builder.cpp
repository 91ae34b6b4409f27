#include "ir/builder.h"

#include "ir/builtins.h"
#include "ir/fold.h"

#include <algorithm>
#include <utility>

namespace brook::ir {
namespace {

/// Whether `x op right` is `right` for every x.
bool isAbsorbing(Op op, Constant right) {
    if (isFloat(right.type)) return false;
    if (op == Op::Or) return right == Constant::fromInteger(right.type, -1);
    return (op == Op::Mul || op == Op::And) && right.bits == 0;
}

} // namespace

Value Builder::constant(Constant value) {
    const auto [entry, added] =
        constants_.try_emplace(value, Value{static_cast<int>(function_.values.size())});
    if (added) function_.values.push_back({value.type, value.bits});
    return entry->second;
}

Value Builder::identityShortcut(const Instruction& instruction, Scalar type) {
    const Values& operands = instruction.operands;
    if (instruction.op == Op::Select) {
        if (const auto condition = constantOf(operands[0]))
            return operands[condition->bits ? 1 : 2];
        return operands[1] == operands[2] ? operands[1] : Value{};
    }
    if (instruction.op == Op::Convert || instruction.op == Op::Bitcast)
        return typeOf(operands[0]) == type ? operands[0] : Value{};
    if (operands.size() != 2 || keepsOperators_) return {};
    const auto right = constantOf(operands[1]);
    if (!right) return {};
    if (isRightIdentity(instruction.op, *right)) return operands[0];
    return isAbsorbing(instruction.op, *right) ? operands[1] : Value{};
}

Value Builder::shortcut(const Instruction& instruction, Scalar type) {
    if (instruction.op == Op::Get && !instruction.operands.empty()) {
        const Variable& variable = function_.variables[instruction.target];
        const auto index = constantOf(instruction.operands[0]);
        const bool known = index && index->bits < variable.contents.size();
        return known ? constant(variable.contents[index->bits]) : Value{};
    }
    if (!isArithmetic(instruction.op)) return {};
    if (const Value same = identityShortcut(instruction, type)) return same;
    std::vector<Constant> known;
    for (const Value operand : instruction.operands) {
        const auto value = constantOf(operand);
        if (!value) return {};
        known.push_back(*value);
    }
    const auto folded = fold(instruction, type, known);
    return folded ? constant(*folded) : Value{};
}

void Builder::append(Instruction instruction) {
    instruction.location = location_;
    ++emittedCount_;
    // Nothing after a leave can run.
    if (!endsInLeave(*block_))
        block_->push_back(std::move(instruction));
    else if (keepsOperators_)
        unreachable_.push_back(std::move(instruction));
}

Values Builder::emit(Instruction instruction, const std::vector<Scalar>& resultTypes) {
    Values& operands = instruction.operands;
    if (isIn(instruction.op, OpInfo::Commutes) && constantOf(operands[0]))
        std::swap(operands[0], operands[1]);
    if (resultTypes.size() == 1)
        if (const Value known = shortcut(instruction, resultTypes[0])) return {known};
    Values results;
    for (const Scalar type : resultTypes) {
        results.push_back({static_cast<int>(function_.values.size())});
        function_.values.push_back({type});
    }
    instruction.results = results;
    append(std::move(instruction));
    return results;
}

Value Builder::emitValue(Instruction instruction, Scalar type) {
    return emit(std::move(instruction), {type})[0];
}

Value Builder::binary(Op op, Value a, Value b) {
    return emitValue({.op = op, .operands = {a, b}}, isComparison(op) ? Scalar::Bool : typeOf(a));
}

Value Builder::select(Value condition, Value whenTrue, Value whenFalse) {
    return emitValue({.op = Op::Select, .operands = {condition, whenTrue, whenFalse}},
                     typeOf(whenTrue));
}

Value Builder::convert(Value value, Scalar type) {
    if (type == Scalar::Bool && typeOf(value) != type) return ne(value, like(value, 0));
    return emitValue({.op = Op::Convert, .operands = {value}}, type);
}

Value Builder::bitcast(Value value, Scalar type) {
    return emitValue({.op = Op::Bitcast, .operands = {value}}, type);
}

Value Builder::call(std::string_view builtin, Values operands) {
    const Scalar type = typeOf(operands[0]);
    return emitValue(
        {.op = Op::Call, .target = builtinIndex(builtin), .operands = std::move(operands)}, type);
}

int Builder::addVariable(Variable variable) {
    const int id = static_cast<int>(function_.variables.size());
    if (variable.storage == Storage::Table) {
        const auto [entry, added] = tables_.try_emplace(variable.contents, id);
        if (!added) return entry->second;
    }
    function_.variables.push_back(std::move(variable));
    return id;
}

int Builder::variableWith(std::string name, Value initial) {
    const int variable = addVariable({std::move(name), typeOf(initial)});
    set(variable, initial);
    return variable;
}

Value Builder::get(int variable, Value index) {
    const Variable& info = function_.variables[variable];
    return emitValue(
        {.op = Op::Get, .target = variable, .operands = info.isArray() ? Values{index} : Values{}},
        info.type);
}

void Builder::set(int variable, Value index, Value value) {
    const bool isArray = function_.variables[variable].isArray();
    emit({.op = Op::Set,
          .target = variable,
          .operands = isArray ? Values{index, value} : Values{value}});
}

void Builder::clear(int variable) {
    const Variable& info = function_.variables[variable];
    if (info.isArray())
        emit({.op = Op::Clear, .target = variable});
    else
        set(variable, constant(info.type, 0));
}

Block Builder::capture(const Emit& body) {
    struct Restore {
        Builder& builder;
        Block* block;
        Location location;
        ~Restore() {
            builder.block_ = block;
            builder.location_ = location;
        }
    };
    Block captured;
    const Restore restore{*this, std::exchange(block_, &captured), location_};
    if (body) body();
    return captured;
}

void Builder::place(Block block) {
    if (endsInLeave(*block_)) return drop(std::move(block));
    std::ranges::move(block, std::back_inserter(*block_));
}

void Builder::drop(Block block) {
    if (keepsOperators_) std::ranges::move(block, std::back_inserter(unreachable_));
}

void Builder::placeIf(Value condition, Block whenTrue, Block whenFalse) {
    if (const auto known = constantOf(condition)) {
        if (known->bits) std::swap(whenTrue, whenFalse);
        drop(std::move(whenTrue));
        place(std::move(whenFalse));
    } else if (!whenTrue.empty() || !whenFalse.empty()) {
        Instruction instruction{.op = Op::If, .operands = {condition}};
        instruction.blocks.push_back(std::move(whenTrue));
        instruction.blocks.push_back(std::move(whenFalse));
        append(std::move(instruction));
    }
}

void Builder::ifThen(Value condition, const Emit& whenTrue, const Emit& whenFalse) {
    Block first = capture(whenTrue);
    placeIf(condition, std::move(first), capture(whenFalse));
}

Values Builder::choose(Value condition, const std::function<Values()>& whenTrue,
                       const std::function<Values()>& whenFalse) {
    if (const auto known = constantOf(condition)) return known->bits ? whenTrue() : whenFalse();
    std::vector<int> variables;
    const auto keep = [&](const Values& values) {
        for (size_t index = 0; index < values.size(); ++index) {
            if (index == variables.size())
                variables.push_back(addVariable({"chosen", typeOf(values[index])}));
            set(variables[index], values[index]);
        }
    };
    ifThen(condition, [&] { keep(whenTrue()); }, [&] { keep(whenFalse()); });
    Values results;
    for (const int variable : variables) results.push_back(get(variable));
    return results;
}

int Builder::newLabel() {
    leaveCounts_.push_back(0);
    return function_.labelCount++;
}

void Builder::dropFinalLeaves(Block& block, int label) {
    if (block.empty()) return;
    Instruction& last = block.back();
    if (last.op == Op::Leave && last.target == label) {
        --leaveCounts_[label];
        block.pop_back();
    } else if (last.op == Op::If) {
        for (Block& arm : last.blocks) dropFinalLeaves(arm, label);
    }
}

void Builder::scope(const EmitLabelled& body) {
    const int label = newLabel();
    Block block = capture([&] { body(label); });
    dropFinalLeaves(block, label);
    if (leaveCounts_[label] == 0) {
        place(std::move(block));
        return;
    }
    Instruction instruction{.op = Op::Scope, .target = label};
    instruction.blocks.push_back(std::move(block));
    append(std::move(instruction));
}

void Builder::loop(const EmitLabelled& body) {
    const int label = newLabel();
    Instruction instruction{.op = Op::Loop, .target = label};
    instruction.blocks.push_back(capture([&] { body(label); }));
    append(std::move(instruction));
}

void Builder::leave(int label) {
    if (endsInLeave(*block_)) return;
    ++leaveCounts_[label];
    append({.op = Op::Leave, .target = label});
}

void Builder::leaveIf(Value condition, int label) {
    if (constantOf(condition) == Constant{Scalar::Bool, 0}) return;
    ifThen(condition, [&] { leave(label); });
}

void Builder::forRange(Value begin, Value end, Value step, const std::function<void(Value)>& body) {
    const int counter = variableWith("i", begin);
    loop([&](int label) {
        const Value current = get(counter);
        leaveIf(le(end, current), label);
        body(current);
        set(counter, add(current, step));
    });
}

} // namespace brook::ir
