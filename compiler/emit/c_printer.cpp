#include "emit/c_printer.h"

#include "emit/dialect.h"
#include "ir/builtins.h"
#include "ir/text.h"
#include "support/text.h"

#include <cmath>
#include <map>

namespace brook::emit {
namespace {

using namespace ir;

std::string_view operatorOf(Op op) {
    switch (op) {
    case Op::Add: return "+";
    case Op::Sub: return "-";
    case Op::Mul: return "*";
    case Op::Div: return "/";
    case Op::Rem: return "%";
    case Op::And: return "&";
    case Op::Or: return "|";
    case Op::Xor: return "^";
    case Op::Shl: return "<<";
    case Op::Shr: return ">>";
    case Op::Eq: return "==";
    case Op::Ne: return "!=";
    case Op::Lt: return "<";
    case Op::Le: return "<=";
    default: throw InternalError(concat("'", infoOf(op).name, "' has no spelling in C"));
    }
}

std::string literal(Constant value) {
    const std::string_view type = irName(value.type);
    if (value.type == Scalar::Bool) return value.bits ? "true" : "false";
    if (isFloat(value.type)) {
        if (!std::isfinite(value.asDouble())) return concat(type, "_from_bits(", value.bits, "u)");
        std::string digits = floatDigits(value);
        if (digits.find_first_of(".e") == std::string::npos) digits += ".0";
        if (value.type == Scalar::F32) digits += 'f';
        return digits[0] == '-' ? concat('(', digits, ')') : digits;
    }
    if (value.type == Scalar::U32) return concat(value.bits, 'u');
    if (value.type == Scalar::I32 && value.asInteger() >= 0) return concat(value.bits);
    if (isSigned(value.type) && value != Constant::lowest(Scalar::I64))
        return concat('(', type, ')', value.asInteger());
    return concat('(', type, ')', value.bits, 'u');
}

/// Arrays hold bools as bytes, and tables hold floats as bits, which can spell an infinity.
Scalar storedTypeOf(const Variable& variable) {
    if (variable.storage == Storage::Table && isFloat(variable.type))
        return unsignedOfSize(sizeOf(variable.type));
    return variable.isArray() ? memoryTypeOf(variable.type) : variable.type;
}

class Printer {
public:
    Printer(const mapping::Entry& entry, const PrintOptions& options)
        : entry_(entry), function_(entry.function), options_(options),
          dialect_(dialectOf(options.language)), needsLabel_(function_.labelCount) {}

    std::string print() {
        text_ = "\n";
        printArgumentType();
        for (int variable = 0; variable < std::ssize(function_.variables); ++variable)
            if (function_.variables[variable].storage == Storage::Table) declare(variable);
        printSignature();
        depth_ = 1;
        if (options_.language == Language::Cpp) unpackCppParameters();
        for (int variable = 0; variable < std::ssize(function_.variables); ++variable)
            if (function_.variables[variable].storage != Storage::Table) declare(variable);
        printBlock(function_.body);
        return text_ + "}\n";
    }

private:
    template <typename... Pieces> void line(const Pieces&... pieces) {
        text_.append(size_t{2} * std::min(depth_, 20), ' ');
        append(text_, pieces..., '\n');
    }

    std::string argumentType() const { return concat("struct ", entry_.name, "_arguments"); }

    void printArgumentType() {
        std::map<int, Scalar> members;
        walk(function_.body, [&](const Instruction& instruction) {
            if (instruction.op == Op::Argument)
                members[instruction.index] = function_.typeOf(instruction.results[0]);
        });
        line(argumentType(), " {");
        int offset = 0;
        const auto padTo = [&](int next) {
            if (next > offset) line("  char pad", offset, '[', next - offset, "];");
        };
        for (const auto& [start, type] : members) {
            padTo(start);
            line("  ", irName(type), " at", start, ';');
            offset = start + static_cast<int>(sizeOf(type));
        }
        padTo(entry_.argumentBytes);
        line("};");
    }

