#include "kernels.h"
#include "streams.h"

namespace {

using brook::Shape;
using brook::Stream;
using testing::ContainsRegex;
using testing::HasSubstr;

template <typename Action> std::string outputOf(const Action& action) {
    testing::internal::CaptureStdout();
    action();
    return testing::internal::GetCapturedStdout();
}

TEST(Printf, MessagesComeInTheOrderOfPositions) {
    const Stream<int> numbers{3};
    numbers.read(std::vector{7, 0, 1});
    EXPECT_EQ(outputOf([&] { show(numbers, float2(0.5F, -2)); }),
              "odd 007 of 0.50, -2.00 \"100%\"\n70000000000;0;"
              "odd 001 of 0.50, -2.00 \"100%\"\n10000000000;");
}

TEST(Printf, TooMuchIsCutWithAWarning) {
    const Stream<int> zeros{1000};
    std::string printed;
    EXPECT_THAT(errorsOf([&] { printed = outputOf([&] { chatter(zeros); }); }),
                HasSubstr("kernel 'chatter' printed more than one call can hold"));
    EXPECT_EQ(printed, std::string((1 << 20) / 3, '0'));
    EXPECT_EQ(zeros.error(), BR_NO_ERROR);
}

TEST(Assert, NamesTheLineAndTheFirstPosition) {
    const Stream<float> roots{2, 3};
    root(streamOf(Shape(2, 3), {1, 4, 9, 16, -1, -2}), roots);
    EXPECT_THAT(
        roots.errorLog(),
        ContainsRegex("kernels.br:18: assert.a >= 0 && \"no root\". failed at x = 1, y = 1"));
    EXPECT_EQ(roots.error(), BR_ERROR_KERNEL);

    root(streamOf(Shape(2, 3), {1, 4, 9, 16, 0, 1}), roots);
    EXPECT_EQ(contentsOf(roots), (Floats{1, 2, 3, 4, 0, 1}));
}

TEST(Generics, AnotherFileCallsTheNamedInstances) {
    const Stream<double> reals{1};
    std::vector values{2.5};
    reals.read(values);
    negated(reals, reals);
    reals.write(values);
    EXPECT_EQ(values[0], -2.5);

    const Stream<float> floats{1};
    EXPECT_THAT(errorsOf([&] { negated(floats, floats); }),
                HasSubstr("it has no instance for <float>; add 'template kernel void "
                          "negated<float>(...);' to its file"));
}

} // namespace
