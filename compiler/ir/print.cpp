#include "ir/builtins.h"
#include "ir/text.h"
#include "support/text.h"

#include <charconv>
#include <cmath>

namespace brook::ir {
namespace {

std::string spell(Constant value) {
    std::string digits;
    if (!isFloat(value.type))
        digits = isSigned(value.type) ? concat(value.asInteger()) : concat(value.bits);
    else if (std::isfinite(value.asDouble()))
        digits = floatDigits(value);
    else
        digits = concat('#', value.bits);
    return concat(digits, ':', irName(value.type));
}

/// Numbers values in order of appearance, so that equal functions print equally.
class Printer {
public:
    explicit Printer(const Function& function)
        : function_(function), numbers_(function.values.size(), -1) {}

    std::string print() {
        text_ = "{\n";
        for (size_t id = 0; id < function_.variables.size(); ++id) printVariable(id);
        printBlock(function_.body, 1);
        return text_ + "}\n";
    }

private:
    void printVariable(size_t id) {
        const Variable& variable = function_.variables[id];
        append(text_, "  ", storageNames[static_cast<size_t>(variable.storage)], " $", id, ' ',
               stringLiteral(variable.name), ' ', irName(variable.type));
        if (variable.isArray()) append(text_, ' ', variable.length);
        for (const Constant value : variable.contents) append(text_, ' ', spell(value));
        text_ += '\n';
    }

    std::string name(Value value) {
        if (const auto known = function_.constantOf(value)) return spell(*known);
        if (numbers_[value.id] < 0) numbers_[value.id] = nextNumber_++;
        return concat('%', numbers_[value.id]);
    }

    void printHead(const Instruction& instruction) {
        for (const Value result : instruction.results)
            append(text_, name(result), ':', irName(function_.typeOf(result)), ' ');
        const OpInfo& info = infoOf(instruction.op);
        append(text_, instruction.results.empty() ? "" : "= ", info.name);
        if (info.target == TargetKind::Builtin)
            append(text_, ' ', builtinAt(instruction.target).name);
        else if (info.target != TargetKind::None)
            append(text_, ' ', targetSigils[static_cast<size_t>(info.target)], instruction.target);
        for (const Value operand : instruction.operands) append(text_, ' ', name(operand));
        if (instruction.index) append(text_, " index ", instruction.index);
        if (instruction.stride) append(text_, " stride ", instruction.stride);
        if (instruction.alignment) append(text_, " align ", instruction.alignment);
        if (instruction.clamped) text_ += " clamped";
        if (instruction.proven) append(text_, " proven ", instruction.proven);
        if (instruction.join != Join::None)
            append(text_, " by ", joinNames[static_cast<size_t>(instruction.join)]);
        if (instruction.location.file) append(text_, " file ", instruction.location.file);
        if (instruction.location.line) append(text_, " line ", instruction.location.line);
    }

    void printBlock(const Block& block, size_t depth) {
        const std::string indent(2 * depth, ' ');
        for (const Instruction& instruction : block) {
            text_ += indent;
            printHead(instruction);
            for (size_t index = 0; index < instruction.blocks.size(); ++index) {
                if (index > 0 && instruction.blocks[index].empty()) continue;
                text_ += index == 0 ? " {\n" : " else {\n";
                printBlock(instruction.blocks[index], depth + 1);
                append(text_, indent, '}');
            }
            text_ += '\n';
        }
    }

    const Function& function_;
    std::vector<int> numbers_;
    int nextNumber_ = 0;
    std::string text_;
};

std::string spell(const Parameter& parameter, size_t id) {
    const Element& element = parameter.element;
    std::string text =
        concat(parameterKindNames[static_cast<size_t>(parameter.kind)], " @", id, ' ',
               stringLiteral(parameter.name), element.isStruct ? " struct " : " ",
               stringLiteral(element.name), " size ", element.size);
    if (parameter.role != Role::Plain)
        append(text, ' ', roleNames[static_cast<size_t>(parameter.role)]);
    if (parameter.rank) append(text, " rank ", parameter.rank);
    for (const int extent : parameter.extents) append(text, " extent ", extent);
    if (parameter.floatDimensions) append(text, " floatdimensions ", parameter.floatDimensions);
    if (parameter.hasOldBuffer) text += " old";
    for (const Field& field : element.fields)
        append(text, ' ', field.offset, ':', irName(field.type));
    return text + '\n';
}

std::string spell(const Message& message) {
    std::string text = concat(message.isAssertion ? "assertion " : "message ",
                              message.location.file, ' ', message.location.line);
    for (const Message::Piece& piece : message.pieces) {
        append(text, ' ', stringLiteral(piece.text));
        if (piece.type) append(text, ' ', irName(*piece.type));
    }
    return text + '\n';
}

} // namespace

std::string floatDigits(Constant value) {
    std::array<char, 32> buffer{};
    char* end = buffer.data() + buffer.size();
    end = value.type == Scalar::F32
              ? std::to_chars(buffer.data(), end, static_cast<float>(value.asDouble())).ptr
              : std::to_chars(buffer.data(), end, value.asDouble()).ptr;
    return {buffer.data(), end};
}

std::string toText(const Function& function) { return Printer(function).print(); }

std::string toText(const Kernel& kernel) {
    std::string text = concat("kernel ", stringLiteral(kernel.name), '\n');
    for (const std::string& file : kernel.files) append(text, "file ", stringLiteral(file), '\n');
    if (kernel.location.line)
        append(text, "at ", kernel.location.file, ' ', kernel.location.line, '\n');
    if (kernel.fastMath) text += "fastmath\n";
    if (kernel.groupSize) append(text, "group ", kernel.groupSize, '\n');
    if (kernel.groupBox[0]) append(text, "box ", join(kernel.groupBox, " "), '\n');
    if (kernel.floatDimensions) append(text, "floatdimensions ", kernel.floatDimensions, '\n');
    for (const Message& message : kernel.messages) text += spell(message);
    for (size_t id = 0; id < kernel.parameters.size(); ++id)
        text += spell(kernel.parameters[id], id);
    if (!kernel.identity.empty())
        append(text, "identity ",
               join(kernel.identity, " ", [](Constant value) { return spell(value); }), '\n');
    append(text, "body ", toText(kernel.body));
    if (!kernel.combine.body.empty()) append(text, "combine ", toText(kernel.combine));
    return text;
}

} // namespace brook::ir