    std::string bufferDeclaration(size_t buffer) const {
        const bool isReadOnly = entry_.isBufferReadOnly[buffer];
        return concat(dialect_.globalSpace, isReadOnly ? "const " : "", "char* ",
                      isReadOnly ? dialect_.restrictKeyword : "", 'b', buffer);
    }

    void printSignature() {
        if (options_.language == Language::Cpp) {
            line("static void ", entry_.name,
                 "(const void* block, void* const* buffers, i64 task0, i64 task1) {");
            return;
        }
        std::vector<std::string> parameters{
            options_.argumentsInMemory
                ? concat(dialect_.globalSpace, "const ", argumentType(), "* arguments")
                : concat("const ", argumentType(), " arguments")};
        for (size_t buffer = 0; buffer < entry_.isBufferReadOnly.size(); ++buffer)
            parameters.push_back(bufferDeclaration(buffer));
        if (options_.language == Language::Cuda)
            line("extern \"C\" __global__ __launch_bounds__(", entry_.groupSize,
                 entry_.sharesProcessor ? ", 2" : "", ')');
        else
            line("__kernel __attribute__((reqd_work_group_size(", entry_.groupSize, ", 1, 1)))");
        line("void ", entry_.name, '(', join(parameters, ", "), ") {");
    }

    void unpackCppParameters() {
        line("const ", argumentType(), "* arguments = (const ", argumentType(), "*)block;");
        for (size_t buffer = 0; buffer < entry_.isBufferReadOnly.size(); ++buffer)
            line(bufferDeclaration(buffer), " = (char*)buffers[", buffer, "];");
    }

    // The prefix keeps a user's name clear of keywords and macros.
    std::string variableName(int id) const {
        const Variable& variable = function_.variables[id];
        if (variable.storage == Storage::Table) return concat(entry_.name, "_table", id);
        return concat('v', id, '_', identifierFor(variable.name));
    }

    void declare(int id) {
        const Variable& variable = function_.variables[id];
        const Scalar type = storedTypeOf(variable);
        std::string text = concat(irName(type), ' ', variableName(id));
        if (variable.isArray()) append(text, '[', variable.length, ']');
        if (variable.storage == Storage::Table) {
            const auto spell = [&](Constant value) { return literal({type, value.bits}); };
            line(dialect_.tableSpace, text, " = {", join(variable.contents, ", ", spell), "};");
        } else {
            line(variable.storage == Storage::Shared ? dialect_.sharedSpace : "", text, ';');
        }
    }

    std::string name(Value value) const {
        const auto known = function_.constantOf(value);
        return known ? literal(*known) : concat('t', value.id);
    }

    std::string cast(Scalar type, Value value) const {
        return concat('(', irName(type), ')', name(value));
    }

    void define(Value value, std::string_view expression) {
        line("const ", irName(function_.typeOf(value)), ' ', name(value), " = ", expression, ';');
    }

    std::string variableAccess(const Instruction& instruction) const {
        std::string variable = variableName(instruction.target);
        if (!function_.variables[instruction.target].isArray()) return variable;
        return concat(variable, '[', name(instruction.operands[0]), ']');
    }

    /// C leaves signed overflow undefined, so what may overflow is computed unsigned.
    std::string arithmetic(const Instruction& instruction) const {
        const Values& x = instruction.operands;
        const Op op = instruction.op;
        const Scalar type = function_.typeOf(x[0]);
        const bool wraps = isSigned(type) && (op == Op::Add || op == Op::Sub || op == Op::Mul ||
                                              op == Op::Shl || op == Op::Neg);
        const auto operand = [&](Value value) {
            return wraps ? cast(unsignedOfSize(sizeOf(type)), value) : name(value);
        };
        const std::string text =
            op == Op::Neg ? concat(isFloat(type) ? "-" : "0 - ", operand(x[0]))
                          : concat(operand(x[0]), ' ', operatorOf(op), ' ', operand(x[1]));
        return wraps ? concat('(', irName(type), ")(", text, ')') : text;
    }

