// The typing of operators and conversions: C's rules, applied to each lane.
#pragma once

#include "frontend/place.h"
#include "frontend/syntax.h"

#include <span>

namespace brook::frontend {

class Arithmetic {
public:
    /// Gives the lanes of a result from those of the converted operands.
    using Rule = std::function<ir::Values(std::span<const ir::Values> operands)>;

    Arithmetic(ir::Builder& builder, Diagnostics& diagnostics)
        : b_(builder), diagnostics_(diagnostics) {}

    Operand literal(ir::Constant value);
    Operand zero(const Type& type);
    /// Its type is that of the lanes.
    Operand fromLanes(ir::Values lanes) const;

    /// As in an assignment.
    Operand convert(const Operand& value, const Type& type, SourceLocation where);
    Operand cast(const Operand& value, const Type& type, SourceLocation where);
    /// An i32 for each lane, which keeps the value's order against every extent.
    ir::Values subscripts(const Operand& value, bool mayBeNegative, SourceLocation where);

    Operand unary(syntax::Operator op, const Operand& value, SourceLocation where);
    /// Evaluates both sides of && and ||.
    Operand binary(syntax::Operator op, const Operand& left, const Operand& right,
                   SourceLocation where);
    Operand select(const Operand& condition, const Operand& whenTrue, const Operand& whenFalse,
                   SourceLocation where);

    /// What these operands are all converted to, with at least 32 bits a lane.
    Type commonType(std::span<const Operand> operands, SourceLocation where) const;
    /// Converts the operands to `type` and applies the rule, keeping literals flexible.
    Operand apply(std::span<const Operand> operands, const Type& type, SourceLocation where,
                  const Rule& rule);

    void requireNumeric(const Operand& value, SourceLocation where) const;

private:
    bool isFlexible(std::span<const Operand> operands) const;
    void requireInteger(const Type& type, SourceLocation where) const;
    ir::Value binaryLane(syntax::Operator op, ir::Value left, ir::Value right);

    ir::Builder& b_;
    Diagnostics& diagnostics_;
};

} // namespace brook::frontend
