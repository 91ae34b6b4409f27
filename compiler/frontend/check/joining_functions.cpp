#include "frontend/scan/joining_functions.h"

#include "frontend/check/lowerer.h"
#include "support/text.h"

namespace brook::frontend {

using namespace ir;

Value Lowerer::updateAtomically(const Place& target, Join join, const Values& operands,
                                SourceLocation where) {
    if (!target.isSharedWithOthers())
        diagnostics_.fail(
            where, "an atomic function needs an element of a scatter array or of a shared one");
    return target.update(b_, join, operands);
}

Operand Lowerer::callAtomic(const Expression& call, const JoiningFunction& function) {
    const std::string name(function.name);
    requireArguments(call, name, function.join == Join::ReplaceIfEqual ? 3 : 2);
    const SourceLocation where = call.operands[1]->location;
    const Place target = writablePlace(*call.operands[1]);
    const Type& type = target.type();
    const bool isBitwise = !replaces(function.join) && isIn(opOf(function.join), OpInfo::Bitwise);
    if (type.components() != 1 || type.size() < 4 || (isBitwise && isFloat(type.scalar())))
        diagnostics_.fail(where,
                          concat(quoted(name), " needs ", isBitwise ? "an integer" : "a scalar",
                                 " of 32 or 64 bits, not ", quoted(type)));
    Values operands;
    for (const Expression* operand : std::span(call.operands).subspan(2))
        operands.push_back(arithmetic_.convert(value(*operand), type, operand->location).leaves[0]);
    return {type, {updateAtomically(target, function.join, operands, where)}};
}

Operand Lowerer::callInGroup(const Expression& call, const JoiningFunction& function) {
    const bool shuffles = function.op == Op::GroupShuffle;
    requireArguments(call, std::string(function.name), shuffles ? 2 : 1);
    const Operand given = value(*call.operands[1]);
    const Type type = arithmetic_.commonType({&given, 1}, call.operands[1]->location);
    Values operands = arithmetic_.cast(given, type, call.location).leaves;
    if (shuffles)
        operands.push_back(
            arithmetic_.subscripts(value(*call.operands[2]), false, call.operands[2]->location)[0]);
    return {type,
            b_.emit({.op = function.op, .join = function.join, .operands = std::move(operands)},
                    type.asElement().valueTypes())};
}

} // namespace brook::frontend
