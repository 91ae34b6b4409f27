#include "streams.h"

#include "kernels.h"

#include <thread>

namespace {

using brook::Shape;
using brook::Stream;

TEST(Streams, StartAsZerosInMemoryThatWasUsed) {
    streamOf(Shape(3), {1, 2, 3});
    EXPECT_EQ(contentsOf(Stream<float>(Shape(3))), (Floats{0, 0, 0}));
}

TEST(Streams, CopiesShareTheirElements) {
    Stream<float> later;
    {
        const Stream<float> first(Shape(2));
        later = first;
        increment(first, first);
    }
    EXPECT_EQ(later.shape(), Shape(2));
    EXPECT_EQ(contentsOf(later), (Floats{1, 1}));
}

TEST(Streams, ADomainIsAViewThatKeepsItsParentAlive) {
    brook::stream corner;
    {
        const auto whole = streamOf(Shape(3, 3), {0, 1, 2, 3, 4, 5, 6, 7, 8});
        corner = whole.domain(Shape(1, 0), Shape(3, 3)).domain(Shape(0, 1), Shape(2, 3));
        increment(corner, corner);
        EXPECT_EQ(contentsOf(whole), (Floats{0, 1, 2, 3, 5, 6, 6, 8, 9}));
    }
    EXPECT_EQ(contentsOf(corner), (Floats{5, 6, 8, 9}));
}

TEST(Streams, ReadingIntoADomainLeavesZerosAroundIt) {
    const Stream<float> whole(Shape(2, 2, 3));
    whole.domain(Shape(0, 1, 1), Shape(2, 2, 3)).read(Floats{1, 2, 3, 4}.data());
    EXPECT_EQ(contentsOf(whole), (Floats{0, 0, 0, 0, 1, 2, 0, 0, 0, 0, 3, 4}));
}

TEST(Streams, AnOverlappingInputIsSeenAsItWas) {
    const auto row = streamOf(Shape(4), {10, 20, 30, 40});
    increment(row.domain(Shape(0), Shape(3)), row.domain(Shape(1), Shape(4)));
    EXPECT_EQ(contentsOf(row), (Floats{10, 11, 21, 31}));
}

TEST(Streams, AReductionCanWriteToAColumnOfItsInput) {
    const auto matrix = streamOf(Shape(2, 2), {1, 2, 3, 4});
    sum(matrix, matrix.domain(Shape(0, 1), Shape(2, 2)));
    EXPECT_EQ(contentsOf(matrix), (Floats{1, 3, 3, 7}));
}

TEST(Streams, ThreadsCallKernelsAtOnce) {
    const int count = large(5000);
    constexpr int calls = 50;
    const auto shared = streamOf(Shape(count), Floats(count, 1));
    Floats totals(8);
    {
        std::vector<std::jthread> threads;
        for (float& total : totals)
            threads.emplace_back([&] {
                const Stream<float> own(shared.shape());
                increment(shared, own);
                for (int call = 1; call < calls; ++call) increment(own, own);
                sum(own, total);
            });
    }
    EXPECT_THAT(totals, testing::Each(count * (calls + 1)));
}

} // namespace
