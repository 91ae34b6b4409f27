#include "frontend/check/hidden_outputs.h"

#include "frontend/scan/types.h"
#include "ir/float_bits.h"
#include "ir/message.h"
#include "passes/inline.h"

namespace brook::frontend {
namespace {

using namespace ir;

int addOutput(Kernel& kernel, const std::string& name, Scalar type, Role role) {
    kernel.parameters.push_back({.name = name,
                                 .kind = ParameterKind::Output,
                                 .element = Type(type, 1).asElement(),
                                 .role = role});
    return static_cast<int>(kernel.parameters.size()) - 1;
}

void replacePushes(Kernel& kernel, int packed) {
    kernel.parameters[packed].kind = ParameterKind::Scatter;
    kernel.parameters[packed].rank = 1;
    const int output = addOutput(kernel, "cursor", Scalar::I32, Role::Cursor);
    Builder b;
    const int cursor =
        b.variableWith("cursor", b.emitValue({.op = Op::Read, .target = output}, Scalar::I32));
    passes::inlineFunction(
        b, kernel.body,
        [&](const Instruction& instruction, Values operands) -> std::optional<Values> {
            if (infoOf(instruction.op).target != TargetKind::Parameter ||
                instruction.target != packed)
                return std::nullopt;
            if (instruction.op == Op::Push) {
                const Value next = b.get(cursor);
                operands.insert(operands.begin(), next);
                b.emit({.op = Op::Scatter, .target = packed, .operands = std::move(operands)});
                b.set(cursor, b.add(next, b.i32(1)));
            }
            Values zeros;
            for (const Value result : instruction.results)
                zeros.push_back(b.constant(kernel.body.typeOf(result), 0));
            return zeros;
        });
    b.emit({.op = Op::Write, .target = output, .operands = {b.get(cursor)}});
    kernel.body = b.finish();
}

/// A position that reaches an `ending` instruction goes no further, and writes its outputs' old
/// values.
void replaceEndings(Kernel& kernel, Op ending) {
    Builder b;
    std::map<int, std::vector<int>> outputs;
    for (int index = 0; index < std::ssize(kernel.parameters); ++index) {
        const Parameter& parameter = kernel.parameters[index];
        if (parameter.kind != ParameterKind::Output) continue;
        // After a failed assertion the output counts for nothing, so it need not be loaded.
        const std::vector<Scalar> types = parameter.element.valueTypes();
        for (const Value old : b.emit({.op = Op::Read, .target = index}, types))
            outputs[index].push_back(
                b.variableWith(parameter.name, ending == Op::Stop ? b.like(old, 0) : old));
    }
    const int kept = b.variableWith("kept", b.constant(Scalar::U8, 0));
    if (ending == Op::Discard) outputs[addOutput(kernel, "kept", Scalar::U8, Role::Kept)] = {kept};

    b.scope([&](int end) {
        passes::inlineFunction(
            b, kernel.body,
            [&](const Instruction& instruction, const Values& operands) -> std::optional<Values> {
                if (instruction.op == ending)
                    b.leave(end);
                else if (instruction.op == Op::Write)
                    for (size_t field = 0; field < operands.size(); ++field)
                        b.set(outputs[instruction.target][field], operands[field]);
                else
                    return std::nullopt;
                return Values{};
            });
        b.set(kept, b.constant(Scalar::U8, 1));
    });
    for (const auto& [parameter, variables] : outputs) {
        Values fields;
        for (const int variable : variables) fields.push_back(b.get(variable));
        b.emit({.op = Op::Write, .target = parameter, .operands = fields});
    }
    kernel.body = b.finish();
}

class LogWriter {
public:
    LogWriter(Builder& b, int parameter, size_t messageCount)
        : b_(b), parameter_(parameter), messageCount_(messageCount) {}

    void noteFailure(int message) {
        update(log::firstFailure + message, Join::Max, b_.bitNot(positionNumber()));
    }

    void append(int message, const Values& values) {
        Values words{b_.constant(Scalar::U64, message), positionNumber()};
        for (const Value value : values)
            words.push_back(
                b_.convert(isFloat(b_.typeOf(value)) ? floatBits(b_, value) : value, Scalar::U64));
        const Value before =
            update(log::lengthWord, Join::Add, b_.constant(Scalar::U64, std::ssize(words)));
        const Value start = b_.convert(b_.min(before, b_.like(before, INT32_MAX / 2)), Scalar::I32);
        int next = log::firstRecord(messageCount_);
        for (const Value word : words)
            b_.emit({.op = Op::Scatter,
                     .target = parameter_,
                     .operands = {b_.add(start, b_.i32(next++)), word}});
    }

private:
    Value update(int word, Join join, Value value) {
        return b_.emitValue({.op = Op::AtomicScatter,
                             .target = parameter_,
                             .join = join,
                             .operands = {b_.i32(word), value}},
                            Scalar::U64);
    }

    Value positionNumber() {
        const auto coordinate = [&](int dimension) {
            return b_.convert(b_.emitValue({.op = Op::Position, .index = dimension}, Scalar::I32),
                              Scalar::U64);
        };
        Value number = coordinate(0);
        for (int dimension = 1; dimension < maxRank; ++dimension) {
            const Value stride =
                b_.emitValue({.op = Op::ReadBack,
                              .target = parameter_,
                              .operands = {b_.i32(log::firstStride + dimension - 1)}},
                             Scalar::U64);
            number = b_.add(number, b_.mul(coordinate(dimension), stride));
        }
        return number;
    }

    Builder& b_;
    int parameter_;
    size_t messageCount_;
};

void replaceReports(Kernel& kernel, std::span<const Message> messages) {
    std::map<int, int> indices;
    walk(kernel.body.body, [&](const Instruction& each) {
        if (each.op == Op::Report && indices.try_emplace(each.index, kernel.messages.size()).second)
            kernel.messages.push_back(messages[each.index]);
    });
    const int parameter = addOutput(kernel, "log", Scalar::U64, Role::Log);
    kernel.parameters[parameter].kind = ParameterKind::Scatter;
    kernel.parameters[parameter].rank = 1;

    Builder b;
    LogWriter writer(b, parameter, kernel.messages.size());
    passes::inlineFunction(
        b, kernel.body,
        [&](const Instruction& each, const Values& operands) -> std::optional<Values> {
            if (each.op != Op::Report) return std::nullopt;
            if (messages[each.index].isAssertion)
                writer.noteFailure(indices.at(each.index));
            else
                writer.append(indices.at(each.index), operands);
            return Values{};
        });
    kernel.body = b.finish();
}

} // namespace

void addHiddenOutputs(Kernel& kernel, std::span<const Message> messages) {
    if (contains(kernel.body.body, Op::Report)) replaceReports(kernel, messages);
    if (contains(kernel.body.body, Op::Stop)) replaceEndings(kernel, Op::Stop);
    for (int index = 0; index < std::ssize(kernel.parameters); ++index)
        if (kernel.parameters[index].role == Role::Packed) replacePushes(kernel, index);
    if (contains(kernel.body.body, Op::Discard)) replaceEndings(kernel, Op::Discard);
}

} // namespace brook::frontend
