// The built-ins that take a whole stream or array.
#include "frontend/check/lowerer.h"
#include "support/text.h"

namespace brook::frontend {

using namespace ir;

Values Lowerer::extentsOf(int parameter, const std::optional<Place>& local, SourceLocation where) {
    Values extents;
    const bool isStream = parameter >= 0 &&
                          routine_->parameters[parameter].kind != ParameterKind::Constant &&
                          routine_->parameters[parameter].kind != ParameterKind::Result &&
                          routine_->parameters[parameter].role != Role::Packed;
    if (isStream) {
        for (int dimension = 0; dimension < maxRank; ++dimension)
            extents.push_back(b_.emitValue(
                {.op = Op::Extent, .target = parameter, .index = dimension}, Scalar::I32));
        return extents;
    }
    for (Type type = local ? local->type() : Type(); type.isArray(); type = Type(type.element()))
        extents.insert(extents.begin(), b_.i32(type.length()));
    if (extents.empty() || extents.size() > maxRank)
        diagnostics_.fail(where, "'extent' needs an input, an output or an array");
    extents.resize(maxRank, b_.i32(1));
    return extents;
}

Operand Lowerer::extent(const Expression& call) {
    requireArguments(call, "extent", 1);
    const Expression& stream = *call.operands[1];
    const int parameter = parameterNamedBy(stream);
    return arithmetic_.fromComponents(extentsOf(
        parameter, parameter < 0 ? std::optional(place(stream)) : std::nullopt, stream.location));
}

Operand Lowerer::sample(const Expression& call) {
    requireArguments(call, "sample", 2);
    const SourceLocation where = call.location;
    const int parameter = parameterNamedBy(*call.operands[1]);
    if (parameter < 0 || routine_->parameters[parameter].kind != ParameterKind::Gather ||
        !routine_->types[parameter].isNumeric())
        diagnostics_.fail(where, "'sample' needs a gather array of scalars or vectors");
    const Parameter& array = routine_->parameters[parameter];
    const Operand given = value(*call.operands[2]);
    if (given.type.components() != array.rank)
        diagnostics_.fail(where, concat("a position in ", quoted(array.name), " has ",
                                        counted(array.rank, "component")));
    const Type& element = routine_->types[parameter];
    const Type type(element.scalar() == Scalar::F64 ? Scalar::F64 : Scalar::F32,
                    element.components());
    const bool isPrecise = given.type.scalar() == Scalar::F64 && given.asFloat.empty();
    Values corner;
    Values weights;
    for (const Value at :
         arithmetic_.cast(given, Type(isPrecise ? Scalar::F64 : type.scalar(), array.rank), where)
             .leaves) {
        const Value whole = b_.call("floor", {at});
        // Far outside the array, both neighbours are the same element.
        corner.push_back(b_.min(b_.convert(whole, Scalar::I32), b_.i32(INT32_MAX - 1)));
        weights.push_back(b_.convert(b_.max(b_.sub(at, whole), b_.like(at, 0)), type.scalar()));
    }
    const auto between = [&](const auto& self, int dimensions, Values at) -> Values {
        if (dimensions == 0) {
            const Values leaves = b_.emit({.op = Op::Gather, .target = parameter, .operands = at},
                                          array.element.valueTypes());
            return arithmetic_.cast({element, leaves}, type, where).leaves;
        }
        const Values low = self(self, dimensions - 1, at);
        at[dimensions - 1] = b_.add(at[dimensions - 1], b_.i32(1));
        const std::array arguments{low, self(self, dimensions - 1, at),
                                   Values(low.size(), weights[dimensions - 1])};
        return expandBuiltin(b_, builtinAt(builtinIndex("lerp")), arguments)[0];
    };
    return {type, between(between, array.rank, corner)};
}

} // namespace brook::frontend
