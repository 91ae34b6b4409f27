#include "frontend/check/lowerer.h"
#include "frontend/scan/builtin_names.h"
#include "support/text.h"

#include <algorithm>

namespace brook::frontend {

using namespace ir;
using syntax::Operator;
using Kind = syntax::Expression::Kind;

namespace {

/// Whether the block has no side effects, and running it unconditionally costs less than a branch.
bool isWorthSpeculating(const Block& block) {
    constexpr size_t mostInstructions = 12;
    return block.size() <= mostInstructions &&
           std::ranges::all_of(block, [](const Instruction& instruction) {
               const Op op = instruction.op;
               return op == Op::Get || op == Op::Position || op == Op::ConvertPosition ||
                      isCheapOperator(op);
           });
}

} // namespace

Operand Lowerer::value(const Expression& expression) {
    switch (expression.kind) {
    case Kind::Invalid: throw Abandoned{};
    case Kind::Literal: return arithmetic_.literal(expression.value);
    case Kind::String:
        diagnostics_.fail(expression.location, "kernels cannot use strings, except in printf");
    case Kind::Variable:
    case Kind::Member:
    case Kind::Subscript: return place(expression).load(b_);
    case Kind::Function:
        diagnostics_.fail(expression.location, concat(quoted(expression.function->name),
                                                      " is a kernel; it can only be called"));
    case Kind::Builtin: return builtinConstant(expression);
    case Kind::Call: return call(expression);
    case Kind::Construct: return construct(expression);
    case Kind::List:
        diagnostics_.fail(expression.location, "a list in braces can only initialize a variable");
    case Kind::Unary:
        return arithmetic_.unary(expression.op, value(*expression.operands[0]),
                                 expression.location);
    case Kind::Binary: return binary(expression);
    case Kind::Assign:
    case Kind::Increment:
    case Kind::PostIncrement: return assign(expression);
    case Kind::Conditional: return conditional(expression);
    case Kind::SizeOf: return sizeOf(expression);
    }
    throw InternalError("an expression of no kind");
}

Operand Lowerer::builtinConstant(const Expression& expression) {
    const auto found = builtinConstants().find(expression.name);
    if (found == builtinConstants().end())
        diagnostics_.fail(expression.location,
                          concat(quoted(expression.name), " is a function; it can only be called"));
    return arithmetic_.literal(found->second);
}

std::vector<const Lowerer::Expression*> Lowerer::componentsOfLiteral(const Expression& cast) {
    const std::string message =
        concat("OpenCL gives each of these values a component, but C++ keeps only the last; write ",
               numericTypeName(cast.type->scalar, cast.type->components), "(...)");
    if (arithmetic_.rules() == Rules::Host) diagnostics_.fail(cast.location, message);
    diagnostics_.warning(cast.location, message + ", as it is read here");
    std::vector<const Expression*> components;
    const Expression* rest = cast.operands[0];
    for (; isComma(*rest); rest = rest->operands[0]) components.push_back(rest->operands[1]);
    components.push_back(rest);
    return {components.rbegin(), components.rend()};
}

Operand Lowerer::construct(const Expression& expression) {
    std::vector<const Expression*> operands = expression.operands;
    if (isVectorLiteral(expression)) operands = componentsOfLiteral(expression);
    if (expression.type->kind == syntax::Type::Kind::Void && operands.size() == 1) {
        value(*operands[0]);
        return {};
    }
    const Type type = checker_.resolve(*expression.type, expression.location);
    if (operands.empty()) return {type, defaultValue(type, expression.location)};
    const bool hasConstructor = type.constructors().first != SourceLocation::Unknown;
    if (hasConstructor && operands.size() > 1) refuseConstructor(type, expression.location);
    if (operands.size() == 1) {
        const Item only = item(*operands[0]);
        if (hasConstructor && only.value && only.value->type != type)
            refuseConstructor(type, expression.location);
        return only.value ? arithmetic_.cast(*only.value, type, expression.location)
                          : Operand{type, fit(only, type)};
    }
    if (!type.isNumeric())
        diagnostics_.fail(expression.location,
                          concat(quoted(type), " has no constructor; use a list in braces"));
    Values components;
    for (const Expression* operand : operands) {
        const Operand part = value(*operand);
        arithmetic_.requireNumeric(part, operand->location);
        const Type partType(type.scalar(), part.type.components());
        std::ranges::copy(arithmetic_.cast(part, partType, operand->location).leaves,
                          std::back_inserter(components));
    }
    if (std::ssize(components) != type.components())
        diagnostics_.fail(expression.location,
                          concat(quoted(type), " has ", counted(type.components(), "component"),
                                 ", but is given ", components.size()));
    return {type, std::move(components)};
}

Operand Lowerer::binary(const Expression& expression) {
    if (expression.op == Operator::And || expression.op == Operator::Or) return logical(expression);
    const Operand left = value(*expression.operands[0]);
    Operand right = value(*expression.operands[1]);
    if (expression.op == Operator::Comma) return right;
    return arithmetic_.binary(expression.op, left, right, expression.location);
}

// A scalar on the left that settles the result keeps the right from running.
Operand Lowerer::logical(const Expression& expression) {
    const SourceLocation where = expression.location;
    const Operand left = value(*expression.operands[0]);
    arithmetic_.requireNumeric(left, where);
    Operand right;
    Block rightBlock = b_.capture([&] { right = value(*expression.operands[1]); });
    if (left.type.components() > 1 || isWorthSpeculating(rightBlock)) {
        b_.place(std::move(rightBlock));
        return arithmetic_.binary(expression.op, left, right, where);
    }
    arithmetic_.requireNumeric(right, where);
    const Type type(Scalar::Bool, right.type.components());
    rightBlock = b_.capture([&] {
        b_.place(std::move(rightBlock));
        right = arithmetic_.cast(right, type, where);
    });
    const bool isOr = expression.op == Operator::Or;
    const Value truth = b_.convert(left.leaves[0], Scalar::Bool);
    const Operand settled{type, Values(type.components(), b_.boolean(isOr))};
    return branch(isOr ? b_.bitNot(truth) : truth, {std::move(rightBlock), {}}, {right, settled},
                  where);
}

Operand Lowerer::conditional(const Expression& expression) {
    const SourceLocation where = expression.location;
    const Operand test = value(*expression.operands[0]);
    arithmetic_.requireNumeric(test, where);
    std::array<Operand, 2> arms;
    std::array<Block, 2> blocks;
    for (size_t arm = 0; arm < 2; ++arm)
        blocks[arm] = b_.capture([&] { arms[arm] = value(*expression.operands[arm + 1]); });
    const bool isCheap =
        arms[0].type.isNumeric() && std::ranges::all_of(blocks, isWorthSpeculating);
    if (test.type.components() == 1 && !isCheap)
        return branch(b_.convert(test.leaves[0], Scalar::Bool), std::move(blocks), arms, where);
    for (Block& block : blocks) b_.place(std::move(block));
    return arithmetic_.select(test, arms[0], arms[1], where);
}

/// Runs one of two blocks, and gives the operand that it computed.
Operand Lowerer::branch(Value condition, std::array<Block, 2> blocks,
                        const std::array<Operand, 2>& arms, SourceLocation where) {
    const bool areAlike = arms[0].type == arms[1].type;
    if (!areAlike && !(arms[0].type.isNumeric() && arms[1].type.isNumeric()))
        diagnostics_.fail(where, concat("cannot choose between ", quoted(arms[0].type), " and ",
                                        quoted(arms[1].type)));
    const bool isPromoted = !areAlike || !arms[0].asFloat.empty() || !arms[1].asFloat.empty();
    const Type type = isPromoted ? arithmetic_.commonType(arms, where) : arms[0].type;
    const bool isFlexible = type.scalar() == Scalar::F64 && arithmetic_.rules() == Rules::Kernel &&
                            arithmetic_.areFlexible(arms);
    const auto run = [&](size_t arm) {
        b_.place(std::move(blocks[arm]));
        Values leaves = arithmetic_.convert(arms[arm], type, where).leaves;
        if (isFlexible)
            std::ranges::copy(
                arithmetic_.cast(arms[arm], Type(Scalar::F32, type.components()), where).leaves,
                std::back_inserter(leaves));
        return leaves;
    };
    const Values both = b_.choose(condition, [&] { return run(0); }, [&] { return run(1); });
    const auto middle = both.begin() + static_cast<ptrdiff_t>(type.leafCount());
    return {type, {both.begin(), middle}, {middle, both.end()}};
}

Operand Lowerer::assign(const Expression& expression) {
    const SourceLocation where = expression.location;
    const Place target = writablePlace(*expression.operands[0]);
    Operand old;
    if (expression.op != Operator::None) old = target.load(b_);
    Operand result = expression.kind == Kind::Assign ? value(*expression.operands[1])
                                                     : arithmetic_.fromComponents({b_.i32(1)});
    if (expression.op != Operator::None)
        result = arithmetic_.binary(expression.op, old, result, where);
    result = arithmetic_.convert(result, target.type(), where);
    arithmetic_.store(target, result);
    return expression.kind == Kind::PostIncrement ? old : result;
}

Operand Lowerer::sizeOf(const Expression& expression) {
    Type type;
    if (expression.type)
        type = checker_.resolve(*expression.type, expression.location);
    else
        b_.capture([&] { type = place(*expression.operands[0]).type(); });
    return arithmetic_.literal({Scalar::U64, type.size()});
}

} // namespace brook::frontend
