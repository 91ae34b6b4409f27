#include "frontend/check/mistakes.h"

#include "frontend/scan/joining_functions.h"
#include "frontend/scan/types.h"
#include "ir/builtins.h"
#include "support/text.h"

#include <algorithm>
#include <set>
#include <utility>

namespace brook::frontend {
namespace {

using syntax::Expression;
using syntax::Statement;
using Kind = Expression::Kind;

bool isWritten(const syntax::Variable& parameter) {
    return parameter.marks.isOut || parameter.marks.isReduce;
}

bool isCallOf(const Expression& expression, std::string_view builtin) {
    return expression.kind == Kind::Call && expression.operands[0]->kind == Kind::Builtin &&
           expression.operands[0]->name == builtin;
}

/// Whether the expression assigns to this one of its operands.
bool writesOperand(const Expression& expression, size_t operand) {
    if (expression.kind == Kind::Assign || expression.kind == Kind::Increment ||
        expression.kind == Kind::PostIncrement)
        return operand == 0;
    if (expression.kind != Kind::Call) return false;
    const Expression& callee = *expression.operands[0];
    // Which function of the host it calls is not known yet.
    if (callee.overloads || (callee.kind != Kind::Function && callee.kind != Kind::Builtin))
        return operand > 0 || !callee.overloads;
    if (operand == 0) return false;
    if (callee.kind == Kind::Function)
        return operand <= callee.function->parameters.size() &&
               isWritten(*callee.function->parameters[operand - 1]);
    if (const auto builtin = ir::builtinSpelled(callee.name))
        return std::cmp_greater(operand, builtin->inputCount);
    const auto* joining = std::ranges::find(joiningFunctions, callee.name, &JoiningFunction::name);
    return operand == 1 &&
           (callee.name == "push" || (joining != joiningFunctions.end() && isAtomic(joining->op)));
}

bool doesSomething(const Expression& expression) {
    const auto isVoid = [](const syntax::Type* type) {
        return type->kind == syntax::Type::Kind::Void;
    };
    if (expression.kind == Kind::Invalid || expression.kind == Kind::Overloaded ||
        isCallOf(expression, "printf") || isCallOf(expression, "assert") ||
        isCallOf(expression, "syncGroup") ||
        (expression.kind == Kind::Construct && isVoid(expression.type)) ||
        (expression.kind == Kind::Function && isVoid(expression.function->returnType)))
        return true;
    for (size_t index = 0; index < expression.operands.size(); ++index)
        if (writesOperand(expression, index) || doesSomething(*expression.operands[index]))
            return true;
    return false;
}

/// Whether a `break` or a `continue` in the statement leads out of it.
bool jumpsOut(const Statement& statement, Statement::Kind jump) {
    using enum Statement::Kind;
    if (statement.kind == While || statement.kind == DoWhile || statement.kind == ForEach ||
        (statement.kind == Switch && jump == Break))
        return false;
    return statement.kind == jump ||
           std::ranges::any_of(statement.body,
                               [&](const Statement& each) { return jumpsOut(each, jump); });
}

bool isLiteral(const syntax::Expression& expression, bool truth) {
    return expression.kind == Kind::Literal && (expression.value.bits != 0) == truth;
}

bool stops(const Expression& expression) {
    if (expression.kind == Kind::Invalid || expression.name == "discard") return true;
    if (!isCallOf(expression, "assert") || expression.operands.size() != 2) return false;
    const Expression& tested = *expression.operands[1];
    return isLiteral(tested.op == syntax::Operator::And ? *tested.operands[0] : tested, false);
}

/// Whether the statement after this one can be reached through it.
bool completes(const Statement& statement) {
    using enum Statement::Kind;
    const std::vector<Statement>& body = statement.body;
    const auto breaks = [](const Statement& each) { return jumpsOut(each, Break); };
    const auto isDefault = [](const Statement& each) {
        return each.kind == Case && each.expressions.empty();
    };
    switch (statement.kind) {
    case Block: return std::ranges::all_of(body, completes);
    case Expression: return !stops(*statement.expressions[0]);
    case If:
        return body.size() == statement.expressions.size() || std::ranges::any_of(body, completes);
    case While:
    case DoWhile: {
        const bool reachesTest =
            statement.kind == While || completes(body[0]) || jumpsOut(body[0], Continue);
        const auto* test = statement.expressions[0];
        return breaks(body[0]) || (reachesTest && test && !isLiteral(*test, true));
    }
    case Switch:
        return std::ranges::none_of(body, isDefault) || std::ranges::any_of(body, breaks) ||
               std::all_of(body.rbegin(),
                           std::ranges::find(body.rbegin(), body.rend(), Case, &Statement::kind),
                           completes);
    case ForEach:
    case Declare:
    case Case: return true;
    default: return false;
    }
}

struct Uses {
    std::set<const syntax::Variable*> read;
    std::map<const syntax::Variable*, SourceLocation> written;
    bool isWhole = true; ///< False if a part of the kernel has an error.

