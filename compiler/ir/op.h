// The operations of the IR, and the classes into which ops.def sorts them.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace brook::ir {

enum class Op : uint8_t {
#define BROOK_OP(name, text, target, effect, blocks, classes) name,
#include "ir/ops.def"
};

enum class TargetKind : uint8_t { None, Builtin, Variable, Label, Parameter, Buffer };
enum class Effect : uint8_t { Pure, Reads, Writes, Control };

struct OpInfo {
    /// Bits, since an operation may be in several classes.
    enum Class : uint16_t {
        Plain = 0,
        Operator = 1 << 0,    ///< Arithmetic that needs no library function.
        LibraryCall = 1 << 1, ///< Arithmetic that does.
        Commutes = 1 << 2,
        Joins = 1 << 3, ///< It has an identity, and is associative apart from rounding.
        Compares = 1 << 4,
        Bitwise = 1 << 5,
        Shifts = 1 << 6,
        Divides = 1 << 7,
        MakesNan = 1 << 8, ///< It can give a NaN when no operand is one.
        Atomic = 1 << 9,
        OnScatterArray = 1 << 10,
        GroupQuery = 1 << 11, ///< Says where a position is in its group.
        Collective = 1 << 12, ///< The members of a group run it together.
        Border = 1 << 13,     ///< Leaves an index that is within a length as it is.
    };

    Op op;
    std::string_view name;
    TargetKind target;
    Effect effect;
    size_t blockCount;
    unsigned classes;
};

inline constexpr std::array opTable = [] {
    using enum OpInfo::Class;
    return std::array{
#define BROOK_OP(name, text, target, effect, blocks, classes)                                      \
    OpInfo{Op::name, text, TargetKind::target, Effect::effect, blocks, classes},
#include "ir/ops.def"
    };
}();

constexpr const OpInfo& infoOf(Op op) { return opTable[static_cast<size_t>(op)]; }
const OpInfo* findOp(std::string_view name);

/// Whether the operation is in any of these classes.
constexpr bool isIn(Op op, unsigned classes) { return (infoOf(op).classes & classes) != 0; }
constexpr bool isOperator(Op op) { return isIn(op, OpInfo::Operator); }
/// Its result follows from its operands alone, so `fold` can compute it.
constexpr bool isArithmetic(Op op) { return isIn(op, OpInfo::Operator | OpInfo::LibraryCall); }
/// An operator that is quick and cannot trap, so it may run where its result is not wanted.
constexpr bool isCheapOperator(Op op) {
    return isOperator(op) && !isIn(op, OpInfo::Divides | OpInfo::Border);
}
constexpr bool isComparison(Op op) { return isIn(op, OpInfo::Compares); }
constexpr bool isBorder(Op op) { return isIn(op, OpInfo::Border); }
constexpr bool isAtomic(Op op) { return isIn(op, OpInfo::Atomic); }
constexpr bool isCollective(Op op) { return isIn(op, OpInfo::Collective); }
constexpr bool needsGroup(Op op) { return isIn(op, OpInfo::GroupQuery | OpInfo::Collective); }
constexpr bool usesScatterArray(Op op) { return isIn(op, OpInfo::OnScatterArray); }

/// How an atomic instruction or a collective joins two values.
enum class Join : uint8_t { None, Add, Mul, Min, Max, And, Or, Xor, Replace, ReplaceIfEqual };

/// Whether it stores the new value as it is, and computes nothing.
constexpr bool replaces(Join join) { return join == Join::Replace || join == Join::ReplaceIfEqual; }
/// The operator of a join that computes.
Op opOf(Join join);

} // namespace brook::ir
