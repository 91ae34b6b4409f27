#include "ir/builtins.h"
#include "ir/text.h"
#include "support/text.h"

#include <algorithm>
#include <charconv>
#include <map>

namespace brook::ir {
namespace {

constexpr int maxDepth = 2000;
constexpr int maxLabels = 1 << 24;

/// Splits lines into words and string literals.
class Reader {
public:
    explicit Reader(std::string_view text) : rest_(text) {}

    [[noreturn]] void fail(std::string_view message) const {
        throw InternalError(concat("IR line ", line_, ": ", message));
    }

    /// Empty at the end of a line.
    std::string_view peek() {
        rest_.remove_prefix(std::min(rest_.find_first_not_of(' '), rest_.size()));
        return rest_.substr(0, rest_.find_first_of(" \n"));
    }

    std::string_view word() {
        const std::string_view next = peek();
        if (next.empty()) fail("the line ends too soon");
        rest_.remove_prefix(next.size());
        return next;
    }

    bool accept(std::string_view expected) {
        if (peek() != expected) return false;
        word();
        return true;
    }

    void expect(std::string_view expected) {
        if (!accept(expected)) fail(concat("expected '", expected, "'"));
    }

    /// Moves to the next line that holds something; false at the end of the text.
    bool nextLine() {
        while (peek().empty() && !rest_.empty()) {
            rest_.remove_prefix(1);
            ++line_;
        }
        return !rest_.empty();
    }

    template <typename Number> Number number(std::string_view digits) const {
        Number value{};
        const auto result = std::from_chars(digits.begin(), digits.end(), value);
        if (result.ec != std::errc() || result.ptr != digits.end())
            fail(concat("'", digits, "' is not a number"));
        return value;
    }

    int count() { return countIn(word()); }

    int numbered(char sigil) {
        const std::string_view text = word();
        if (text[0] != sigil) fail(concat("expected '", sigil, "'"));
        return countIn(text.substr(1));
    }

    std::string string() {
        if (!peek().starts_with('"')) fail("expected a string");
        take();
        std::string text;
        for (char letter = take(); letter != '"'; letter = take())
            text += letter == '\\' ? escaped() : letter;
        return text;
    }

    Scalar scalar(std::string_view name) const {
        const auto type = scalarWithIrName(name);
        if (!type) fail(concat("unknown type '", name, "'"));
        return *type;
    }

    /// A word of the form text:type.
    std::pair<std::string_view, Scalar> typed() {
        const std::string_view text = word();
        const size_t colon = text.find(':');
        if (colon == std::string_view::npos) fail(concat("'", text, "' has no type"));
        return {text.substr(0, colon), scalar(text.substr(colon + 1))};
    }

    Constant constant() {
        const auto [digits, type] = typed();
        if (digits.starts_with('#'))
            return Constant::fromBits(type, number<uint64_t>(digits.substr(1)));
        if (type == Scalar::F32) return Constant::fromDouble(type, number<float>(digits));
        if (type == Scalar::F64) return Constant::fromDouble(type, number<double>(digits));
        if (isSigned(type)) return Constant::fromInteger(type, number<int64_t>(digits));
        return Constant::fromBits(type, number<uint64_t>(digits));
    }

    template <typename Enum, size_t Count>
    std::optional<Enum> acceptOneOf(const std::array<std::string_view, Count>& names) {
        for (size_t index = 0; index < Count; ++index)
            if (accept(names[index])) return static_cast<Enum>(index);
        return std::nullopt;
    }

private:
    int countIn(std::string_view digits) const {
        const int value = number<int>(digits);
        if (value < 0) fail("a negative count");
        return value;
    }

    char take() {
        if (rest_.empty() || rest_[0] == '\n') fail("the string does not end");
        const char letter = rest_[0];
        rest_.remove_prefix(1);
        return letter;
    }

    char escaped() {
        const char letter = take();
        if (letter == 'n') return '\n';
        if (letter == 't') return '\t';
        if (letter < '0' || letter > '3') return letter;
        int code = letter - '0';
        for (int digit = 0; digit < 2; ++digit) code = code * 8 + (take() - '0');
        return static_cast<char>(code);
    }

    std::string_view rest_;
    int line_ = 1;
};

class FunctionParser {
public:
    explicit FunctionParser(Reader& reader) : reader_(reader) {}

    Function parse() {
        function_.body = parseBlock(0);
        return std::move(function_);
    }

private:
    Block parseBlock(int depth) {
        if (depth > maxDepth) reader_.fail("blocks are nested too deeply");
        reader_.expect("{");
        Block block;
        while (reader_.nextLine() && reader_.peek() != "}") {
            if (const auto storage = reader_.acceptOneOf<Storage>(storageNames))
                parseVariable(*storage);
            else
                block.push_back(parseInstruction(depth));
        }
        reader_.expect("}");
        return block;
    }

    void parseVariable(Storage storage) {
        if (static_cast<size_t>(reader_.numbered('$')) != function_.variables.size())
            reader_.fail("variables are numbered in order");
        Variable variable{.name = reader_.string(), .storage = storage};
        variable.type = reader_.scalar(reader_.word());
        if (!reader_.peek().empty()) variable.length = reader_.count();
        while (!reader_.peek().empty()) variable.contents.push_back(reader_.constant());
        function_.variables.push_back(std::move(variable));
    }

    Value addValue(ValueInfo info) {
        function_.values.push_back(info);
        return {static_cast<int>(function_.values.size() - 1)};
    }

