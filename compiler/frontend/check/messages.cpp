// printf and assert.
#include "frontend/check/format.h"
#include "frontend/check/lowerer.h"
#include "support/text.h"

#include <algorithm>

namespace brook::frontend {

using namespace ir;
using Kind = syntax::Expression::Kind;

void Lowerer::addConversion(const FormatPart& part, const Expression& argument, Message& message,
                            Values& values) {
    if (part.conversion == 's') {
        if (argument.kind != Kind::String || part.text != "%s")
            diagnostics_.fail(argument.location,
                              "'%s' needs a string in quotes, and takes no width");
        message.pieces.push_back({argument.text});
        return;
    }
    Operand given = value(argument);
    Type type = arithmetic_.commonType({&given, 1}, argument.location);
    const bool printsFloat =
        std::string_view("fFeEgGaA").find(part.conversion) != std::string::npos;
    if (isFloat(type.scalar()) != printsFloat)
        diagnostics_.fail(argument.location, concat(quoted(part.text), " needs ",
                                                    printsFloat ? "a float" : "an integer",
                                                    ", not ", quoted(given.type)));
    if (part.narrowBytes > 0 && !printsFloat) {
        const bool isSigned = part.conversion == 'd' || part.conversion == 'i';
        const Scalar narrow = (isSigned ? signedOfSize : unsignedOfSize)(part.narrowBytes);
        given = arithmetic_.cast(given, Type(narrow, type.components()), argument.location);
    }
    for (const Value component : arithmetic_.cast(given, type, argument.location).leaves) {
        values.push_back(component);
        message.pieces.push_back({part.text, type.scalar()});
        message.pieces.push_back({", "});
    }
    message.pieces.pop_back();
}

void Lowerer::print(const Expression& call) {
    if (call.operands.size() < 2 || call.operands[1]->kind != Kind::String)
        diagnostics_.fail(call.location, "'printf' needs a format in quotes");
    std::vector<FormatPart> parts;
    try {
        parts = splitFormat(call.operands[1]->text);
    } catch (const std::invalid_argument& fault) {
        diagnostics_.fail(call.operands[1]->location, fault.what());
    }
    requireArguments(call, "printf", 1 + std::ranges::count_if(parts, &FormatPart::conversion));

    Message message{.pieces = {}, .location = diagnostics_.lineOf(call.location)};
    Values values;
    auto argument = call.operands.begin() + 2;
    for (const FormatPart& part : parts) {
        if (part.conversion)
            addConversion(part, **argument++, message, values);
        else
            message.pieces.push_back({part.text});
    }
    b_.emit(
        {.op = Op::Report, .index = checker_.addMessage(std::move(message)), .operands = values});
}

void Lowerer::assertTrue(const Expression& call) {
    requireArguments(call, "assert", 1);
    const std::string& text = call.operands[0]->text;
    if (text.empty()) return;
    // `x && "why"` is C's way to give a reason.
    const Expression* tested = call.operands[1];
    if (tested->op == syntax::Operator::And && tested->operands[1]->kind == Kind::String)
        tested = tested->operands[0];
    const Operand given = value(*tested);
    arithmetic_.requireNumeric(given, tested->location);
    Value holds = b_.boolean(true);
    for (const Value component : given.leaves)
        holds = b_.bitAnd(holds, b_.convert(component, Scalar::Bool));
    b_.ifThen(b_.bitNot(holds), [&] {
        b_.emit(
            {.op = Op::Report,
             .index = checker_.addMessage({{{text}}, true, diagnostics_.lineOf(call.location)})});
        b_.emit({.op = Op::Stop});
    });
}

} // namespace brook::frontend