    void add(const Statement& statement) {
        for (const Expression* expression : statement.expressions)
            if (expression) add(*expression, statement.kind == Statement::Kind::Expression);
        if (const syntax::Variable* declared = statement.variable;
            declared && declared->initializer) {
            add(*declared->initializer, false);
            if (declared->isReference && !declared->isConst) addWrite(*declared->initializer);
        }
        if (statement.kind == Statement::Kind::ForEach && statement.variable->isReference)
            addWrite(*statement.expressions[0]);
        for (const Statement& nested : statement.body) add(nested);
    }

    /// Gives what the target is a part of.
    const Expression* addWrite(const Expression& target) {
        if (target.kind == Kind::Subscript) add(*target.operands[1], false);
        if (target.kind == Kind::Conditional)
            for (const Expression* arm : std::span(target.operands).subspan(1)) addWrite(*arm);
        if (target.kind == Kind::Member || target.kind == Kind::Subscript ||
            target.kind == Kind::Binary)
            return addWrite(*target.operands[0]);
        written.emplace(target.variable, target.location);
        return &target;
    }

    void add(const Expression& expression, bool isValueUnused) {
        isWhole &= expression.kind != Kind::Invalid;
        // Only a struct's own operator, as in `queue << x`, makes sense there.
        if (isValueUnused && expression.kind == Kind::Binary && worksOnBits(expression.op))
            addWrite(expression);
        if (expression.kind == Kind::Variable) read.insert(expression.variable);
        for (size_t index = 0; index < expression.operands.size(); ++index) {
            const Expression* operand = expression.operands[index];
            if (!writesOperand(expression, index)) {
                add(*operand, false);
                continue;
            }
            operand = addWrite(*operand);
            // A kernel reads the old values of its outputs.
            if (!isValueUnused || expression.kind == Kind::Call || !operand->variable)
                add(*operand, false);
        }
    }
};

} // namespace

void checkCommas(const syntax::Unit& unit, Diagnostics& diagnostics) {
    std::set<const Expression*> separators;
    for (const Expression& cast : unit.expressions)
        if (isVectorLiteral(cast))
            for (const Expression* each = cast.operands[0]; isComma(*each);
                 each = each->operands[0])
                separators.insert(each);
    for (const Expression& comma : unit.expressions) {
        if (!isComma(comma) || separators.contains(&comma)) continue;
        const Expression& left = *comma.operands[0];
        if (!doesSomething(isComma(left) ? *left.operands[1] : left))
            diagnostics.error(comma.location, "the left side of this comma does nothing, and its "
                                              "value is thrown away");
    }
}

void warnOfMistakes(const syntax::Function& function, Diagnostics& diagnostics) {
    Uses uses;
    uses.add(function.body);
    if (function.isPrototype || !uses.isWhole) return;
    const bool isVoid = function.returnType->kind == syntax::Type::Kind::Void;
    if (!isVoid && completes(function.body))
        diagnostics.warning(function.location,
                            concat(quoted(function.name), " can reach its end without a 'return'"));
    const bool givesNothing =
        isVoid && std::ranges::none_of(function.parameters, [](const syntax::Variable* each) {
            return isWritten(*each);
        });
    for (const syntax::Variable* parameter : function.parameters) {
        const auto write = uses.written.find(parameter);
        const bool isAssigned = write != uses.written.end();
        if (isWritten(*parameter) && !isAssigned)
            diagnostics.warning(parameter->location, concat("the output ", quoted(parameter->name),
                                                            " is never written"));
        if (!isWritten(*parameter) && isAssigned && !parameter->isConst &&
            elementOf(*parameter) == parameter->type &&
            (givesNothing || !uses.read.contains(parameter)))
            diagnostics.warning(write->second,
                                concat("this changes only a copy of ", quoted(parameter->name),
                                       "; mark the parameter 'out' to make it an output"));
    }
}

} // namespace brook::frontend
