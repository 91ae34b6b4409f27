#include "ir/builder.h"
#include "ir/float_bits.h"

#include <gtest/gtest.h>

#include <bit>
#include <climits>
#include <cmath>
#include <random>

namespace brook::ir {
namespace {

class Fold : public testing::Test {
protected:
    Value f32(float value) { return b.floating(Scalar::F32, value); }
    uint64_t bits(Value value) const { return b.constantOf(value).value().bits; }
    int64_t integer(Value value) const { return b.constantOf(value).value().asInteger(); }
    static uint64_t bitsOf(float value) { return std::bit_cast<uint32_t>(value); }

    /// Any float but a NaN.
    float randomFloat() {
        const auto value = std::bit_cast<float>(static_cast<uint32_t>(random()));
        return std::isnan(value) ? randomFloat() : value;
    }

    Builder b;
    std::mt19937 random{2};
};

TEST_F(Fold, IntegersHaveNoUndefinedCase) {
    EXPECT_EQ(integer(b.div(b.i32(-7), b.i32(2))), -3);
    EXPECT_EQ(integer(b.div(b.i32(7), b.i32(0))), 7);
    EXPECT_EQ(integer(b.rem(b.i32(7), b.i32(0))), 0);
    EXPECT_EQ(integer(b.div(b.i32(INT_MIN), b.i32(-1))), INT_MIN);
    EXPECT_EQ(integer(b.div(b.i64(INT64_MIN), b.i64(-1))), INT64_MIN);
    EXPECT_EQ(integer(b.add(b.i32(INT_MAX), b.i32(1))), INT_MIN);
    EXPECT_EQ(integer(b.shl(b.i32(1), 33)), 2);
    EXPECT_EQ(integer(b.shr(b.i32(-8), 1)), -4);
}

TEST_F(Fold, FloatsSaturateToIntegers) {
    EXPECT_EQ(integer(b.convert(f32(-2.9F), Scalar::I32)), -2);
    EXPECT_EQ(integer(b.convert(f32(3e9F), Scalar::I32)), INT_MAX);
    EXPECT_EQ(integer(b.convert(f32(-1), Scalar::U32)), 0);
    EXPECT_EQ(integer(b.convert(f32(300), Scalar::U8)), 255);
    EXPECT_EQ(integer(b.convert(f32(NAN), Scalar::I64)), 0);
}

TEST_F(Fold, MinAndMaxIgnoreNanAndOrderTheZeros) {
    EXPECT_EQ(bits(b.min(f32(NAN), f32(2))), bitsOf(2));
    EXPECT_EQ(bits(b.max(f32(2), f32(NAN))), bitsOf(2));
    EXPECT_EQ(bits(b.min(f32(0), f32(-0.0F))), bitsOf(-0.0F));
    EXPECT_EQ(bits(b.max(f32(-0.0F), f32(0))), bitsOf(0));
}

TEST_F(Fold, FloatArithmeticHasTheHostsBits) {
    for (int round = 0; round < 5000; ++round) {
        const float x = randomFloat();
        const float y = randomFloat();
        ASSERT_EQ(bits(b.add(f32(x), f32(y))), bitsOf(x + y)) << x << " + " << y;
        ASSERT_EQ(bits(b.mul(f32(x), f32(y))), bitsOf(x * y)) << x << " * " << y;
        ASSERT_EQ(bits(b.div(f32(x), f32(y))), bitsOf(x / y)) << x << " / " << y;
    }
}

TEST_F(Fold, ExponentsSplitAndScaleAsInC) {
    for (int round = 0; round < 2000; ++round) {
        const float x = randomFloat();
        const int shift = static_cast<int>(random() % 600) - 300;
        int exponent = 0;
        const float mantissa = std::frexp(x, &exponent);
        const Values parts = splitExponent(b, f32(x));
        ASSERT_EQ(bits(parts[0]), bitsOf(mantissa)) << x;
        ASSERT_EQ(integer(parts[1]), exponent) << x;
        ASSERT_EQ(bits(scaleByPowerOfTwo(b, f32(x), b.i32(shift))), bitsOf(std::ldexp(x, shift)))
            << x << ", " << shift;
    }
}

TEST_F(Fold, HalvesRoundAsTheHostsDo) {
    for (int round = 0; round < 5000; ++round) {
        const float x = std::ldexp(static_cast<float>(static_cast<int>(random()) >> 17),
                                   static_cast<int>(random() % 50) - 44);
        const auto half = static_cast<_Float16>(x);
        const Value stored = encodeField(b, Scalar::Half, f32(x));
        ASSERT_EQ(bits(stored), std::bit_cast<uint16_t>(half)) << x;
        ASSERT_EQ(bits(decodeField(b, Scalar::Half, stored)), bitsOf(static_cast<float>(half)))
            << x;
    }
}

TEST_F(Fold, KeepsWhatChangesAZerosSignOrHidesANan) {
    const Value x = b.emitValue({.op = Op::Argument}, Scalar::F32);
    EXPECT_NE(b.add(x, f32(0)), x);
    EXPECT_EQ(b.add(x, f32(-0.0F)), x);
    EXPECT_FALSE(b.constantOf(b.mul(x, f32(0))));
}

} // namespace
} // namespace brook::ir