    std::string extreme(const Instruction& instruction) const {
        const std::string a = name(instruction.operands[0]);
        const std::string b = name(instruction.operands[1]);
        const Scalar type = function_.typeOf(instruction.results[0]);
        if (isFloat(type))
            return concat(infoOf(instruction.op).name, '_', irName(type), '(', a, ", ", b, ')');
        return concat(a, instruction.op == Op::Min ? " < " : " > ", b, " ? ", a, " : ", b);
    }

    static std::string reinterpreted(std::string_view text, Scalar from, Scalar to) {
        if (isFloat(to) && !isFloat(from)) return concat(irName(to), "_from_bits(", text, ')');
        if (isFloat(from) && !isFloat(to)) return concat(irName(from), "_bits(", text, ')');
        return std::string(text);
    }

    /// Floats are replaced as bits.
    std::string atomic(const Instruction& instruction) const {
        const Scalar type = function_.typeOf(instruction.results[0]);
        const Scalar stored = isFloat(type) && instruction.join >= Join::Replace
                                  ? unsignedOfSize(sizeOf(type))
                                  : type;
        const bool isShared = instruction.op == Op::AtomicSet;
        std::string text = concat(
            "brook_atomic_", joinNames[static_cast<size_t>(instruction.join)], '(', bitsOf(type),
            ", (", isShared ? dialect_.sharedPointerSpace : dialect_.globalSpace, irName(stored),
            "*)&", isShared ? variableAccess(instruction) : memory(instruction, irName(type), 0));
        for (const Value value : std::span(instruction.operands).subspan(isShared ? 1 : 2))
            append(text, ", (", irName(stored), ')', reinterpreted(name(value), type, stored));
        return reinterpreted(text + ')', stored, type);
    }

    std::string expression(const Instruction& instruction) const {
        const Values& x = instruction.operands;
        const Scalar type = function_.typeOf(instruction.results[0]);
        switch (instruction.op) {
        case Op::Min:
        case Op::Max: return extreme(instruction);
        case Op::Select: return concat(name(x[0]), " ? ", name(x[1]), " : ", name(x[2]));
        case Op::Convert: return cast(type, x[0]);
        case Op::Bitcast: return reinterpreted(name(x[0]), function_.typeOf(x[0]), type);
        case Op::Call:
            return concat(builtinAt(instruction.target).name,
                          type == Scalar::F32 ? dialect_.floatFunctionSuffix : "", '(',
                          join(x, ", ", [&](Value value) { return name(value); }), ')');
        case Op::Get:
            return reinterpreted(variableAccess(instruction),
                                 storedTypeOf(function_.variables[instruction.target]), type);
        case Op::Argument:
            return concat("arguments", options_.argumentsInMemory ? "->" : ".", "at",
                          instruction.index);
        case Op::AtomicSet:
        case Op::AtomicStore: return atomic(instruction);
        case Op::TeamShuffle: return concat("__shfl_sync(~0u, ", name(x[0]), ", ", name(x[1]), ')');
        case Op::Lane: return concat("(i32)", dialect_.lane);
        case Op::LaneCount: return "1";
        case Op::Group: return concat("(i32)", dialect_.group.at(instruction.index));
        case Op::Task: return concat("task", instruction.index);
        default: return arithmetic(instruction);
        }
    }

    std::string memory(const Instruction& instruction, std::string_view type, size_t skip) const {
        return concat("*(", dialect_.globalSpace, instruction.op == Op::Load ? "const " : "", type,
                      "*)(b", instruction.target, " + (", name(instruction.operands[0]), " + ",
                      name(instruction.operands[1]), ") * ", instruction.stride, " + ",
                      instruction.index + skip, ')');
    }

