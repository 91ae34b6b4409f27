#include "simd/lane_memory.h"

#include <llvm/Analysis/VectorUtils.h>

namespace brook::simd {
namespace {

using ir::Op;
using llvm::Value;

/// Beyond this many scalars from one lane to the next, shuffles cost more than a gather.
constexpr int widestShuffle = 8;

int bytesOf(const Access& access) {
    return static_cast<int>(access.scalar->getScalarSizeInBits() / 8);
}
llvm::Align alignmentOf(const Access& access) { return llvm::Align(bytesOf(access)); }
bool isUniform(const Access& access) {
    return !LaneBuilder::isVector(access.row) && !LaneBuilder::isVector(access.x.value);
}

/// Of the element, or of each lane's.
Value* elementAddress(LaneBuilder& b, const Access& access, Value* x) {
    llvm::Type* element = llvm::ArrayType::get(b.getInt8Ty(), access.stride);
    return b.CreateGEP(element, b.CreateGEP(element, access.base, access.row), x);
}

Value* fieldAddress(LaneBuilder& b, const Access& access, Value* x, int field) {
    Access moved = access;
    moved.base =
        b.CreateConstGEP1_64(b.getInt8Ty(), access.base, access.offset + field * bytesOf(access));
    return elementAddress(b, moved, x);
}

LlvmValues loadScalars(LaneBuilder& b, const Access& access, Value* first) {
    LlvmValues values;
    for (int field = 0; field < access.count; ++field)
        values.push_back(
            b.CreateLoad(access.scalar, b.CreateConstGEP1_64(access.scalar, first, field)));
    return values;
}

void storeScalars(LaneBuilder& b, const Access& access, Value* first,
                  llvm::ArrayRef<Value*> values) {
    for (int field = 0; field < access.count; ++field)
        b.CreateStore(values[field], b.CreateConstGEP1_64(access.scalar, first, field));
}

/// The scalars from one lane's element to the next, if all lie in one short stretch, or else zero.
int spacingOf(const Access& access) {
    if (LaneBuilder::isVector(access.row) || !access.x.progression) return 0;
    const int step = access.x.progression->step;
    const int spacing = step * access.stride / bytesOf(access);
    return (step == 1 || (step == 2 && access.isPadded)) && spacing <= widestShuffle ? spacing : 0;
}

bool hasMaskedMoves(const LaneBuilder& b, const Access& access) {
    return b.isa().hasMaskRegisters() || (b.isa().hasAvx2() && bytesOf(access) >= 4);
}

LlvmValues loadOneByOne(LaneBuilder& b, const Access& access, Value* mask) {
    return b.laneByLane(
        mask, {fieldAddress(b, access, access.x.value, 0)},
        [&](const LlvmValues& address) { return loadScalars(b, access, address[0]); });
}

void storeOneByOne(LaneBuilder& b, const Access& access, LlvmValues values, Value* mask) {
    values.push_back(fieldAddress(b, access, access.x.value, 0));
    b.laneByLane(mask, values, [&](const LlvmValues& scalars) {
        storeScalars(b, access, scalars.back(), scalars);
        return LlvmValues{};
    });
}

LlvmValues gather(LaneBuilder& b, const Access& access, Value* mask, bool isRare) {
    const bool isNative = b.isa().hasAvx2() && bytesOf(access) >= 4;
    if (!isNative && (isRare || !access.isInBounds)) return loadOneByOne(b, access, mask);
    llvm::Type* type = b.vectorOf(access.scalar);
    LlvmValues values;
    for (int field = 0; field < access.count; ++field)
        values.push_back(b.CreateMaskedGather(
            type, fieldAddress(b, access, access.x.value, field), alignmentOf(access),
            isNative ? b.toBits(mask) : nullptr, llvm::Constant::getNullValue(type)));
    return values;
}

void scatter(LaneBuilder& b, const Access& access, const LlvmValues& values, Value* mask) {
    if (!b.isa().hasMaskRegisters() || bytesOf(access) < 4) {
        storeOneByOne(b, access, values, mask);
        return;
    }
    for (int field = 0; field < access.count; ++field)
        b.CreateMaskedScatter(values[field],
                              b.broadcast(fieldAddress(b, access, access.x.value, field)),
                              alignmentOf(access), mask);
}

} // namespace

std::optional<Progression> progressionOf(LaneBuilder& b, Op op, ir::Scalar type,
                                         const Operand& left, const Operand& right) {
    if (!isInteger(type) || sizeOf(type) != 4) return std::nullopt;
    if (op == Op::Convert) return left.progression;
    const bool isSwapped = !left.progression && op != Op::Sub;
    const std::optional<Progression>& given = isSwapped ? right.progression : left.progression;
    Value* other = isSwapped ? left.value : right.value;
    if (!given || LaneBuilder::isVector(other)) return std::nullopt;
    Progression result = *given;
    const auto* factor = llvm::dyn_cast<llvm::ConstantInt>(other);
    if (op == Op::Add || op == Op::Sub) {
        result.first =
            op == Op::Add ? b.CreateAdd(result.first, other) : b.CreateSub(result.first, other);
    } else if (op == Op::Mul && factor && result.step == 1 && factor->getZExtValue() == 2) {
        result.first = b.CreateMul(result.first, other);
        result.step = 2;
    } else if (op == Op::Min || op == Op::Max) {
        // One check of the two ends stands for a clamp in every lane.
        const auto wide = [&](Value* value) {
            return b.CreateIntCast(value, b.getInt64Ty(), isSigned(type));
        };
        Value* last =
            b.CreateAdd(wide(result.first), b.getInt64(int64_t{result.step} * (b.lanes() - 1)));
        Value* limit = op == Op::Min ? other : b.constant(ir::Constant::highest(type));
        result.guard = b.CreateAnd(b.CreateICmpSLE(last, wide(limit)), result.guard);
        if (op == Op::Max)
            result.guard =
                b.CreateAnd(b.CreateICmpSGE(wide(result.first), wide(other)), result.guard);
    } else {
        return std::nullopt;
    }
    return result;
}

LlvmValues load(LaneBuilder& b, const Access& access, Value* mask) {
    if (isUniform(access))
        return loadScalars(b, access, fieldAddress(b, access, access.x.value, 0));
    const int spacing = spacingOf(access);
    if (spacing == 0) return gather(b, access, mask, false);
    const Progression& x = *access.x.progression;
    const bool ignoresMask = access.isInBounds || access.isPadded;
    const bool isMasked = !ignoresMask && spacing == 1 && hasMaskedMoves(b, access);
    const auto whole = [&] {
        llvm::Type* type = llvm::FixedVectorType::get(access.scalar, spacing * b.lanes());
        Value* address = elementAddress(b, access, x.first);
        if (isMasked)
            return LlvmValues{b.CreateMaskedLoad(type, address, alignmentOf(access), b.toBits(mask),
                                                 llvm::Constant::getNullValue(type))};
        Value* stretch = b.CreateAlignedLoad(type, address, alignmentOf(access));
        LlvmValues values;
        for (int field = 0; field < access.count; ++field)
            values.push_back(b.CreateShuffleVector(
                stretch, llvm::createStrideMask(access.offset / bytesOf(access) + field, spacing,
                                                b.lanes())));
        return values;
    };
    if (ignoresMask || isMasked)
        return b.usually(x.guard, whole, [&] { return gather(b, access, mask, true); });
    return b.usually(b.CreateAnd(b.all(mask), x.guard), whole,
                     [&] { return loadOneByOne(b, access, mask); });
}

void store(LaneBuilder& b, const Access& access, LlvmValues values, Value* mask) {
    if (isUniform(access) && std::ranges::none_of(values, LaneBuilder::isVector)) {
        storeScalars(b, access, fieldAddress(b, access, access.x.value, 0), values);
        return;
    }
    for (Value*& value : values) value = b.broadcast(value);
    if (spacingOf(access) != access.count) {
        scatter(b, access, values, mask);
        return;
    }
    const Progression& x = *access.x.progression;
    const bool isMasked = access.count == 1 && b.isa().hasMaskRegisters();
    const auto whole = [&] {
        Value* address = elementAddress(b, access, x.first);
        Value* stretch =
            access.count == 1
                ? values[0]
                : b.CreateShuffleVector(llvm::concatenateVectors(b, values),
                                        llvm::createInterleaveMask(b.lanes(), access.count));
        if (access.isPadded)
            stretch =
                b.blend(mask, stretch,
                        b.CreateAlignedLoad(stretch->getType(), address, alignmentOf(access)));
        if (isMasked && !access.isPadded)
            b.CreateMaskedStore(stretch, address, alignmentOf(access), mask);
        else
            b.CreateAlignedStore(stretch, address, alignmentOf(access));
        return LlvmValues{};
    };
    b.usually(isMasked || access.isPadded ? x.guard : b.CreateAnd(b.all(mask), x.guard), whole,
              [&] {
                  storeOneByOne(b, access, values, mask);
                  return LlvmValues{};
              });
}

} // namespace brook::simd
