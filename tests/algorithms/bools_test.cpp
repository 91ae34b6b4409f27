// Any byte but 0 is a true bool.
#include "numbers.h"

namespace {

stream boolsOf(const std::vector<uchar>& bytes) {
    brook::Stream<bool> made{bytes.size()};
    made.read(static_cast<const void*>(bytes.data()));
    return made;
}

TEST(Bools, SortKeepsTheOrderOfTrueKeys) {
    // The longer length is sorted by radix.
    for (const int length : {6, 600}) {
        std::vector<uchar> bytes;
        Numbers falses;
        Numbers trues;
        for (int index = 0; index < length; ++index) {
            bytes.push_back(index % 3 == 1 ? 0 : 255 - index % 255);
            (bytes.back() ? trues : falses).push_back(index);
        }
        const brook::Stream<int> positions{length};
        brook::argsort(boolsOf(bytes), positions, brook::Descending);
        trues.insert(trues.end(), falses.begin(), falses.end());
        EXPECT_TRUE(holds(positions, trues));
    }
    const brook::Stream<int> values{4};
    const stream keys = boolsOf({255, 2, 0, 1});
    brook::iota(values);
    brook::sortByKey(keys, values, keys, values);
    EXPECT_TRUE(holds(values, {2, 0, 1, 3}));
}

TEST(Bools, CountAsOne) {
    const stream bools = boolsOf({2, 0, 255, 1});
    const auto resultOf = [&](void (*reduction)(brook::In, brook::Result)) {
        int result = -1;
        reduction(bools, result);
        return result;
    };
    EXPECT_EQ(resultOf(brook::sum), 3);
    EXPECT_EQ(resultOf(brook::max), 1);
    EXPECT_EQ(resultOf(brook::argmax), 0);

    const brook::Stream<int> four{4};
    brook::histogram(bools, four);
    EXPECT_TRUE(holds(four, {1, 3, 0, 0}));
    brook::inclusiveScan(bools, four);
    EXPECT_TRUE(holds(four, {1, 1, 2, 3}));
    brook::gather(Case{Shape(3)}.make(typeNamed("int"), {7, 8, 9}), bools, four);
    EXPECT_TRUE(holds(four, {8, 7, 8, 8}));
}

} // namespace
