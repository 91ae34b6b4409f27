#include "codegen/common/groups.h"

namespace brook::codegen {

using namespace ir;

namespace {

int boxExtentOf(const Kernel& kernel, int dimension) {
    return dimension < std::ssize(kernel.groupBox) ? kernel.groupBox[dimension] : 1;
}

} // namespace

GroupPlace::GroupPlace(Binder& binder, Value number) : binder_(binder), number_(number) {
    Builder& b = binder.builder();
    const Kernel& kernel = binder.kernel();
    corner = binder.coordinatesAt(BROOK_HEADER(first));
    extents = zip(b, Op::Sub, binder.coordinatesAt(BROOK_HEADER(end)), corner);
    start = b.i64(0);
    if (isBox()) {
        Coordinates box;
        Coordinates boxes;
        for (int dimension = 0; dimension < maxRank; ++dimension) {
            box[dimension] = b.i32(boxExtentOf(kernel, dimension));
            boxes[dimension] =
                b.add(b.div(b.sub(extents[dimension], b.i32(1)), box[dimension]), b.i32(1));
        }
        const Coordinates offset = zip(b, Op::Mul, unflatten(b, number, boxes), box);
        corner = zip(b, Op::Add, corner, offset);
        extents = zip(b, Op::Min, zip(b, Op::Sub, extents, offset), box);
    } else {
        start = b.mul(number, b.i64(kernel.groupSize));
    }
    count =
        b.convert(b.min(b.sub(productOf(b, extents), start), b.i64(kernel.groupSize)), Scalar::I32);
}

GroupPlace::GroupPlace(Binder& binder, Value begin, Value end) : start(begin), binder_(binder) {
    Builder& b = binder.builder();
    corner = binder.coordinatesAt(BROOK_HEADER(first));
    extents = zip(b, Op::Sub, binder.coordinatesAt(BROOK_HEADER(end)), corner);
    count = b.convert(b.min(b.sub(end, begin), b.i64(binder.kernel().groupSize)), Scalar::I32);
}

Coordinates GroupPlace::positionOf(Value member) const {
    Builder& b = binder_.builder();
    if (!isBox())
        return zip(b, Op::Add, corner,
                   unflatten(b, b.add(start, b.convert(member, Scalar::I64)), extents));

    const auto inBox = [&](Value width, Value height) {
        const Value row = b.div(member, width);
        return Values{b.rem(member, width), b.rem(row, height), b.div(row, height)};
    };
    // In a whole box, the divisors are constants.
    const Kernel& kernel = binder_.kernel();
    const Values place = b.choose(
        b.eq(count, b.i32(kernel.groupSize)),
        [&] { return inBox(b.i32(kernel.groupBox[0]), b.i32(kernel.groupBox[1])); },
        [&] { return inBox(extents[0], extents[1]); });
    return zip(b, Op::Add, corner, {place[0], place[1], place[2], b.i32(0)});
}

std::optional<Values> GroupPlace::bind(const Instruction& instruction, const Values& operands,
                                       Value member, const Coordinates& position) const {
    Builder& b = binder_.builder();
    const int dimension = instruction.index;
    switch (instruction.op) {
    case Op::Member: return Values{member};
    case Op::MemberCount: return Values{count};
    case Op::GroupNumber:
        return Values{b.convert(b.add(number_, binder_.argument(BROOK_HEADER(start), Scalar::I64)),
                                Scalar::I32)};
    case Op::InGroup:
        if (isBox()) return Values{b.sub(position[dimension], corner[dimension])};
        return Values{dimension == 0 ? member : b.i32(0)};
    default: return binder_.bindAt(position, instruction, operands);
    }
}

} // namespace brook::codegen
