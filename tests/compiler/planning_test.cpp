#include "codegen/gpu/grid_plan.h"
#include "codegen/gpu/schedules.h"
#include "ir/text.h"

#include <gtest/gtest.h>

#include <random>

namespace brook::codegen {
namespace {

/// From 1 to 2^bits - 1, with every size as likely as any other.
int32_t anySize(std::mt19937& random, int bits) {
    return static_cast<int32_t>(
        std::max<uint32_t>(static_cast<uint32_t>(random()) >> (32 - bits) >> random() % bits, 1));
}

TEST(Ratio, ResizesExactly) {
    std::mt19937 random(3);
    for (int round = 0; round < 200000; ++round) {
        const int32_t in = anySize(random, 31);
        const int32_t out = anySize(random, 31);
        const uint64_t position = round % 2 ? random() % out : out - 1;
        const Ratio ratio = Ratio::of(in, out);
        const uint64_t fraction =
            (position * ratio.fractionHigh + (position * ratio.fractionLow >> 32)) >> 32;
        ASSERT_EQ(position * ratio.whole + fraction, position * in / out)
            << in << " to " << out << " at " << position;
    }
}

const ir::Kernel copying(ir::parseKernel(R"(kernel "copy"
input @0 "a" "float" size 4 0:f32
output @1 "o" "float" size 4 0:f32
body {
  %0:f32 = read @0
  write @1 %0
})"));

TEST(GridPlanner, CoversAnyShapeOnceWithinTheDevicesLimits) {
    std::mt19937 random(4);
    const gpu::Schedules schedules(copying, gpu::Target::cuda());
    const gpu::GridPlanner planner(schedules.plan(), schedules.traits(), 132);
    for (int round = 0; round < 20000; ++round) {
        Work work{.header = {.end = {1, 1, 1, 1}}, .rowAlignment = round % 2 == 0 ? 16 : 1};
        for (int32_t& extent : work.header.end)
            if (random() % 2) extent = anySize(random, 31);
        double count = 1;
        for (const int32_t extent : work.header.end) count *= extent;
        if (count > 0x1p36) continue;
        int64_t covered = 0;
        planner.planMap(planner.choose(work), work, [&](const Launch& launch) {
            int64_t positions = 1;
            for (int dimension = 0; dimension < ir::maxRank; ++dimension)
                positions *= launch.header.end[dimension] - launch.header.first[dimension];
            covered += positions;
            EXPECT_LE(launch.grid[0], INT32_MAX);
            EXPECT_LE(std::max(launch.grid[1], launch.grid[2]), 65535);
        });
        ASSERT_EQ(covered, productOf(work.header.end)) << testing::PrintToString(work.header.end);
    }
}

} // namespace
} // namespace brook::codegen
