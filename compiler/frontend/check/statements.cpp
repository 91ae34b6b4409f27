#include "frontend/check/lowerer.h"
#include "frontend/check/switch_dispatch.h"
#include "frontend/scan/limits.h"
#include "support/text.h"

#include <algorithm>
#include <set>
#include <utility>

namespace brook::frontend {

using namespace ir;

void Lowerer::lower(Routine& routine) {
    routine_ = &routine;
    const syntax::Function& source = *routine.source;
    frame_.function = &source;
    frame_.returnType = routine.returnType;
    const int count = static_cast<int>(routine.parameters.size());
    b_.setLocation(diagnostics_.lineOf(source.location));
    for (int index = 0; index < count; ++index) {
        const Parameter& parameter = routine.parameters[index];
        if (parameter.rank > 0) continue;
        Place copy = Place::allocate(b_, parameter.name, routine.types[index]);
        copy.store(b_, b_.emit({.op = Op::Read, .target = index}, parameter.element.valueTypes()));
        // A reduction's partial results keep all their digits.
        if (parameter.isWritten())
            copy = copy.roundingLater(parameter.kind != ParameterKind::Result);
        if (parameter.kind == ParameterKind::Result)
            b_.keepOperators(); // A reduction's identity and join are read from them.
        if (source.parameters[index]->isConst)
            copy = copy.readOnly(concat(quoted(parameter.name), ", which is const"));
        frame_.places.emplace(source.parameters[index], std::move(copy));
    }
    if (!routine.returnType.isVoid()) {
        frame_.returnValue = Place::allocate(b_, "returned", routine.returnType);
        frame_.returnValue->clear(b_);
    }
    b_.scope([&](int label) {
        frame_.returnLabel = label;
        statement(source.body);
    });
    if (faultCount_ > 0) throw Abandoned{};
    const auto write = [&](int index, const Place& place) {
        b_.emit({.op = Op::Write, .target = index, .operands = place.load(b_).leaves});
    };
    for (int index = 0; index < count; ++index)
        if (routine.parameters[index].isWritten() && routine.parameters[index].rank == 0)
            write(index, frame_.places.at(source.parameters[index]).roundingLater(false));
    if (frame_.returnValue) write(count, *frame_.returnValue);
    routine.groupSize = groupSize_;
    routine.groupBox = groupBox_;
    routine.unreachable = b_.takeUnreachable();
    routine.function = b_.finish();
}

bool Lowerer::isTooLong() const {
    return b_.emittedCount() + callCount_ > limits::instructionsInKernel;
}

void Lowerer::statement(const Statement& statement) {
    if (isTooLong()) return;
    try {
        b_.setLocation(diagnostics_.lineOf(statement.location));
        lowerStatement(statement);
    } catch (const Abandoned&) {
        ++faultCount_;
    }
    if (isTooLong()) reportLength(*frame_.function);
}

void Lowerer::reportLength(const syntax::Function& innermost) {
    const syntax::Function* outermost = &innermost;
    for (const Frame* frame = &frame_; frame; frame = frame->caller)
        if (frame->function) outermost = frame->function;
    diagnostics_.error(outermost->location,
                       concat("with its calls, this ", routine_ ? "kernel" : "function",
                              " has more than ", limits::instructionsInKernel, " operations"));
    ++faultCount_;
}

void Lowerer::lowerStatement(const Statement& statement) {
    switch (statement.kind) {
    case Statement::Kind::Block:
        for (const Statement& nested : statement.body) this->statement(nested);
        break;
    case Statement::Kind::Expression:
        if (const Expression& given = *statement.expressions[0];
            given.kind == Expression::Kind::Builtin && given.name == "discard")
            b_.emit({.op = Op::Discard});
        else
            value(given);
        break;
    case Statement::Kind::Declare: declare(*statement.variable); break;
    case Statement::Kind::If: lowerIf(statement); break;
    case Statement::Kind::While:
    case Statement::Kind::DoWhile: lowerLoop(statement); break;
    case Statement::Kind::ForEach: lowerForEach(statement); break;
    case Statement::Kind::Switch: lowerSwitch(statement); break;
    case Statement::Kind::Case:
        diagnostics_.fail(statement.location, "a case must stand directly in its switch's block");
    case Statement::Kind::Break: b_.leave(frame_.breakLabel); break;
    case Statement::Kind::Continue: b_.leave(frame_.continueLabel); break;
    case Statement::Kind::Return: lowerReturn(statement); break;
    }
}

// Throws nothing, so that the statements under a faulty condition are still checked.
Value Lowerer::condition(const Expression& expression) {
    try {
        b_.setLocation(diagnostics_.lineOf(expression.location));
        const Item given = item(expression);
        Operand operand = given.value.value_or(Operand{});
        if (operand.type.isStruct() &&
            resolver_.conversionOf(offerOf(given), Type(Scalar::Bool, 1), true, given.location))
            operand = converted(given, Type(Scalar::Bool, 1), true);
        arithmetic_.requireNumeric(operand, expression.location);
        if (operand.type.components() > 1) requireKernel("conditions", expression.location);
        if (operand.type.components() > 1)
            diagnostics_.warning(
                expression.location,
                "only the x component of this condition is tested; use any() or all()");
        return b_.convert(operand.leaves[0], Scalar::Bool);
    } catch (const Abandoned&) {
        ++faultCount_;
        return b_.boolean(true);
    }
}

void Lowerer::lowerIf(const Statement& statement) {
    // An `if constexpr` drops its own arm if it is false, and all the later ones if it is true.
    std::vector<size_t> arms;
    size_t otherwise = 0;
    for (; otherwise < statement.expressions.size(); ++otherwise) {
        if (!statement.isConstant[otherwise])
            arms.push_back(otherwise);
        else if (checker_.integerValue(*statement.expressions[otherwise]) != 0)
            break;
    }
    const auto lowerArm = [&](size_t arm) {
        if (arm < statement.body.size()) this->statement(statement.body[arm]);
    };
    if (arms.empty()) return lowerArm(otherwise);
    // A chain of else-ifs stays flat, however long it is.
    b_.scope([&](int done) {
        for (const size_t arm : std::span(arms).first(arms.size() - 1))
            b_.ifThen(condition(*statement.expressions[arm]), [&] {
                lowerArm(arm);
                b_.leave(done);
            });
        b_.ifThen(
            condition(*statement.expressions[arms.back()]), [&] { lowerArm(arms.back()); },
            [&] { lowerArm(otherwise); });
    });
}

void Lowerer::lowerBodyOfLoop(const Statement& loop, int done) {
    b_.scope([&](int next) {
        const Setting toBreak(frame_.breakLabel, done);
        const Setting toContinue(frame_.continueLabel, next);
        statement(loop.body[0]);
    });
}

void Lowerer::lowerForEach(const Statement& statement) {
    const Place array = referred(*statement.expressions[0]);
    if (!array.type().isArray())
        diagnostics_.fail(statement.location,
                          concat("this loop needs an array, not ", quoted(array.type())));
    const int counter = b_.variableWith("counter", b_.i32(0));
    b_.loop([&](int done) {
        b_.leaveIf(b_.bitNot(b_.lt(b_.get(counter), b_.i32(array.type().length()))), done);
        try {
            declareAs(*statement.variable, {.location = statement.location,
                                            .place = array.element(b_, b_.get(counter))});
        } catch (const Abandoned&) {
            ++faultCount_;
        }
        lowerBodyOfLoop(statement, done);
        b_.set(counter, b_.add(b_.get(counter), b_.i32(1)));
    });
}

void Lowerer::lowerLoop(const Statement& statement) {
    const Expression* test = statement.expressions[0];
    const Expression* step = statement.expressions[1];
    b_.loop([&](int done) {
        const auto leaveUnlessTrue = [&] {
            if (test) b_.leaveIf(b_.bitNot(condition(*test)), done);
        };
        if (statement.kind == Statement::Kind::While) leaveUnlessTrue();
        lowerBodyOfLoop(statement, done);
        if (step) this->statement({Statement::Kind::Expression, step->location, {step}});
        if (statement.kind == Statement::Kind::DoWhile) leaveUnlessTrue();
    });
}

/// The position in the body of the case that the selector picks, or one past the end.
Value Lowerer::firstCaseToRun(const Statement& statement) {
    const Expression& selectorSyntax = *statement.expressions[0];
    const Operand selector = value(selectorSyntax);
    const Type type = arithmetic_.commonType({&selector, 1}, selectorSyntax.location);
    if (type.components() > 1 || isFloat(type.scalar()))
        diagnostics_.fail(selectorSyntax.location,
                          concat("a switch needs an integer, not ", quoted(selector.type)));
    const Value selected = b_.convert(selector.leaves[0], type.scalar());
    const auto isDefault = [](const Statement& nested) {
        return nested.kind == Statement::Kind::Case && nested.expressions.empty();
    };
    const Value otherwise =
        b_.i32(std::ranges::find_if(statement.body, isDefault) - statement.body.begin());
    std::map<Constant, int> positions;
    for (int position = 0; position < std::ssize(statement.body); ++position) {
        const Statement& nested = statement.body[position];
        if (nested.kind != Statement::Kind::Case || isDefault(nested)) continue;
        const Constant label =
            Constant::fromInteger(type.scalar(), checker_.integerValue(*nested.expressions[0]));
        if (!positions.emplace(label, position).second)
            diagnostics_.fail(nested.location, "an earlier case has the same value");
    }
    return lookUpCase(b_, selected, positions, otherwise);
}

void Lowerer::lowerSwitch(const Statement& statement) {
    const Value first = firstCaseToRun(statement);
    const std::vector<Statement>& body = statement.body;
    std::vector<CaseArm> arms;
    for (int position = 0; position < std::ssize(body); ++position) {
        if (body[position].kind == Statement::Kind::Case) continue;
        if (arms.empty() || arms.back().end != position) arms.push_back({position, position});
        ++arms.back().end;
    }
    Block cases = b_.capture([&] {
        b_.scope([&](int done) {
            const int outerBreak = std::exchange(frame_.breakLabel, done);
            runCases(b_, first, arms, [&](const CaseArm& arm) {
                for (int position = arm.begin; position < arm.end; ++position)
                    this->statement(body[position]);
            });
            frame_.breakLabel = outerBreak;
        });
    });
    // A jump to a case may pass over a declaration.
    for (const Statement& nested : body) {
        const auto declared = frame_.places.find(nested.variable);
        if (nested.kind == Statement::Kind::Declare && declared != frame_.places.end() &&
            declared->second.isVariable() && !nested.variable->isShared &&
            !nested.variable->isReference)
            declared->second.clear(b_);
    }
    b_.place(std::move(cases));
}

} // namespace brook::frontend
