#include "numbers.h"

#include <algorithm>
#include <numeric>

namespace {

using brook::Stream;

/// For each element of the result, its number in the source.
std::vector<size_t> sourcesOf(const Shape& shape, const std::vector<int>& order) {
    std::vector<size_t> sources{0};
    for (const int dimension : order) {
        size_t stride = 1;
        for (int later = dimension + 1; later < shape.rank(); ++later) stride *= shape[later];
        for (const size_t start : std::exchange(sources, {}))
            for (int64_t at = 0; at < shape[dimension]; ++at)
                sources.push_back(start + at * stride);
    }
    return sources;
}

TEST(Permute, EveryOrder) {
    const std::vector<Case> cases{{Shape(7)},
                                  {Shape(0, 3)},
                                  {Shape(1, 5)},
                                  {Shape(63, 65)},
                                  {Shape(129, 64), -1, true},
                                  {Shape(3, 37, 5)},
                                  {Shape(2, 3, 5, 7)}};
    forEach(cases, [](const Type& type, const Case& each) {
        const Numbers values = type.random(each.size(), 1000);
        const stream from = each.make(type, values);
        std::vector<int> order(each.shape.rank());
        std::iota(order.begin(), order.end(), 0);
        do {
            Numbers expected;
            for (const size_t source : sourcesOf(each.shape, order))
                expected.push_back(values[source]);
            const stream to =
                brook::permute(from, Shape::fromSlowest(each.shape.rank(), order.data()));
            EXPECT_EQ(to.shape()[0], each.shape[order[0]]);
            EXPECT_TRUE(holds(to, expected)) << testing::PrintToString(order);
        } while (std::ranges::next_permutation(order).found);
    });
}

TEST(Transpose, OntoItself) {
    const Type& type = typeNamed("int");
    stream wide = Case{Shape(2, 3)}.make(type, {1, 2, 3, 4, 5, 6});
    const stream square = wide.domain(Shape(0, 1), Shape(2, 3));
    brook::transpose(square, square);
    EXPECT_TRUE(holds(wide, {1, 2, 5, 4, 3, 6}));
    brook::transpose(wide, wide);
    EXPECT_EQ(wide.shape(), Shape(3, 2));
    EXPECT_TRUE(holds(wide, {1, 4, 2, 3, 5, 6}));
}

TEST(Transpose, OfTriples) {
    const Stream<uchar3> from{2, 2};
    from.read(std::vector<uchar3>{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}, {10, 11, 12}});
    std::vector<uchar3> got(4);
    Stream<uchar3>(brook::transpose(from)).write(got);
    EXPECT_TRUE(got == (std::vector<uchar3>{{1, 2, 3}, {7, 8, 9}, {4, 5, 6}, {10, 11, 12}}));
}

TEST(Reshape, CopiesInRowMajorOrder) {
    const stream from = Case{Shape(2, 3)}.make(typeNamed("int"), {1, 2, 3, 4, 5, 6});
    const stream copy = brook::reshape(from, Shape(3, 1, 2));
    brook::reshape(from, from);
    brook::reshape(from.domain(Shape(0, 0), Shape(2, 1)), from.domain(Shape(0, 1), Shape(1, 3)));
    EXPECT_TRUE(holds(from, {1, 1, 4, 4, 5, 6}));
    EXPECT_TRUE(holds(copy, {1, 2, 3, 4, 5, 6}));
}

TEST(MatrixProduct, Batches) {
    const std::vector<Case> cases{{Shape(1, 1)},
                                  {Shape(3, 0)},
                                  {Shape(0, 3)},
                                  {Shape(65, 63)},
                                  {Shape(3, 17, 5), -1, true},
                                  {Shape(2, 2, 128, 33)}};
    forEach(cases, [](const Type& type, const Case& left) {
        const int64_t depth = left.length();
        const Case result = left.withLength(67);
        const Case right = Case{result.shape, -2, left.isDomain}.withLength(depth);
        const int64_t rows = Case{left.shape, -2}.length();
        const Numbers a = type.random(left.size(), 1);
        const Numbers b = type.random(right.size(), 1);
        Numbers expected(result.size());
        for (size_t index = 0; index < result.size(); ++index) {
            for (int64_t k = 0; k < depth; ++k)
                expected[index] += a[index / 67 * depth + k] *
                                   b[(index / 67 / rows * depth + k) * 67 + index % 67];
            expected[index] = type.cast(expected[index]);
        }
        const stream to = result.make(type);
        brook::matrixProduct(left.make(type, a), right.make(type, b), to);
        EXPECT_TRUE(contentsOf(to) == expected);
    });
}

TEST(MatrixProduct, OfNarrowFloatsWithAFloatResult) {
    constexpr size_t batch = 2;
    constexpr size_t rows = 33;
    for (const char* name : {"half", "bfloat16"}) {
        for (const auto& [depth, columns] : {std::pair(64, 40), {67, 1}, {0, 3}}) {
            const Type& type = typeNamed(name);
            const Case left{Shape(batch, rows, depth), -1, columns == 1};
            const Case right{Shape(batch, depth, columns)};
            // The sums are exact in floats, in any order, and too long for the narrow types.
            const Numbers a = type.random(left.size(), 100);
            const Numbers b = type.random(right.size(), 100);
            Numbers expected(batch * rows * columns);
            for (size_t index = 0; index < expected.size(); ++index)
                for (int k = 0; k < depth; ++k)
                    expected[index] +=
                        a[index / columns * depth + k] *
                        b[(index / columns / rows * depth + k) * columns + index % columns];
            const stream to = left.withLength(columns).make(typeNamed("float"));
            brook::matrixProduct(left.make(type, a), right.make(type, b), to);
            EXPECT_TRUE(contentsOf(to) == expected) << name << " at depth " << depth;
        }
    }
}

TEST(MatrixProduct, WithAVectorThatIsTheResult) {
    const Type& type = typeNamed("float");
    const stream vector = Case{Shape(2)}.make(type, {5, 6});
    brook::matrixProduct(Case{Shape(2, 2)}.make(type, {1, 2, 3, 4}), vector, vector);
    EXPECT_TRUE(holds(vector, {17, 39}));
}

} // namespace