    void printMemoryAccess(const Instruction& instruction) {
        const bool loads = instruction.op == Op::Load;
        const Values values =
            loads ? instruction.results
                  : Values(instruction.operands.begin() + 2, instruction.operands.end());
        const Scalar scalar = function_.typeOf(values[0]);
        if (static_cast<uint32_t>(instruction.alignment) == sizeOf(scalar)) {
            for (size_t index = 0; index < values.size(); ++index) {
                const std::string place =
                    memory(instruction, irName(scalar), index * sizeOf(scalar));
                if (loads)
                    define(values[index], place);
                else
                    line(place, " = ", name(values[index]), ';');
            }
            return;
        }
        const std::string type = concat(irName(scalar), 'x', values.size());
        const std::string vector = concat('w', vectorCount_++);
        if (loads) {
            line("const ", type, ' ', vector, " = ", memory(instruction, type, 0), ';');
            for (size_t index = 0; index < values.size(); ++index)
                define(values[index], concat(vector, '.', "xyzw"[index]));
        } else {
            line("const ", type, ' ', vector, " = {",
                 join(values, ", ", [&](Value value) { return name(value); }), "};");
            line(memory(instruction, type, 0), " = ", vector, ';');
        }
    }

    void printNested(const Block& block) {
        ++depth_;
        printBlock(block);
        --depth_;
    }

    void printIf(const Instruction& instruction) {
        line("if (", name(instruction.operands[0]), ") {");
        printNested(instruction.blocks[0]);
        if (!instruction.blocks[1].empty()) {
            line("} else {");
            printNested(instruction.blocks[1]);
        }
        line("}");
    }

    void printLabelled(const Instruction& instruction) {
        const int outerLoop = innermostLoop_;
        if (instruction.op == Op::Loop) innermostLoop_ = instruction.target;
        line(instruction.op == Op::Loop ? "for (;;) {" : "{");
        printNested(instruction.blocks[0]);
        line("}");
        if (needsLabel_[instruction.target]) line("end", instruction.target, ":;");
        innermostLoop_ = outerLoop;
    }

    void printLeave(int label) {
        if (label == innermostLoop_) {
            line("break;");
        } else {
            needsLabel_[label] = true;
            line("goto end", label, ';');
        }
    }

    void printLocation(Location location) {
        if (options_.files.empty() || location.line == 0) return;
        append(text_, "#line ", location.line);
        if (location.file != file_)
            append(text_, ' ', stringLiteral(options_.files[location.file]));
        file_ = location.file;
        text_ += '\n';
    }

    void printBlock(const Block& block) {
        for (const Instruction& instruction : block) {
            printLocation(instruction.location);
            switch (instruction.op) {
            case Op::If: printIf(instruction); break;
            case Op::Scope:
            case Op::Loop: printLabelled(instruction); break;
            case Op::Leave: printLeave(instruction.target); break;
            case Op::Load:
            case Op::Store: printMemoryAccess(instruction); break;
            case Op::Barrier: line(dialect_.barrier, ';'); break;
            case Op::Set:
                line(variableAccess(instruction), " = ", name(instruction.operands.back()), ';');
                break;
            case Op::Clear:
                line("for (i32 i = 0; i < ", function_.variables[instruction.target].length,
                     "; ++i) ", variableName(instruction.target), "[i] = 0;");
                break;
            default: define(instruction.results.at(0), expression(instruction));
            }
        }
    }

    const mapping::Entry& entry_;
    const Function& function_;
    const PrintOptions& options_;
    const Dialect& dialect_;
    std::vector<bool> needsLabel_;
    std::string text_;
    int depth_ = 0;
    int innermostLoop_ = -1;
    int vectorCount_ = 0;
    int file_ = -1;
};

} // namespace

std::string printEntry(const mapping::Entry& entry, const PrintOptions& options) {
    return Printer(entry, options).print();
}

} // namespace brook::emit
