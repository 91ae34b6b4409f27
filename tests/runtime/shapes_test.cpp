#include "kernels.h"
#include "streams.h"

#include <brook/algorithms.h>

namespace {

using brook::Shape;
using brook::Stream;
using testing::HasSubstr;

TEST(Shapes, AnInputThatDoesNotFitIsRefusedWithAWayOut) {
    const std::tuple<Shape, Shape, const char*, const char*> cases[] = {
        {Shape(8), Shape(9), "only by a whole factor", "give it the shape <9>, pass a domain"},
        {Shape(10), Shape(4), "only by a whole factor", "read it as a gather array"},
        {Shape(4, 6), Shape(8, 4), "only by a whole factor", "give it the shape <8, 4>"},
        {Shape(8), Shape(1, 9), "only by a whole factor", "give it the shape <1, 9>"},
        {Shape(2, 3), Shape(6), "must have 1 in its extra dimensions", "reshape of it to <6>"},
        {Shape(2, 3), Shape(2), "must have 1 in its extra dimensions", "pass a domain"},
        {Shape(6), Shape(2, 3), "must match the slowest extents", "reshape of it to <2, 3>"},
        {Shape(4), Shape(2, 4), "must match the slowest extents", "give it the shape <1, 4>"},
        {Shape(2), Shape(4, 3), "must match the slowest extents", "give it the shape <4, 3>"}};
    for (const auto& [from, to, rule, wayOut] : cases) {
        const Stream<float> result(to);
        EXPECT_THAT(
            errorsOf([&] { increment(Stream<float>(from), result); }),
            AllOf(HasSubstr("'increment': 'a' of shape"), HasSubstr(rule), HasSubstr(wayOut)));
        EXPECT_EQ(result.error(), BR_ERROR_INVALID_PARAMATER);
        EXPECT_THAT(contentsOf(result), testing::Each(0));
    }
}

TEST(Shapes, TheInputsOfAReductionMustFitItsLargest) {
    const auto four = streamOf(Shape(1, 4), {1, 2, 3, 4});
    float total = -1;
    EXPECT_THAT(errorsOf([&] { sumOfProducts(Stream<float>{3}, four, total); }),
                HasSubstr("'a' of shape <3> does not fit the call's shape <1, 4>"));
    EXPECT_EQ(brook::lastError(), BR_ERROR_INVALID_PARAMATER);
    EXPECT_EQ(total, -1);
    sumOfProducts(four, streamOf(Shape(4), {1, 10, 100, 1000}), total);
    EXPECT_EQ(total, 4321);
}

TEST(Shapes, LeadingOnesDoNotCountInAResult) {
    const Floats values{1, 2, 4, 3};
    for (const auto& [from, to] :
         {std::pair(Shape(1, 4), Shape(2)), std::pair(Shape(4), Shape(1, 2)),
          std::pair(Shape(1, 2, 2), Shape(2, 1))}) {
        const Stream<float> result(to);
        sum(streamOf(from, values), result);
        EXPECT_EQ(contentsOf(result), (Floats{3, 7}));
        brook::argmax(streamOf(from, values), result);
        EXPECT_EQ(contentsOf(result), (Floats{1, 0}));
    }
}

TEST(Shapes, AScatterThatWouldSkipElementsIsRefused) {
    const Stream<float> target{2, 2};
    EXPECT_THAT(errorsOf([&] { placeSum(Stream<int>{8, 1}, Stream<float>{1, 4}, target); }),
                HasSubstr("running over <8, 1> would skip elements of 'a' of shape <1, 4>; give"));
    EXPECT_EQ(target.error(), BR_ERROR_INVALID_PARAMATER);
    EXPECT_THAT(errorsOf([&] { placeSum(Stream<int>{8}, Stream<float>{3}, target); }),
                HasSubstr("'a' of shape <3> does not fit the call's shape <8>"));
}

} // namespace
