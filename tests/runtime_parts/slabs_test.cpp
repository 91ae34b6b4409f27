// The arithmetic on ranges that slabs rest on, against a plain list of elements, and the reuse of
// blocks.
#include "device/back_ends.h"
#include "slabs/directory.h"
#include "slabs/partial_results.h"
#include "slabs/slab_device.h"

#include <gmock/gmock.h>

#include <bit>
#include <random>

namespace {

using namespace brook::runtime::slabs;

Range anyRangeIn(std::mt19937& random, int64_t length) {
    const auto [first, end] = std::minmax<int64_t>({static_cast<int64_t>(random() % (length + 1)),
                                                    static_cast<int64_t>(random() % (length + 1))});
    return {first, end};
}

TEST(SlabStore, AFreedBlockIsKeptIfEachDeviceHasRoomForItsPart) {
    constexpr int siteCount = 4;
    brook::runtime::Device& cpu = brook::runtime::chooseDevice("cpu", "");
    Store& store = SlabDevice::make(brook::runtime::Devices(siteCount, &cpu), nullptr, 1).store();
    // The pages are never written, and so take no memory.
    for (const auto& [parts, isKept] : {std::pair{16, true}, std::pair{6, false}}) {
        const auto part = static_cast<int64_t>(cpu.memoryBytes()) / parts;
        Block& block = store.take(siteCount * part);
        for (int site = 0; site < siteCount; ++site)
            store.hold(block, site, {site * part, (site + 1) * part});
        const BlockId id = block.id;
        store.giveBack(block);
        EXPECT_EQ(store.take(siteCount * part).id == id, isKept);
    }
}

TEST(SlabRanges, RegionsHaveJustThePositionsBetweenTwoNumbers) {
    std::mt19937 random(1);
    for (int turn = 0; turn < 500; ++turn) {
        brook::runtime::Extents extents;
        for (int32_t& extent : extents) extent = static_cast<int32_t>(1 + random() % 4);
        const auto all = brook::runtime::Box::dense(4, extents);
        const Range wanted = anyRangeIn(random, all.count());
        int64_t next = wanted.first;
        for (const Region& region : regionsBetween(extents, wanted.first, wanted.end)) {
            const Range numbers = Range::around(partOf(all, region), 1);
            ASSERT_EQ(numbers.first, next);
            ASSERT_EQ(numbers.size(), region.count());
            next = numbers.end;
        }
        ASSERT_EQ(next, wanted.end);
    }
}

TEST(SlabRanges, RunsAreAlignedAndAsFewAsCanBe) {
    const auto lengthsIn = [](Range values, int64_t length) {
        std::vector<int64_t> lengths;
        for (const auto& run : runsIn(values, length)) lengths.push_back(run.length);
        return lengths;
    };
    EXPECT_THAT(lengthsIn({0, 13}, 100), testing::ElementsAre(8, 4, 1));
    EXPECT_THAT(lengthsIn({13, 70}, 100), testing::ElementsAre(1, 2, 16, 32, 4, 2));
    EXPECT_THAT(lengthsIn({70, 100}, 100), testing::ElementsAre(2, 8, 16, 4));
    EXPECT_THAT(lengthsIn({64, 100}, 100), testing::ElementsAre(36));
}

TEST(SlabRanges, ASetLacksWhatWasNeverAdded) {
    std::mt19937 random(2);
    constexpr int length = 60;
    for (int turn = 0; turn < 200; ++turn) {
        RangeSet set;
        std::vector<int> counts(length);
        for (int added = 0; added < turn % 8; ++added) {
            const Range range = anyRangeIn(random, length).within(anyRangeIn(random, length));
            set.add(range);
            for (int64_t byte = range.first; byte < range.end; ++byte) counts[byte] = 1;
        }
        ASSERT_EQ(set.size(), std::ranges::count(counts, 1));
        for (const Range& gap : set.gapsIn({0, length}))
            for (int64_t byte = gap.first; byte < gap.end; ++byte) ++counts[byte];
        ASSERT_THAT(counts, testing::Each(1));
    }
}

TEST(SlabRanges, ADirectoryKnowsTheHoldersOfEachByte) {
    std::mt19937 random(3);
    constexpr int length = 40;
    Directory directory;
    std::vector<Holders> expected(length);
    for (int turn = 0; turn < 2000; ++turn) {
        const Range range = anyRangeIn(random, length);
        const int site = static_cast<int>(random() % 4);
        const std::span bytes = std::span(expected).subspan(range.first, range.size());
        if (turn % 3 == 0) {
            directory.assign(range, {{site}});
            std::ranges::fill(bytes, Holders{{site}});
        } else if (turn % 10 == 1) {
            directory.removeHolder(site);
            for (Holders& each : expected) std::erase(each.sites, site);
        } else {
            directory.addHolder(range, site);
            for (Holders& each : bytes)
                if (!each.has(site)) each.sites.push_back(site);
        }
        std::vector<Holders> found;
        for (const auto& entry : directory.entriesIn({0, length})) {
            ASSERT_TRUE(found.empty() || found.back() != entry.holders);
            found.insert(found.end(), entry.range.size(), entry.holders);
        }
        ASSERT_TRUE(found == expected) << "turn " << turn;
    }
}

} // namespace
