// Appends instructions to a function, folding what is already known.
#pragma once

#include "ir/ir.h"

#include <functional>
#include <map>

namespace brook::ir {

class Builder {
public:
    using Emit = std::function<void()>;
    using EmitLabelled = std::function<void(int label)>;

    Builder() = default;
    Builder(const Builder&) = delete;
    Builder& operator=(const Builder&) = delete;

    const Function& function() const { return function_; }
    Function finish() { return std::move(function_); }
    Scalar typeOf(Value value) const { return function_.typeOf(value); }
    std::optional<Constant> constantOf(Value value) const { return function_.constantOf(value); }
    size_t emittedCount() const { return emittedCount_; }

    /// From now on, `x * 1` and `x & 0` stay as they are written, and unreachable code is kept for
    /// `takeUnreachable`.
    void keepOperators() { keepsOperators_ = true; }
    Block takeUnreachable() { return std::move(unreachable_); }

    Location location() const { return location_; }
    void setLocation(Location location) { location_ = location; }

    Value constant(Constant value);
    Value constant(Scalar type, int64_t value) {
        return constant(Constant::fromInteger(type, value));
    }
    Value floating(Scalar type, double value) {
        return constant(Constant::fromDouble(type, value));
    }
    Value i32(int64_t value) { return constant(Scalar::I32, value); }
    Value i64(int64_t value) { return constant(Scalar::I64, value); }
    Value boolean(bool value) { return constant(Scalar::Bool, value ? 1 : 0); }
    /// A constant of the same type as `model`.
    Value like(Value model, int64_t value) { return constant(typeOf(model), value); }

    /// Any instruction without blocks.
    Values emit(Instruction instruction, const std::vector<Scalar>& resultTypes = {});
    Value emitValue(Instruction instruction, Scalar type);
    /// An equal value that needs no instruction, if there is one.
    Value shortcut(const Instruction& instruction, Scalar type);

    Value binary(Op op, Value a, Value b);
    Value add(Value a, Value b) { return binary(Op::Add, a, b); }
    /// Of ints whose sum does not wrap around.
    Value addExactly(Value a, Value b) {
        return emitValue({.op = Op::Add, .proven = Proven::safeOperands, .operands = {a, b}},
                         Scalar::I32);
    }
    Value sub(Value a, Value b) { return binary(Op::Sub, a, b); }
    Value mul(Value a, Value b) { return binary(Op::Mul, a, b); }
    Value div(Value a, Value b) { return binary(Op::Div, a, b); }
    Value rem(Value a, Value b) { return binary(Op::Rem, a, b); }
    Value min(Value a, Value b) { return binary(Op::Min, a, b); }
    Value max(Value a, Value b) { return binary(Op::Max, a, b); }
    Value bitAnd(Value a, Value b) { return binary(Op::And, a, b); }
    Value bitOr(Value a, Value b) { return binary(Op::Or, a, b); }
    Value shl(Value a, int count) { return binary(Op::Shl, a, like(a, count)); }
    Value shr(Value a, int count) { return binary(Op::Shr, a, like(a, count)); }
    Value eq(Value a, Value b) { return binary(Op::Eq, a, b); }
    Value ne(Value a, Value b) { return binary(Op::Ne, a, b); }
    Value lt(Value a, Value b) { return binary(Op::Lt, a, b); }
    Value le(Value a, Value b) { return binary(Op::Le, a, b); }
    Value neg(Value a) { return emitValue({.op = Op::Neg, .operands = {a}}, typeOf(a)); }
    Value bitNot(Value a) { return binary(Op::Xor, a, like(a, -1)); }
    Value clamp(Value value, Value low, Value high) { return min(max(value, low), high); }
    Value select(Value condition, Value whenTrue, Value whenFalse);
    Value convert(Value value, Scalar type);
    Value bitcast(Value value, Scalar type);
    /// Calls a library function from the table of built-ins.
    Value call(std::string_view builtin, Values operands);

    /// Returns the variable's number. Constant tables with equal contents share one variable.
    int addVariable(Variable variable);
    int variableWith(std::string name, Value initial);
    Value get(int variable, Value index = {});
    void set(int variable, Value value) { set(variable, {}, value); }
    void set(int variable, Value index, Value value);
    void clear(int variable);

    /// Collects what `body` emits, to be placed later.
    Block capture(const Emit& body);
    void place(Block block);
    void placeIf(Value condition, Block whenTrue, Block whenFalse);
    void ifThen(Value condition, const Emit& whenTrue, const Emit& whenFalse = {});
    /// An if whose arms both give values.
    Values choose(Value condition, const std::function<Values()>& whenTrue,
                  const std::function<Values()>& whenFalse);
    void scope(const EmitLabelled& body);
    void loop(const EmitLabelled& body);
    void leave(int label);
    void leaveIf(Value condition, int label);
    /// The counter must not overflow in its last step.
    void forRange(Value begin, Value end, Value step, const std::function<void(Value)>& body);

private:
    Value identityShortcut(const Instruction& instruction, Scalar type);
    void append(Instruction instruction);
    void drop(Block block);
    int newLabel();
    void dropFinalLeaves(Block& block, int label);

    Function function_;
    Block* block_ = &function_.body;
    Location location_;
    std::map<Constant, Value> constants_;
    std::map<std::vector<Constant>, int> tables_;
    std::vector<int> leaveCounts_;
    size_t emittedCount_ = 0;
    bool keepsOperators_ = false;
    Block unreachable_;
};

} // namespace brook::ir
