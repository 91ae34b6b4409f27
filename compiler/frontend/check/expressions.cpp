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
    if (const auto found = frame_.evaluated.find(&expression); found != frame_.evaluated.end())
        return valueOf(found->second);
    switch (expression.kind) {
    case Kind::Invalid: throw Abandoned{};
    case Kind::Literal: return arithmetic_.literal(expression.value);
    case Kind::String:
        diagnostics_.fail(expression.location, "kernels cannot use strings, except in printf");
    case Kind::Variable:
    case Kind::Member:
    case Kind::Scoped:
    case Kind::Conditional:
    case Kind::Call:
    case Kind::Unary:
    case Kind::Binary:
    case Kind::Assign:
    case Kind::Increment:
    case Kind::PostIncrement:
    case Kind::Subscript: return place(expression).load(b_);
    case Kind::Function:
        diagnostics_.fail(expression.location, concat(quoted(expression.function->name),
                                                      " is a kernel; it can only be called"));
    case Kind::Builtin:
    case Kind::Overloaded: return builtinConstant(expression);
    case Kind::TemplateConstant: return templateConstant(expression);
    case Kind::Construct: return construct(expression);
    case Kind::List: return valueOf(Item{expression.location});
    case Kind::SizeOf: return sizeOf(expression);
    }
    throw InternalError("an expression of no kind");
}

Operand Lowerer::valueOf(const Item& item) {
    if (item.value) return *item.value;
    if (item.place) return item.place->load(b_);
    diagnostics_.fail(item.location,
                      item.array < 0
                          ? "a list in braces needs a type here"
                          : concat("array ", quoted(routine_->parameters[item.array].name),
                                   " needs a subscript"));
}

Operand Lowerer::builtinConstant(const Expression& expression) {
    const auto found = builtinConstants().find(expression.name);
    if (found == builtinConstants().end())
        diagnostics_.fail(expression.location,
                          concat(quoted(expression.name), " is a function; it can only be called"));
    return arithmetic_.literal(found->second);
}

Operand Lowerer::templateConstant(const Expression& expression) {
    const Type type = checker_.resolve(*expression.typeArguments[0], expression.location);
    const Type number = checker_.resolve(*expression.type, expression.location);
    if (type.components() != 1 || isFloat(type.scalar()))
        diagnostics_.fail(expression.location,
                          concat("a template takes integers, not ", quoted(type)));
    return arithmetic_.cast(arithmetic_.fromComponents({b_.i64(number.value())}), type,
                            expression.location);
}

void Lowerer::requireKernel(const std::string& how, SourceLocation where) {
    if (arithmetic_.rules() == Rules::Function)
        diagnostics_.fail(where,
                          concat("the host's vectors cannot be ", how,
                                 "; if only kernels call this function, write 'kernel' before it"));
}

Place Lowerer::unary(const Expression& expression) {
    const SourceLocation where = expression.location;
    const Item operand = argument(*expression.operands[0]);
    if (auto result = callOperator(expression, {&operand, 1})) return *result;
    const Operand given = valueOf(operand);
    if (expression.op == Operator::Not && given.type.components() > 1)
        requireKernel("conditions", where);
    return Place::ofValue(arithmetic_.unary(expression.op, given, where));
}

Place Lowerer::binary(const Expression& expression) {
    const SourceLocation where = expression.location;
    const Operator op = expression.op;
    if (op == Operator::And || op == Operator::Or) return logical(expression);
    const std::array operands{argument(*expression.operands[0]), argument(*expression.operands[1])};
    if (auto result = callOperator(expression, operands)) return *result;
    if (op == Operator::Comma) return Place::ofValue(valueOf(operands[1]));
    Operand result = arithmetic_.binary(op, valueOf(operands[0]), valueOf(operands[1]), where);
    if (result.type.scalar() != Scalar::Bool || result.type.components() == 1 ||
        arithmetic_.rules() == Rules::Kernel)
        return Place::ofValue(std::move(result));
    // The host compares whole vectors.
    if (op != Operator::Equal && op != Operator::NotEqual) requireKernel("put in order", where);
    Value whole = result.leaves[0];
    for (const Value component : result.leaves)
        whole = op == Operator::Equal ? b_.bitAnd(whole, component) : b_.bitOr(whole, component);
    return Place::ofValue(arithmetic_.fromComponents({whole}));
}

