#include "codegen/common/binder.h"

#include "ir/float_bits.h"

namespace brook::codegen {

using namespace ir;

namespace {

constexpr int stridesOffset = offsetof(StreamView, strides);
constexpr int extentsOffset = offsetof(StreamView, extents);
constexpr int extentBytes = sizeof(int32_t);
constexpr int strideBytes = sizeof(int64_t);

} // namespace

ParameterValues elementOf(const ParameterValues& values, int element, int count) {
    ParameterValues one;
    for (const Values& all : values) {
        const auto fields = std::ssize(all) / count;
        one.emplace_back(all.begin() + element * fields, all.begin() + (element + 1) * fields);
    }
    return one;
}

Binder::Binder(Kernel kernel, AccessWidth width, passes::TargetArithmetic arithmetic,
               const KnownCall* known)
    : kernel_(std::move(kernel)), layout_(kernel_), arithmetic_(arithmetic), known_(known),
      io_(builder_, width) {}

Value Binder::argument(int offset, Scalar type) {
    if (const auto value = known_ ? known_->argument(offset, type) : std::nullopt)
        return builder_.constant(*value);
    return builder_.emitValue({.op = Op::Argument, .index = offset}, type);
}

Coordinates Binder::coordinatesAt(int offset) {
    Coordinates coordinates;
    for (int dimension = 0; dimension < maxRank; ++dimension)
        coordinates[dimension] = argument(offset + dimension * extentBytes, Scalar::I32);
    return coordinates;
}

Value Binder::extent(int parameter, int dimension) {
    return argument(layout_.offsetOf(parameter) + extentsOffset + dimension * extentBytes,
                    Scalar::I32);
}

Value Binder::stride(int parameter, int dimension) {
    return argument(layout_.offsetOf(parameter) + stridesOffset + dimension * strideBytes,
                    Scalar::I64);
}

Address Binder::locateSubscripts(int parameter, std::span<const Value> subscripts) {
    Builder& b = builder_;
    Value row = ignoresOffsets_ ? b.i64(0) : argument(layout_.offsetOf(parameter), Scalar::I64);
    if (addressesByInts_) {
        const auto exactly = [&](Op op, Value left, Value right) {
            return b.emitValue(
                {.op = op, .proven = Proven::safeOperands, .operands = {left, right}}, Scalar::I32);
        };
        Value index = b.convert(row, Scalar::I32);
        for (int dimension = static_cast<int>(subscripts.size()) - 1; dimension > 0; --dimension)
            index = exactly(Op::Add, index,
                            exactly(Op::Mul, subscripts[dimension],
                                    b.convert(stride(parameter, dimension), Scalar::I32)));
        return {layout_.bufferOf(parameter), b.i64(0), exactly(Op::Add, index, subscripts[0])};
    }
    for (int dimension = static_cast<int>(subscripts.size()) - 1; dimension > 0; --dimension) {
        const Value subscript = b.convert(subscripts[dimension], Scalar::I64);
        row = b.add(row, b.mul(subscript, stride(parameter, dimension)));
    }
    return {layout_.bufferOf(parameter), row, subscripts[0]};
}

Values Binder::clamped(int parameter, Values subscripts, int first) {
    for (int dimension = first; dimension < std::ssize(subscripts); ++dimension)
        subscripts[dimension] = passes::clampSubscript(builder_, subscripts[dimension],
                                                       extent(parameter, dimension), arithmetic_);
    return subscripts;
}

Values Binder::gather(int parameter, const Values& subscripts) {
    Address address = locateSubscripts(parameter, clamped(parameter, subscripts));
    address.clamped = true;
    return load(parameter, address);
}

Address Binder::locate(int parameter, const Coordinates& position) {
    return locateSubscripts(parameter, position);
}

Address Binder::locateRepeated(int parameter, Coordinates position) {
    position[0] = builder_.select(isUnitStride(parameter), position[0], builder_.i32(0));
    return locate(parameter, position);
}

Value Binder::resized(int input, int dimension, Value coordinate) {
    return scaled(layout_.resizeOffsetOf(input) + dimension * int{sizeof(Ratio)}, coordinate);
}

Value Binder::scaled(int ratio, Value value) {
    Builder& b = builder_;
    const Value wide = b.convert(b.convert(value, Scalar::U32), Scalar::U64);
    const auto times = [&](int member) {
        return b.mul(wide, b.convert(argument(ratio + member, Scalar::U32), Scalar::U64));
    };
    const Value carry = b.shr(times(offsetof(Ratio, fractionLow)), 32);
    const Value fraction = b.shr(b.add(times(offsetof(Ratio, fractionHigh)), carry), 32);
    return b.convert(b.add(times(offsetof(Ratio, whole)), fraction), Scalar::I32);
}

Address Binder::locateResizedRow(int parameter, const Coordinates& position) {
    Coordinates source = position;
    if (kernel_.parameters[parameter].kind == ParameterKind::Input)
        for (int dimension = 1; dimension < maxRank; ++dimension)
            source[dimension] = resized(parameter, dimension, position[dimension]);
    return locate(parameter, source);
}

Address Binder::locateResized(int parameter, const Coordinates& position) {
    Builder& b = builder_;
    if (kernel_.parameters[parameter].kind != ParameterKind::Input)
        return locate(parameter, position);
    Address address =
        locateResizedRow(parameter, {b.i32(0), position[1], position[2], position[3]});
    const Value x = b.convert(resized(parameter, 0, position[0]), Scalar::I64);
    address.row = b.add(address.row, b.mul(x, stride(parameter, 0)));
    return address;
}

Value Binder::isUnitStride(int input) {
    if (kernel_.parameters[input].kind != ParameterKind::Input) return builder_.boolean(true);
    const int offset = layout_.resizeOffsetOf(input) + int{offsetof(Resize, isUnitStride)};
    return builder_.convert(argument(offset, Scalar::I32), Scalar::Bool);
}

Value Binder::allHaveUnitStride() {
    Value all = builder_.boolean(true);
    for (int index = 0; index < std::ssize(kernel_.parameters); ++index)
        all = builder_.bitAnd(all, isUnitStride(index));
    return all;
}

Value Binder::indexOf(int input, int dimension, const Coordinates& position) {
    Builder& b = builder_;
    const int offset = layout_.resizeOffsetOf(input) + int{offsetof(Resize, rankShift)};
    const Value paired = b.add(argument(offset, Scalar::I32), b.i32(dimension));
    Value index = b.i32(0);
    for (int candidate = 0; candidate < maxRank; ++candidate) {
        const Value coordinate = resized(input, candidate, position[candidate]);
        index = b.select(b.eq(paired, b.i32(candidate)), coordinate, index);
    }
    return index;
}

Values Binder::loadRun(int parameter, const Coordinates& position, int count) {
    const auto repeated = [&] {
        const Values one = load(parameter, locateRepeated(parameter, position));
        Values all;
        for (int index = 0; index < count; ++index) all.insert(all.end(), one.begin(), one.end());
        return all;
    };
    return builder_.choose(
        isUnitStride(parameter),
        [&] { return load(parameter, locate(parameter, position), count); }, repeated);
}

Values Binder::load(int parameter, Address address, int count) {
    if (layout_.oldBufferOf(parameter) >= 0) address.buffer = layout_.oldBufferOf(parameter);
    return io_.load(kernel_.parameters[parameter].element, address, count);
}

ParameterValues Binder::loadInputs(const std::function<Values(int)>& load) {
    ParameterValues inputs(kernel_.parameters.size());
    walk(kernel_.body.body, [&](const Instruction& instruction) {
        const int parameter = instruction.target;
        if (instruction.op == Op::Read && kernel_.parameters[parameter].isElementwise() &&
            inputs[parameter].empty())
            inputs[parameter] = load(parameter);
    });
    return inputs;
}

std::optional<Values> Binder::bindAnywhere(const Instruction& instruction, const Values& operands) {
    if (infoOf(instruction.op).target != TargetKind::Parameter) return std::nullopt;
    const Parameter& parameter = kernel_.parameters[instruction.target];
    const int offset = layout_.offsetOf(instruction.target);
    if (instruction.op == Op::Extent) return Values{extent(instruction.target, instruction.index)};
    if (instruction.op == Op::Read) {
        Values values;
        for (const Field& field : parameter.element.fields) {
            const Value bits =
                argument(offset + static_cast<int>(field.offset), memoryTypeOf(field.type));
            values.push_back(decodeField(builder_, field.type, bits));
        }
        return values;
    }
    Address address =
        locateSubscripts(instruction.target, std::span(operands).first(parameter.rank));
    if (instruction.op == Op::AtomicScatter)
        return Values{io_.update(parameter.element, address, instruction.index, instruction.join,
                                 std::span(operands).subspan(parameter.rank))};
    if (instruction.op == Op::Scatter) {
        io_.store(parameter.element, address, {operands.begin() + parameter.rank, operands.end()},
                  instruction.index);
        return Values{};
    }
    // A proof holds only where the kernel makes the access, and so not in idle lanes.
    address.clamped = instruction.proven == 0;
    return io_.load(parameter.element, address, std::max(instruction.stride, 1));
}

ParameterValues Binder::evaluate(const ParameterValues& inputs, const Coordinates& position,
                                 bool mayResize) {
    ParameterValues outputs(kernel_.parameters.size());
    passes::inlineFunction(builder_, kernel_.body, binding(inputs, outputs, position, mayResize));
    return outputs;
}

passes::Replace Binder::binding(const ParameterValues& inputs, ParameterValues& outputs,
                                const Coordinates& position, bool mayResize) {
    return [&, mayResize](const Instruction& instruction,
                          const Values& operands) -> std::optional<Values> {
        const int parameter = instruction.target;
        if (instruction.op == Op::Write) return outputs[parameter] = operands;
        if (instruction.op == Op::IndexOf && !mayResize) return Values{position[instruction.index]};
        if (instruction.op == Op::Read && !inputs[parameter].empty()) return inputs[parameter];
        return bindAt(position, instruction, operands);
    };
}

std::optional<Values> Binder::bindAt(const Coordinates& position, const Instruction& instruction,
                                     const Values& operands) {
    const int parameter = instruction.target;
    switch (instruction.op) {
    case Op::Position: return Values{position[instruction.index]};
    case Op::IndexOf: return Values{indexOf(parameter, instruction.index, position)};
    case Op::Write:
        io_.store(kernel_.parameters[parameter].element, locate(parameter, position), operands);
        return Values{};
    case Op::Read:
        if (kernel_.parameters[parameter].isElementwise())
            return load(parameter, locateResized(parameter, position));
        [[fallthrough]];
    default: return bindAnywhere(instruction, operands);
    }
}

void Binder::storeOutputs(const ParameterValues& outputs, const Coordinates& position) {
    for (int parameter = 0; parameter < static_cast<int>(outputs.size()); ++parameter)
        if (!outputs[parameter].empty() && kernel_.parameters[parameter].isElementwise())
            io_.store(kernel_.parameters[parameter].element, locate(parameter, position),
                      outputs[parameter]);
}

Values Binder::partialOf(const ParameterValues& outputs) const {
    Values partial;
    for (size_t index = 0; index < outputs.size(); ++index)
        if (kernel_.parameters[index].kind == ParameterKind::Result)
            std::ranges::copy(outputs[index], std::back_inserter(partial));
    return partial;
}

ParameterValues Binder::resultsIn(const Values& partial) const {
    ParameterValues results;
    auto next = partial.begin();
    for (const Parameter& each : kernel_.parameters) {
        const auto count = each.kind == ParameterKind::Result ? std::ssize(each.element.fields) : 0;
        results.emplace_back(next, next + count);
        next += count;
    }
    return results;
}

Values Binder::combine(const Values& left, const Values& right) {
    const std::array operands{resultsIn(left), resultsIn(right)};
    ParameterValues results(kernel_.parameters.size());
    const auto bind = [&](const Instruction& each, const Values& given) -> std::optional<Values> {
        if (each.op == Op::Write) return results[each.target] = given;
        if (each.op == Op::Read && kernel_.parameters[each.target].kind == ParameterKind::Result)
            return operands[each.index][each.target];
        return bindAnywhere(each, given);
    };
    passes::inlineFunction(builder_, kernel_.combine, bind);
    return partialOf(results);
}

Entry Binder::finish(std::string_view variantName) {
    Entry entry{entryName(kernel_.name, variantName), builder_.finish(), layout_.size(), 0,
                std::vector<bool>(layout_.bufferCount())};
    entry.isSpecialized = known_ != nullptr;
    // An input may alias an output. A gather never does, since the runtime copies it first.
    for (int parameter = 0; parameter < static_cast<int>(kernel_.parameters.size()); ++parameter) {
        const Parameter& array = kernel_.parameters[parameter];
        if (array.kind != ParameterKind::Gather) continue;
        entry.isBufferReadOnly[layout_.bufferOf(parameter)] = true;
        entry.gatherViews[layout_.bufferOf(parameter)] = {
            static_cast<size_t>(layout_.offsetOf(parameter)), static_cast<size_t>(array.rank)};
    }
    return entry;
}

} // namespace brook::codegen
