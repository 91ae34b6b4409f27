// The typing of operators and conversions: C's rules, applied to each component.
#pragma once

#include "frontend/check/place.h"
#include "frontend/syntax/syntax.h"

#include <span>

namespace brook::frontend {

/// In a kernel, `x * 0.1` stays a float. A function that the host shares computes as C++ does, with
/// Brook's built-ins. A constant of the file does so with the host's own.
enum class Rules : uint8_t { Kernel, Function, Host };

class Arithmetic {
public:
    /// Gives the components of a result from those of the converted operands.
    using Rule = std::function<ir::Values(std::span<const ir::Values> operands)>;

    Arithmetic(ir::Builder& builder, Diagnostics& diagnostics, Rules rules)
        : b_(builder), diagnostics_(diagnostics), rules_(rules) {}

    Rules& rules() { return rules_; }

    Operand literal(ir::Constant value);
    Operand zero(const Type& type);
    /// Its type is that of the components.
    Operand fromComponents(ir::Values components) const;

    /// Converts implicitly, as in an assignment.
    Operand convert(const Operand& value, const Type& type, SourceLocation where);
    Operand cast(const Operand& value, const Type& type, SourceLocation where);
    /// Rounds each `half` and `bfloat16` in the value to the 16 bits that it would keep in memory.
    Operand rounded(Operand value);
    /// The value must have the place's type.
    void store(const Place& target, Operand value);
    /// An i32 for each component, for use as a subscript. A value that is out of range stays so.
    ir::Values subscripts(const Operand& value, bool mayBeNegative, SourceLocation where);

    Operand unary(syntax::Operator op, const Operand& value, SourceLocation where);
    /// Evaluates both sides of && and ||.
    Operand binary(syntax::Operator op, const Operand& left, const Operand& right,
                   SourceLocation where);
    Operand select(const Operand& condition, const Operand& whenTrue, const Operand& whenFalse,
                   SourceLocation where);

    /// What these operands are all converted to, with at least 32 bits a component.
    Type commonType(std::span<const Operand> operands, SourceLocation where) const;
    /// The same for a function of floats, which C computes in double if it is given integers.
    ir::Scalar floatTypeFor(std::span<const Operand> operands, SourceLocation where) const;
    /// Whether all are flexible: integers, or doubles that may yet become floats.
    bool areFlexible(std::span<const Operand> operands) const;
    /// Converts the operands to `type` and applies the rule. If they are flexible, so is the
    /// result.
    Operand apply(std::span<const Operand> operands, const Type& type, SourceLocation where,
                  const Rule& rule);

    void requireNumeric(const Operand& value, SourceLocation where) const;

private:
    Operand flexible(Operand precise, const std::function<ir::Values()>& inFloat);
    void warnOfComponents(const Type& from, const Type& to, SourceLocation where) const;
    void requireInteger(const Type& type, SourceLocation where) const;
    ir::Value binaryComponent(syntax::Operator op, ir::Value left, ir::Value right);

    ir::Builder& b_;
    Diagnostics& diagnostics_;
    Rules rules_;
    /// For each value that was rounded to such a type.
    std::map<std::pair<ir::Scalar, ir::Value>, ir::Value> beforeRounding_;
};

} // namespace brook::frontend
