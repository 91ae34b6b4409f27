#include "frontend/check/table_builtins.h"

#include "ir/float_bits.h"
#include "support/text.h"

namespace brook::frontend {
namespace {

using namespace ir;

Scalar integerOperandsOf(const BuiltinCall& call, Scalar common, Diagnostics& diagnostics) {
    for (const Operand& input : call.inputs)
        if (isFloat(input.type.scalar()))
            diagnostics.fail(
                call.where, concat(quoted(call.name), " needs integers, not ", quoted(input.type)));
    if (call.builtin.operands == Builtin::Operands::Ints) return Scalar::I32;
    const Scalar first = call.inputs.front().type.scalar();
    const bool isKept = call.builtin.operands == Builtin::Operands::OwnBits ||
                        first == call.inputs.back().type.scalar();
    return isKept && first != Scalar::Bool ? first : common;
}

Scalar reinterpretedOperandOf(const BuiltinCall& call, Diagnostics& diagnostics) {
    const Operand& input = call.inputs[0];
    const uint32_t size = sizeOf(call.builtin.bitsResult);
    const bool meetsFloat = !input.asFloat.empty() && size == sizeOf(Scalar::F32);
    const Scalar given = meetsFloat ? Scalar::F32 : input.type.scalar();
    if (sizeOf(given) != size || given == Scalar::Bool)
        diagnostics.fail(call.where, concat(quoted(call.name), " needs a number of ", 8 * size,
                                            " bits, not ", quoted(input.type)));
    return given;
}

Type operandTypeOf(const BuiltinCall& call, const Arithmetic& arithmetic,
                   Diagnostics& diagnostics) {
    const Type common = arithmetic.commonType(call.inputs, call.where);
    const int required = call.builtin.requiredComponents;
    const auto of = [&](Scalar scalar) {
        return Type(scalar, required ? required : common.components());
    };
    using enum Builtin::Operands;
    switch (call.builtin.operands) {
    case Floats: return of(arithmetic.floatTypeFor(call.inputs, call.where));
    case Singles: return of(Scalar::F32);
    case Numbers: return of(common.scalar());
    case Truths: return of(Scalar::Bool);
    case Words: return of(Scalar::U32);
    case AnyBits: return of(reinterpretedOperandOf(call, diagnostics));
    default: return of(integerOperandsOf(call, common.scalar(), diagnostics));
    }
}

/// A constant of the file has the value that the host's compiler gives it.
std::optional<Values> hostValueOf(Builder& b, const Builtin& builtin,
                                  std::span<const Values> arguments) {
    Values components;
    for (size_t component = 0; component < arguments[0].size(); ++component) {
        std::vector<Constant> operands;
        for (const Values& argument : arguments) {
            const auto known = b.constantOf(argument[component]);
            if (!known) return std::nullopt;
            operands.push_back(*known);
        }
        components.push_back(b.constant(builtin.evaluateAsHost(operands)));
    }
    return components;
}

} // namespace

Operand applyBuiltin(BuiltinCall call, Builder& b, Arithmetic& arithmetic,
                     Diagnostics& diagnostics) {
    const Builtin& builtin = call.builtin;
    const SourceLocation where = call.where;
    const Type type = operandTypeOf(call, arithmetic, diagnostics);
    if (builtin.componentsOfLast) {
        const Type shorter(type.scalar(), builtin.componentsOfLast);
        call.inputs.back() =
            arithmetic.cast(arithmetic.convert(call.inputs.back(), shorter, where), type, where);
    }
    const auto rule = [&](std::span<const Values> arguments) {
        if (arithmetic.rules() == Rules::Host && builtin.hasFormula())
            if (const auto known = hostValueOf(b, builtin, arguments)) return *known;
        return expandBuiltin(b, builtin, arguments)[0];
    };
    const bool keepsBits = builtin.operands == Builtin::Operands::AnyBits;
    if (call.outputs.empty() && !keepsBits) return arithmetic.apply(call.inputs, type, where, rule);

    // Neither stores nor bits can be computed a second time in floats, so these are not flexible.
    std::vector<Values> arguments;
    for (const Operand& input : call.inputs) {
        Values& leaves = arguments.emplace_back(arithmetic.convert(input, type, where).leaves);
        if (isStorageOnly(type.scalar()))
            for (Value& leaf : leaves) leaf = encodeField(b, type.scalar(), leaf);
    }
    const std::vector<Values> results = expandBuiltin(b, builtin, arguments);
    for (size_t index = 0; index < call.outputs.size(); ++index) {
        const Place& output = call.outputs[index];
        const Operand result = arithmetic.fromComponents(results[index + 1]);
        arithmetic.store(output, arithmetic.convert(result, output.type(), where));
    }
    return results[0].empty() ? Operand{} : arithmetic.fromComponents(results[0]);
}

} // namespace brook::frontend
