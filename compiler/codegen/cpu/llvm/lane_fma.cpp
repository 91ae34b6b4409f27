#include "codegen/cpu/llvm/lane_fma.h"

#include <cfloat>
#include <cmath>

namespace brook::cpu {
namespace {

using llvm::Value;

/// Vectors of doubles, whose sum is exactly the number meant.
struct TwoDoubles {
    Value* high;
    Value* low;
};

Value* doubles(LaneBuilder& b, double value) {
    return llvm::ConstantFP::get(b.vectorOf(b.getDoubleTy()), value);
}

TwoDoubles sumWithError(LaneBuilder& b, Value* x, Value* y) {
    Value* sum = b.CreateFAdd(x, y);
    Value* partOfY = b.CreateFSub(sum, x);
    Value* errorOfX = b.CreateFSub(x, b.CreateFSub(sum, partOfY));
    return {sum, b.CreateFAdd(errorOfX, b.CreateFSub(y, partOfY))};
}

/// Each half has at most 26 digits.
TwoDoubles splitInHalves(LaneBuilder& b, Value* x) {
    Value* scaled = b.CreateFMul(x, doubles(b, 0x1p27 + 1));
    Value* high = b.CreateFSub(scaled, b.CreateFSub(scaled, x));
    return {high, b.CreateFSub(x, high)};
}

TwoDoubles productWithError(LaneBuilder& b, Value* x, Value* y) {
    Value* product = b.CreateFMul(x, y);
    const TwoDoubles left = splitInHalves(b, x);
    const TwoDoubles right = splitInHalves(b, y);
    Value* error = b.CreateFNeg(product);
    for (Value* first : {left.high, left.low})
        for (Value* second : {right.high, right.low})
            error = b.CreateFAdd(error, b.CreateFMul(first, second));
    return {product, error};
}

/// An inexact sum gets the neighbour whose last bit is set. Rounding that again, to fewer digits,
/// gives what rounding the exact sum would.
Value* sumRoundedToOdd(LaneBuilder& b, Value* x, Value* y) {
    const auto [sum, error] = sumWithError(b, x, y);
    llvm::Type* words = b.vectorOf(b.getInt64Ty());
    Value* bits = b.CreateBitCast(sum, words);
    Value* isInexact = b.CreateZExt(b.CreateFCmpONE(error, doubles(b, 0)), words);
    Value* overshoots = b.CreateLShr(b.CreateXor(bits, b.CreateBitCast(error, words)), 63);
    Value* truncated = b.CreateSub(bits, b.CreateAnd(overshoots, isInexact));
    return b.CreateBitCast(b.CreateOr(truncated, isInexact), sum->getType());
}

/// A double holds the product exactly. Rounding the sum twice goes wrong only if the double lies
/// just between two floats.
Value* fmaOfFloats(LaneBuilder& b, const LlvmValues& operands) {
    llvm::Type* floats = operands[0]->getType();
    const auto wide = [&](Value* x) { return b.CreateFPExt(x, b.vectorOf(b.getDoubleTy())); };
    Value* product = b.CreateFMul(wide(operands[0]), wide(operands[1]));
    Value* addend = wide(operands[2]);
    Value* sum = b.CreateFAdd(product, addend);
    Value* result = b.CreateFPTrunc(sum, floats);

    llvm::Type* words = b.vectorOf(b.getInt32Ty());
    Value* lowBits = b.CreateTrunc(b.CreateBitCast(sum, b.vectorOf(b.getInt64Ty())), words);
    Value* dropped = b.CreateShl(lowBits, 32 - (DBL_MANT_DIG - FLT_MANT_DIG));
    Value* isTie = b.CreateICmpEQ(dropped, llvm::ConstantInt::get(words, 1U << 31));
    Value* dropsMore = b.CreateFCmpOLE(b.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, result),
                                       llvm::ConstantFP::get(floats, FLT_MIN));
    return b.usually(
        b.CreateNot(b.any(b.CreateOr(isTie, dropsMore))), [&] { return LlvmValues{result}; },
        [&] {
            return LlvmValues{b.CreateFPTrunc(sumRoundedToOdd(b, product, addend), floats)};
        })[0];
}

} // namespace

Value* emulateFma(LaneBuilder& b, const LlvmValues& operands,
                  const std::function<Value*(Value* mask)>& byLibrary) {
    if (operands[0]->getType()->getScalarType()->isFloatTy()) return fmaOfFloats(b, operands);
    const TwoDoubles product = productWithError(b, operands[0], operands[1]);
    const TwoDoubles sum = sumWithError(b, operands[2], product.high);
    Value* rest = sumRoundedToOdd(b, sum.low, product.low);
    const auto isZero = [&](Value* x) { return b.CreateFCmpOEQ(x, doubles(b, 0)); };
    const auto isBelow = [&](Value* x, double limit) {
        return b.CreateFCmpOLT(b.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, x), doubles(b, limit));
    };
    // Adding a zero could change the sign of another.
    Value* result = b.CreateSelect(isZero(rest), sum.high, b.CreateFAdd(sum.high, rest));

    Value* hasZeroFactor = b.CreateOr(isZero(operands[0]), isZero(operands[1]));
    Value* underflows = b.CreateAnd(isBelow(product.high, 0x1p-900), b.CreateNot(hasZeroFactor));
    Value* isHard = b.CreateOr(underflows, b.CreateNot(isBelow(result, HUGE_VAL)));
    return b.usually(
        b.CreateNot(b.any(isHard)), [&] { return LlvmValues{result}; },
        [&] { return LlvmValues{b.CreateSelect(isHard, byLibrary(isHard), result)}; })[0];
}

} // namespace brook::cpu
