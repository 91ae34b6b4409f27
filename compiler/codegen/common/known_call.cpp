#include "codegen/common/known_call.h"

#include "ir/float_bits.h"
#include "passes/inline.h"
#include "passes/pipeline.h"

#include <algorithm>

namespace brook::codegen {

using namespace ir;

KnownCall::KnownCall(const Work& work)
    : work_(work), bytes_(work.arguments.begin(), work.arguments.end()),
      masks_(bytes_.size(), ~std::byte{}) {
    forget(0, ArgumentLayout::headerBytes);
}

Work KnownCall::work() const {
    Work work = work_;
    work.arguments = bytes_;
    return work;
}

std::optional<Constant> KnownCall::argument(int offset, Scalar type) const {
    if (std::ranges::count(std::span(masks_).subspan(offset, sizeOf(type)), std::byte{}) > 0)
        return std::nullopt;
    uint64_t bits = 0;
    std::memcpy(&bits, &bytes_[offset], sizeOf(type));
    return Constant::fromBits(type, bits);
}

void KnownCall::forget(int offset, size_t bytes) {
    std::fill_n(masks_.begin() + offset, bytes, std::byte{});
}

void KnownCall::trust(int offset, size_t bytes) {
    std::fill_n(masks_.begin() + offset, bytes, ~std::byte{});
}

void KnownCall::learn(const Launch& launch) {
    launch.writeTo(bytes_);
    trust(0, ArgumentLayout::headerBytes);
}

bool KnownCall::matches(const Work& other) const {
    std::byte difference{};
    for (size_t index = ArgumentLayout::headerBytes; index < bytes_.size(); ++index)
        difference |= (bytes_[index] ^ other.arguments[index]) & masks_[index];
    return difference == std::byte{};
}

std::string KnownCall::knownBytes() const {
    std::string known;
    for (size_t index = 0; index < bytes_.size(); ++index)
        known += static_cast<char>(bytes_[index] & masks_[index]);
    return known;
}

Kernel specialize(const Kernel& kernel, const KnownCall& call) {
    const ArgumentLayout layout(kernel);
    Builder b;
    const auto fold = [&](const Instruction& each, const Values&) -> std::optional<Values> {
        if (each.op != Op::Extent && each.op != Op::Read) return std::nullopt;
        const Parameter& parameter = kernel.parameters[each.target];
        const int offset = layout.offsetOf(each.target);
        if (each.op == Op::Extent)
            return Values{b.i32(call.work().viewAt(offset).extents[each.index])};
        if (parameter.kind != ParameterKind::Constant) return std::nullopt;
        Values values = b.emit(each, parameter.element.valueTypes());
        for (size_t index = 0; index < values.size(); ++index) {
            const Field field = parameter.element.fields[index];
            if (const auto known = call.argument(offset + static_cast<int>(field.offset),
                                                 memoryTypeOf(field.type)))
                values[index] = decodeField(b, field.type, b.constant(*known));
        }
        return values;
    };
    passes::inlineFunction(b, kernel.body, fold);
    Kernel specialized = kernel;
    specialized.body = b.finish();
    return passes::optimize(std::move(specialized));
}

} // namespace brook::codegen
