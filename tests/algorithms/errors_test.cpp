#include "numbers.h"

namespace {

using brook::Stream;

TEST(Errors, NameTheFunctionTheArgumentAndTheCause) {
    const Stream<float> four{4};
    const Stream<float> grid{2, 3};
    const Stream<int> whole{4};
    const stream halves = Case{Shape(2, 2)}.make(typeNamed("half"));
    const Stream<float2> pairs{4};
    const Stream<uchar> bytes{300};
    float result = 0;
    const std::pair<std::function<void()>, const char*> cases[] = {
        {[&] { brook::copy(four, whole); },
         "copy: 'to' needs a stream of float, as 'from' is, not of int"},
        {[&] { brook::convert(grid, whole); }, "convert: 'to' must have the shape <2, 3>, not <4>"},
        {[&] { brook::fill(pairs, 1.0); }, "fill: 'value' must be of float2"},
        {[&] { brook::fill(stream(), 1); }, "fill: the stream has not been given a shape"},
        {[&] { brook::uniform(bytes, 1, 0, 257); },
         "uniform: 'low' must be below 'high', and what lies between must fit uchar"},
        {[&] { brook::normal(whole, 1); }, "normal: 'to' needs a stream of floats, not of int"},
        {[&] { brook::sum(pairs, result); },
         "sum: 'values' needs a stream of scalars, not of float2"},
        {[&] { brook::sum(four, Stream<float>{3}); },
         "sum: the extents of 'result' of shape <3> must divide those of 'values' of shape <4>; "
         "give the result that rank, with 1 in each dimension to be reduced"},
        {[&] { brook::min(Stream<float>{0}, result); },
         "min: 'values' of shape <0> has no element"},
        {[&] { brook::inclusiveScan(grid, grid, brook::Plus, 2); },
         "inclusiveScan: a stream of shape <2, 3> has no dimension 2"},
        {[&] { brook::argsort(bytes, bytes); },
         "argsort: 'indices' needs a type that can hold 299, not uchar"},
        {[&] { brook::sortByKey(four, four, four, four); },
         "sortByKey: 'sortedKeys' and 'sortedValues' overlap"},
        {[&] { brook::compact(grid, whole); },
         "compact: 'flags' must have the shape <2, 3>, not <4>"},
        {[&] { brook::histogram(four, whole); },
         "histogram: 'values' needs a stream of integers, not of float"},
        {[&] { brook::gather(four, four, four); },
         "gather: 'indices' needs a stream of integers, not of float"},
        {[&] { brook::reshape(grid, four); },
         "reshape: the shape <4> does not have the 6 elements of <2, 3>"},
        {[&] { brook::permute(grid, Shape(1, 1)); },
         "permute: <1, 1> is no order of the dimensions of <2, 3>"},
        {[&] { brook::transpose(grid, grid); },
         "transpose: 'to' must have the shape <3, 2>, not <2, 3>"},
        {[&] { brook::matrixProduct(grid, grid, grid); },
         "matrixProduct: 'right' must have the shape <3, 3>, not <2, 3>"},
        {[&] { brook::matrixProduct(halves, halves, whole); },
         "matrixProduct: 'to' needs a stream of float or of half, not of int"},
        {[&] { brook::fft(four, four); },
         "fft: 'to' needs a stream of float2 or double2, not of float"},
    };
    for (const auto& [call, message] : cases) {
        EXPECT_EQ(failureOf(call), message);
        // The next case must find its streams sound.
        for (const stream& each : std::initializer_list<stream>{four, grid, whole, pairs, bytes})
            each.error();
    }
}

TEST(Errors, ChangeNoDataAndFlowOn) {
    const stream values = Case{Shape(3)}.make(typeNamed("int"), {3, 1, 2});
    brook::sort(values, values, brook::Ascending, 1);
    const Stream<int> sums{3};
    brook::inclusiveScan(values, sums);
    EXPECT_EQ(brook::compact(sums, sums).error(), BR_ERROR_INVALID_PARAMATER);
    EXPECT_EQ(values.error(), BR_ERROR_INVALID_PARAMATER);
    EXPECT_TRUE(holds(values, {3, 1, 2}));
}

} // namespace
