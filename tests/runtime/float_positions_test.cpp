#include "kernels.h"
#include "streams.h"

namespace {

using brook::Stream;
using testing::HasSubstr;

TEST(FloatPositions, ACallIsRefusedWhereAFloatCannotNameEveryElement) {
    constexpr int longest = 1 << 24;
    const Stream<uchar> tooLong{longest + 1};
    const Stream<float> one{1};
    float total = 0;
    EXPECT_THAT(errorsOf([&] { columnOf(tooLong); }),
                HasSubstr("indexof cannot name every position"));
    EXPECT_EQ(tooLong.error(), BR_ERROR_INVALID_PARAMATER);
    EXPECT_THAT(errorsOf([&] { sumOfColumns(tooLong, total); }),
                HasSubstr("indexof cannot name every element of 'a'"));
    EXPECT_THAT(errorsOf([&] { byteAt(tooLong, 0, one); }),
                HasSubstr("a float subscript cannot name every element of 'table'"));
    EXPECT_EQ(one.error(), BR_ERROR_INVALID_PARAMATER);
    EXPECT_EQ(brook::lastError(), BR_ERROR_INVALID_PARAMATER);

    // Only the lanes that the kernel uses count.
    rowOf.domainOffset(uint4(longest - 1, 0, 0, 0));
    rowOf(tooLong, tooLong);
    byteAt(tooLong.domain(0, longest), longest - 1, one);
    EXPECT_THAT(contentsOf(one), testing::ElementsAre(1));
}

} // namespace