    Value parseOperand() {
        if (!reader_.peek().starts_with('%')) {
            const Constant value = reader_.constant();
            return addValue({value.type, value.bits});
        }
        const auto found = names_.find(reader_.word());
        if (found == names_.end()) reader_.fail("the value is not defined");
        return found->second;
    }

    void parseTarget(Instruction& instruction, TargetKind kind) {
        if (kind == TargetKind::Builtin) {
            instruction.target = builtinIndex(reader_.word());
            if (instruction.target < 0) reader_.fail("unknown built-in");
        } else if (kind != TargetKind::None) {
            instruction.target = reader_.numbered(targetSigils[static_cast<size_t>(kind)]);
        }
        if (kind != TargetKind::Label) return;
        if (instruction.target >= maxLabels) reader_.fail("too many labels");
        function_.labelCount = std::max(function_.labelCount, instruction.target + 1);
    }

    Instruction parseInstruction(int depth) {
        Instruction instruction;
        while (reader_.peek().starts_with('%')) {
            const auto [name, type] = reader_.typed();
            instruction.results.push_back(names_[name] = addValue({type}));
        }
        if (!instruction.results.empty()) reader_.expect("=");
        const std::string_view name = reader_.word();
        const OpInfo* info = findOp(name);
        if (!info) reader_.fail(concat("unknown instruction '", name, "'"));
        instruction.op = info->op;
        parseTarget(instruction, info->target);
        while (reader_.peek().find_first_of("%:") != std::string_view::npos)
            instruction.operands.push_back(parseOperand());
        if (reader_.accept("index")) instruction.index = reader_.count();
        if (reader_.accept("stride")) instruction.stride = reader_.count();
        if (reader_.accept("align")) instruction.alignment = reader_.count();
        instruction.clamped = reader_.accept("clamped");
        if (reader_.accept("proven")) instruction.proven = reader_.count();
        if (reader_.accept("by"))
            instruction.join = reader_.acceptOneOf<Join>(joinNames).value_or(Join::None);
        if (reader_.accept("file")) instruction.location.file = reader_.count();
        if (reader_.accept("line")) instruction.location.line = reader_.count();
        instruction.blocks.resize(info->blockCount);
        for (size_t index = 0; index < info->blockCount; ++index)
            if (index == 0 || reader_.accept("else"))
                instruction.blocks[index] = parseBlock(depth + 1);
        return instruction;
    }

    Reader& reader_;
    Function function_;
    std::map<std::string_view, Value> names_;
};

Parameter parseParameter(Reader& reader, ParameterKind kind) {
    reader.numbered('@');
    Parameter parameter{.name = reader.string(), .kind = kind, .element = {}};
    Element& element = parameter.element;
    element.isStruct = reader.accept("struct");
    element.name = reader.string();
    reader.expect("size");
    element.size = reader.count();
    parameter.role = reader.acceptOneOf<Role>(roleNames).value_or(Role::Plain);
    if (reader.accept("rank")) parameter.rank = reader.count();
    while (reader.accept("extent")) parameter.extents.push_back(reader.count());
    if (reader.accept("floatdimensions")) parameter.floatDimensions = reader.count();
    parameter.hasOldBuffer = reader.accept("old");
    while (!reader.peek().empty()) {
        const auto [offset, type] = reader.typed();
        element.fields.push_back({type, reader.number<uint32_t>(offset)});
    }
    return parameter;
}

Message parseMessage(Reader& reader, bool isAssertion) {
    Message message{{}, isAssertion, {reader.count(), reader.count()}};
    while (!reader.peek().empty()) {
        Message::Piece& piece = message.pieces.emplace_back(Message::Piece{reader.string()});
        if (!reader.peek().empty() && !reader.peek().starts_with('"'))
            piece.type = reader.scalar(reader.word());
    }
    return message;
}

} // namespace

Function parseFunction(std::string_view text) {
    Reader reader(text);
    reader.nextLine();
    return FunctionParser(reader).parse();
}

Kernel parseKernel(std::string_view text) {
    Reader reader(text);
    Kernel kernel;
    reader.nextLine();
    reader.expect("kernel");
    kernel.name = reader.string();
    while (reader.nextLine()) {
        if (const auto kind = reader.acceptOneOf<ParameterKind>(parameterKindNames))
            kernel.parameters.push_back(parseParameter(reader, *kind));
        else if (reader.accept("file"))
            kernel.files.push_back(reader.string());
        else if (reader.accept("at"))
            kernel.location = {reader.count(), reader.count()};
        else if (reader.accept("fastmath"))
            kernel.fastMath = true;
        else if (reader.accept("group"))
            kernel.groupSize = reader.count();
        else if (reader.accept("floatdimensions"))
            kernel.floatDimensions = reader.count();
        else if (reader.accept("box"))
            kernel.groupBox = {reader.count(), reader.count(), reader.count()};
        else if (reader.peek() == "message" || reader.peek() == "assertion")
            kernel.messages.push_back(parseMessage(reader, reader.word() == "assertion"));
        else if (reader.accept("identity"))
            while (!reader.peek().empty()) kernel.identity.push_back(reader.constant());
        else if (reader.accept("body"))
            kernel.body = FunctionParser(reader).parse();
        else if (reader.accept("combine"))
            kernel.combine = FunctionParser(reader).parse();
        else
            reader.fail(concat("unexpected '", reader.word(), "'"));
    }
    return kernel;
}

} // namespace brook::ir