// A scalar on the left that settles the result keeps the right from running.
Place Lowerer::logical(const Expression& expression) {
    const SourceLocation where = expression.location;
    std::array<Item, 2> operands{item(*expression.operands[0])};
    const Operand left = valueOf(operands[0]);
    arithmetic_.requireNumeric(left, where);
    Block rightBlock = b_.capture([&] { operands[1] = item(*expression.operands[1]); });
    Operand right = valueOf(operands[1]);
    arithmetic_.requireNumeric(right, where);
    if (const auto choice = chooseOperator(expression, operands)) {
        b_.place(std::move(rightBlock));
        return invoke(*choice, operands, expression.overloads, where);
    }
    if (left.type.components() > 1 || right.type.components() > 1)
        requireKernel("conditions", where);
    if (left.type.components() > 1 || isWorthSpeculating(rightBlock)) {
        b_.place(std::move(rightBlock));
        return Place::ofValue(arithmetic_.binary(expression.op, left, right, where));
    }
    const Type type(Scalar::Bool, right.type.components());
    rightBlock = b_.capture([&] {
        b_.place(std::move(rightBlock));
        right = arithmetic_.cast(right, type, where);
    });
    const bool isOr = expression.op == Operator::Or;
    const Value truth = b_.convert(left.leaves[0], Scalar::Bool);
    const Operand settled{type, Values(type.components(), b_.boolean(isOr))};
    return Place::ofValue(branch(isOr ? b_.bitNot(truth) : truth, {std::move(rightBlock), {}},
                                 {right, settled}, where));
}

Place Lowerer::conditional(const Expression& expression, bool isReferred) {
    const SourceLocation where = expression.location;
    const Operand test = value(*expression.operands[0]);
    arithmetic_.requireNumeric(test, where);
    if (test.type.components() > 1) requireKernel("conditions", where);
    std::array<Item, 2> given;
    std::array<Block, 2> blocks;
    for (size_t arm = 0; arm < 2; ++arm)
        blocks[arm] =
            b_.capture([&] { given[arm] = argument(*expression.operands[arm + 1], isReferred); });
    const auto isNamed = [](const Item& arm) { return arm.place && !arm.place->isTemporary(); };
    const auto isVariable = [](const Item& arm) { return arm.place->isVariable(); };
    const auto isScattered = [](const Item& arm) {
        return !arm.place->isVariable() && arm.place->whyReadOnly().empty();
    };
    // As in C++, it is one of its arms, and no copy. A struct's method may change it.
    const bool isPlace = test.type.components() == 1 && std::ranges::all_of(given, isNamed) &&
                         given[0].place->type() == given[1].place->type() &&
                         (isReferred || !given[0].place->type().isNumeric());
    const auto truth = [&] { return b_.convert(test.leaves[0], Scalar::Bool); };
    if (isPlace && std::ranges::any_of(given, isVariable) &&
        std::ranges::none_of(given, isScattered))
        return eitherOf(truth(), std::move(blocks), given);

    std::array<Operand, 2> arms;
    for (size_t arm = 0; arm < 2; ++arm)
        blocks[arm] = b_.capture([&] {
            b_.place(std::move(blocks[arm]));
            arms[arm] = valueOf(given[arm]);
        });
    const bool isCheap =
        arms[0].type.isNumeric() && std::ranges::all_of(blocks, isWorthSpeculating);
    Operand result;
    if (test.type.components() == 1 && !isCheap) {
        result = branch(truth(), std::move(blocks), arms, where);
    } else {
        for (Block& block : blocks) b_.place(std::move(block));
        result = arithmetic_.select(test, arms[0], arms[1], where);
    }
    return isPlace
               ? Place::ofValue(result).readOnly("a choice between constants or arrays' elements")
               : Place::ofValue(result);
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

Place Lowerer::assign(const Expression& expression, bool isReferred) {
    const SourceLocation where = expression.location;
    const bool isCompound = expression.op != Operator::None;
    const Expression& left = *expression.operands[0];
    Place target = referred(left);
    if (!target.type().isStruct() || !isCompound) requireWritable(target, left.location);
    std::vector<Item> operands{{.location = left.location, .place = target}};
    if (isCompound && target.type().isNumeric()) operands[0] = loaded(operands[0]);
    operands.push_back(expression.kind == Kind::Assign
                           ? argument(*expression.operands[1])
                           : Item{where, arithmetic_.fromComponents({b_.i32(1)})});
    if (isCompound) {
        // The second operand of `x++` tells it from `++x`.
        const auto given = std::span(operands).first(expression.kind == Kind::Increment ? 1 : 2);
        if (auto result = callOperator(expression, given)) return *result;
        operands[1] = {where, arithmetic_.binary(expression.op, valueOf(operands[0]),
                                                 valueOf(operands[1]), where)};
    }
    if (operands[1].array >= 0) valueOf(operands[1]);
    operands[1].location = where;
    const Operand result{target.type(), fit(loaded(operands[1]), target.type())};
    arithmetic_.store(target, result);
    if (expression.kind == Kind::PostIncrement) return Place::ofValue(valueOf(operands[0]));
    const bool isPlace = target.type().isStruct() || (isReferred && target.isVariable());
    return isPlace ? target : Place::ofValue(result);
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
