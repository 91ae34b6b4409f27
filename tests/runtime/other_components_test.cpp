#include "fresh_process.h"
#include "kernels.h"
#include "streams.h"

namespace {

using brook::Shape;
using brook::Stream;
using testing::HasSubstr;

template <typename T, typename Lane>
Stream<T> lanesOf(const Shape& shape, const std::vector<Lane>& lanes) {
    const Stream<T> stream(shape);
    stream.read(lanes.data());
    return stream;
}

TEST(OtherComponents, ExtraOnesAreDroppedWithOneWarning) {
    expectWith(
        "BRT_CHECK", "0",
        [] {
            const auto triples = lanesOf<float3>(Shape(3), Floats{1, 2, 3, 4, 5, 6, 7, 8, 9});
            const Stream<float> result{3};
            increment(triples, result);
            EXPECT_EQ(contentsOf(result), (Floats{2, 5, 8}));
            increment(triples.domain(1, 2), result);
            EXPECT_EQ(contentsOf(result), (Floats{5, 5, 5}));
        },
        testing::Eq("brook: warning: kernel 'increment': 'a' is declared float, so its stream of "
                    "float3 loses y and z; declare it with the stream's type to say which "
                    "components are meant\n"));
}

TEST(OtherComponents, SmallScalarsAndReductionsTakeThemToo) {
    const Stream<float> result{2};
    byteDifference(lanesOf<uchar3>(Shape(2), std::vector<uchar>{1, 5, 99, 10, 30, 99}), result);
    EXPECT_EQ(contentsOf(result), (Floats{4, 20}));
    float total = 0;
    sum(lanesOf<float2>(Shape(2), Floats{1, 100, 2, 200}), total);
    EXPECT_EQ(total, 3);
}

TEST(OtherComponents, MissingOnesMayGoUnread) {
    const auto pairs = lanesOf<float2>(Shape(2, 2), Floats{1, 2, 3, 4, 10, 20, 30, 40});
    const Stream<float> result{2, 2};
    EXPECT_EQ(errorsOf([&] { sumOfTwo(pairs, result); }), "");
    EXPECT_EQ(contentsOf(result), (Floats{3, 7, 33, 77}));
    thirdComponent(lanesOf<float3>(Shape(1), Floats{1, 2, 3}), result);
    EXPECT_EQ(contentsOf(result), Floats(4, 3));
}

TEST(OtherComponents, ReadingAMissingOneIsAnError) {
    const Stream<float> result{2};
    EXPECT_EQ(errorsOf([&] { thirdComponent(Stream<float2>{2}, result); }),
              "brook: error: kernel 'thirdComponent': it reads component z of 'a', which a stream "
              "of float2 "
              "lacks; pass a stream of float4\n");
    EXPECT_EQ(result.error(), BR_ERROR_INVALID_PARAMATER);
    EXPECT_THAT(errorsOf([&] { sumOfTwo(Stream<float>{2}, result); }),
                HasSubstr("component y of 'table'"));
}

TEST(OtherComponents, OutputsAndOtherScalarsAreStillRefused) {
    EXPECT_THAT(errorsOf([] { increment(Stream<float>{2}, Stream<float2>{2}); }),
                HasSubstr("'result' needs a stream of float, not of float2"));
    EXPECT_THAT(errorsOf([] { increment(Stream<int2>{2}, Stream<float>{2}); }),
                HasSubstr("'a' needs a stream of float, not of int2"));
}

} // namespace
