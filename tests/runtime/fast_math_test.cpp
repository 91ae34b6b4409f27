#include "fast_kernels.h"
#include "streams.h"

#include <cmath>

namespace {

TEST(FastMath, PowKeepsItsSignsAndSpecialCases) {
    Floats bases;
    Floats exponents;
    for (const float base : {-3.0F, -1.0F, -0.5F, 0.0F, 1.0F, 2.5F}) {
        for (const float exponent : {-3.0F, -2.0F, 0.0F, 0.5F, 1.0F, 2.0F, 3.0F, 21.0F}) {
            bases.push_back(base);
            exponents.push_back(exponent);
        }
    }
    const brook::Shape shape(bases.size());
    const brook::Stream<float> powers(shape);
    fastPower(streamOf(shape, bases), streamOf(shape, exponents), powers);
    const Floats got = contentsOf(powers);
    for (size_t index = 0; index < got.size(); ++index) {
        const float exact = std::pow(bases[index], exponents[index]);
        const float error = std::isfinite(exact) ? 1e-4F * std::abs(exact) : 0;
        EXPECT_THAT(got[index], testing::NanSensitiveFloatNear(exact, error))
            << bases[index] << " to the " << exponents[index];
    }
}

} // namespace
