#include "codegen/cpu/llvm/lane_exponentials.h"

#include <cmath>
#include <llvm/IR/IntrinsicsX86.h>
#include <numbers>

namespace brook::cpu {
namespace {

using llvm::Value;
using std::numbers::ln2;

// Minimax fits, highest power first: (e^r - 1 - r) / r² for |r| up to ln(2) / 2, and
// (ln(1 + f) - f) / f² for 1 + f from the root of a half to the root of two.
constexpr std::array expTail{0.00138144672, 0.00836878084, 0.0416683927, 0.166665196, 0.49999994};
constexpr std::array logTail{0.087348409, -0.143075213, 0.149179742, -0.165705085,
                             0.199620724, -0.250017554, 0.333339512, -0.499999911};
constexpr int fractionBits = 23;
constexpr int exponentBias = 127;

/// So few bits that a product with an exponent is exact.
double leadingPartOf(double value) { return std::round(value * 0x1p14) * 0x1p-14; }

class Exponentials {
public:
    Exponentials(LaneBuilder& builder, Value* x)
        : b_(builder), x_(x), floats_(x->getType()),
          ints_(floats_->getWithNewType(b_.getInt32Ty())) {}

    Value* power(bool isOfTwo) {
        const double perDoubling = isOfTwo ? 1 : ln2;
        // A NaN fails both comparisons, and so is not clamped.
        Value* low = real(-151 * perDoubling);
        Value* high = real(129 * perDoubling);
        Value* x = b_.CreateSelect(b_.CreateFCmpOGT(low, x_), low, x_);
        x = b_.CreateSelect(b_.CreateFCmpOLT(high, x), high, x);
        // This sum leaves the nearest whole number in the low bits.
        Value* rounder = real(0x1.8p23);
        Value* shifted = b_.CreateFAdd(times(x, 1 / perDoubling), rounder);
        Value* doublings = b_.CreateFSub(shifted, rounder);
        Value* rest = isOfTwo ? times(b_.CreateFSub(x, doublings), ln2)
                              : plusMultiple(plusMultiple(x, doublings, -leadingPartOf(ln2)),
                                             doublings, leadingPartOf(ln2) - ln2);
        Value* result = b_.CreateFAdd(series(rest, expTail), real(1));
        if (LaneBuilder::isVector(x) && b_.isa().hasMaskRegisters())
            return scaledInOneStep(result, doublings);
        // The scale is split into two factors, so that the result can be subnormal or infinite.
        Value* count = b_.CreateSub(bitsOf(shifted), bitsOf(rounder));
        Value* half = b_.CreateAShr(count, 1);
        return b_.CreateFMul(b_.CreateFMul(result, twoTo(half)), twoTo(b_.CreateSub(count, half)));
    }

    Value* logarithm(double lnOfBase) {
        Value* isTiny = b_.CreateFCmpOLT(x_, real(0x1p-126));
        Value* normal = bitsOf(b_.CreateSelect(isTiny, times(x_, 0x1p23), x_));
        Value* scale =
            b_.CreateAShr(b_.CreateSub(normal, bitsOf(real(std::sqrt(0.5)))), fractionBits);
        Value* nearOne =
            b_.CreateBitCast(b_.CreateSub(normal, b_.CreateShl(scale, fractionBits)), floats_);
        Value* doublings = b_.CreateSIToFP(scale, floats_);
        doublings =
            b_.CreateSelect(isTiny, b_.CreateFSub(doublings, real(fractionBits)), doublings);

        const double perDoubling = ln2 / lnOfBase;
        Value* result = times(series(b_.CreateFSub(nearOne, real(1)), logTail), 1 / lnOfBase);
        result = plusMultiple(result, doublings, perDoubling - leadingPartOf(perDoubling));
        result = plusMultiple(result, doublings, leadingPartOf(perDoubling));
        result = b_.CreateSelect(b_.CreateFCmpOEQ(x_, real(HUGE_VAL)), x_, result);
        result = b_.CreateSelect(b_.CreateFCmpOGT(x_, real(0)), result, real(NAN));
        return b_.CreateSelect(b_.CreateFCmpOEQ(x_, real(0)), real(-HUGE_VAL), result);
    }

private:
    Value* real(double value) const { return llvm::ConstantFP::get(floats_, value); }
    Value* bitsOf(Value* value) { return b_.CreateBitCast(value, ints_); }
    Value* times(Value* value, double factor) { return b_.CreateFMul(value, real(factor)); }
    Value* plusMultiple(Value* sum, Value* value, double factor) {
        return factor == 0 ? sum : b_.CreateFAdd(sum, times(value, factor));
    }
    Value* twoTo(Value* count) {
        Value* exponent = b_.CreateAdd(count, llvm::ConstantInt::get(ints_, exponentBias));
        return b_.CreateBitCast(b_.CreateShl(exponent, fractionBits), floats_);
    }

    Value* scaledInOneStep(Value* value, Value* doublings) {
        constexpr int currentRounding = 4;
        return b_.registerByRegister({value, doublings}, [&](const LlvmValues& each) {
            return b_.CreateIntrinsic(
                llvm::Intrinsic::x86_avx512_mask_scalef_ps_512, {},
                {each[0], each[1], each[0], b_.getInt16(UINT16_MAX), b_.getInt32(currentRounding)});
        });
    }

    /// x + x² * tail(x), by pairs of terms, which keeps the chain of results short.
    Value* series(Value* x, llvm::ArrayRef<double> tail) {
        Value* square = b_.CreateFMul(x, x);
        Value* sum = tail.size() % 2 == 1 ? real(tail[0]) : nullptr;
        for (size_t next = tail.size() % 2; next < tail.size(); next += 2) {
            Value* pair = plusMultiple(real(tail[next + 1]), x, tail[next]);
            sum = sum ? b_.CreateFAdd(b_.CreateFMul(sum, square), pair) : pair;
        }
        return b_.CreateFAdd(x, b_.CreateFMul(sum, square));
    }

    LaneBuilder& b_;
    Value* x_;
    llvm::Type* floats_;
    llvm::Type* ints_;
};

} // namespace

Value* inlineExponential(LaneBuilder& b, std::string_view name, Value* x) {
    if (!x->getType()->getScalarType()->isFloatTy()) return nullptr;
    Exponentials of(b, x);
    if (name == "exp" || name == "exp2") return of.power(name == "exp2");
    if (name == "log") return of.logarithm(1);
    if (name == "log2") return of.logarithm(ln2);
    return name == "log10" ? of.logarithm(std::numbers::ln10) : nullptr;
}

} // namespace brook::cpu
