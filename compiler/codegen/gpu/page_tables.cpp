#include "codegen/gpu/page_tables.h"

#include "passes/copier.h"

namespace brook::gpu {
namespace {

using namespace ir;

/// The byte of its buffer at which the access really starts. It takes no branch, which would keep
/// a thread's loads from being in flight together.
Value placeOf(Builder& b, const Instruction& access, int flagsOffset) {
    constexpr int wordBytes = 4;
    const Value flags = b.emitValue(
        {.op = Op::Argument, .index = flagsOffset + access.target / 32 * wordBytes}, Scalar::I32);
    const Value ifPaged = b.neg(b.bitAnd(b.shr(flags, access.target % 32), b.i32(1)));
    const Value element = b.add(access.operands[0], b.convert(access.operands[1], Scalar::I64));
    const Value byte = b.add(b.mul(element, b.i64(access.stride)), b.i64(access.index));
    const Value page = b.bitAnd(b.convert(b.shr(byte, pageBits), Scalar::I32), ifPaged);
    const Value distance = b.emitValue({.op = Op::Load,
                                        .target = access.target,
                                        .stride = wordBytes,
                                        .alignment = wordBytes,
                                        .operands = {b.i64(0), page}},
                                       Scalar::I32);
    return b.add(byte, b.shl(b.convert(b.bitAnd(distance, ifPaged), Scalar::I64), pageBits));
}

} // namespace

codegen::Entry withPageTables(codegen::Entry entry) {
    Builder b;
    passes::Copier copier(b, entry.function);
    copier.copy(entry.function.body,
                [&](const Instruction& each, const Values& operands) -> std::optional<Values> {
                    if (infoOf(each.op).target != TargetKind::Buffer) return std::nullopt;
                    Instruction access = copier.translated(each, operands);
                    access.operands[0] = placeOf(b, access, entry.argumentBytes);
                    access.operands[1] = b.i32(0);
                    access.stride = 1;
                    access.index = 0;
                    return b.emit(std::move(access), copier.resultTypesOf(each));
                });
    entry.function = b.finish();
    entry.argumentBytes += sizeof(PagedBuffers);
    return entry;
}

} // namespace brook::gpu
