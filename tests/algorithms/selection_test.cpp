// Compaction, gathers and scatters.
#include "numbers.h"

#include <algorithm>

namespace {

const Type& ints() { return typeNamed("int"); }

TEST(Compaction, KeepsFlaggedValuesInOrder) {
    forEach(casesAround({2048, 4096}), [](const Type& type, const Case& each) {
        const Numbers values = type.random(each.size(), 100);
        const Numbers flags = type.random(each.size(), 1);
        Numbers kept;
        for (size_t index = 0; index < each.size(); ++index)
            if (flags[index] != 0) kept.push_back(values[index]);
        EXPECT_TRUE(holds(brook::compact(each.make(type, values), each.make(type, flags)), kept));

        const stream slices = brook::compact(
            each.make(type, values),
            Case{Shape(each.length())}.make(ints(), Numbers(each.length(), 1)), each.dimension);
        EXPECT_TRUE(holds(slices, values));
    });
}

TEST(Compaction, SlicesAndWideElements) {
    const stream flags = Case{Shape(3)}.make(ints(), {1, 0, 256});
    const stream columns =
        brook::compact(Case{Shape(2, 3)}.make(ints(), {1, 2, 3, 4, 5, 6}), flags, 1);
    EXPECT_EQ(columns.shape(), Shape(2, 2));
    EXPECT_TRUE(holds(columns, {1, 3, 4, 6}));

    const brook::Stream<int3> triples{3};
    triples.read(std::vector<int3>{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}});
    std::vector<int3> got(2);
    brook::Stream<int3>(brook::compact(triples, flags)).write(got);
    EXPECT_TRUE(got == (std::vector<int3>{{1, 2, 3}, {7, 8, 9}}));
    EXPECT_EQ(brook::compact(triples, brook::Stream<int>{3}).shape(), Shape(0));
}

TEST(Moves, GatherClampsAndScatterKeepsTheLast) {
    forEach(casesAround({256}), [](const Type& type, const Case& each) {
        if (each.length() == 0) return;
        const Case walked = each.withLength(each.length() + 2);
        const Numbers indices = ints().random(walked.size(), static_cast<int>(each.length()));
        const Numbers table = type.random(each.size(), 100);
        const Numbers values = type.random(walked.size(), 100);
        Numbers gathered(walked.size());
        Numbers scattered = table;
        const auto tableLines = each.lines();
        const auto lines = walked.lines();
        for (size_t line = 0; line < lines.size(); ++line) {
            for (const size_t index : lines[line]) {
                const Number clamped = std::clamp<Number>(indices[index], 0, each.length() - 1);
                const size_t at = tableLines[line][static_cast<size_t>(clamped)];
                gathered[index] = table[at];
                if (clamped == indices[index]) scattered[at] = values[index];
            }
        }
        const stream indexed = each.make(type, table);
        const stream to = walked.make(type);
        brook::gather(indexed, walked.make(ints(), indices), to, each.dimension);
        EXPECT_TRUE(holds(to, gathered));
        brook::scatter(walked.make(type, values), walked.make(ints(), indices), indexed,
                       each.dimension);
        EXPECT_TRUE(holds(indexed, scattered));
    });
}

TEST(Moves, IndicesOfElementsAndOfSlices) {
    const stream table = Case{Shape(2, 3)}.make(ints(), {10, 11, 12, 13, 14, 15});
    const stream far = Case{Shape(3)}.make(typeNamed("long"), {4, 0x1p32L, -0x1p32L + 1});
    const brook::Stream<int> three{3};
    brook::gather(table, far, three);
    EXPECT_TRUE(holds(three, {14, 15, 10}));
    brook::scatter(Case{Shape(3)}.make(ints(), {1, 2, 3}), far, table);
    EXPECT_TRUE(holds(table, {10, 11, 12, 13, 1, 15}));

    const stream turn = Case{Shape(3)}.make(ints(), {1, 2, 0});
    brook::gather(table, turn, table, 1);
    EXPECT_TRUE(holds(table, {11, 12, 10, 1, 15, 13}));
    brook::scatter(table, turn, table, 1);
    EXPECT_TRUE(holds(table, {10, 11, 12, 13, 1, 15}));
}

} // namespace
