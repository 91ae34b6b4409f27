#include "slabs/serve/launcher.h"

#include <gtest/gtest.h>

#include <cstdlib>

namespace brook::runtime::slabs {
namespace {

int localCountUnderSrun(const char* ranksOfNodes, const char* node) {
    const std::array variables{std::pair{"SLURM_STEP_NUM_TASKS", "64"},
                               std::pair{"SLURM_STEP_TASKS_PER_NODE", ranksOfNodes},
                               std::pair{"SLURM_NODEID", node}};
    for (const auto& [name, value] : variables) setenv(name, value, 1);
    const int count = Launcher::ofProcess().value().localCount;
    for (const auto& [name, value] : variables) unsetenv(name);
    return count;
}

TEST(Launcher, SlurmTellsHowManyRanksShareTheNode) {
    EXPECT_EQ(localCountUnderSrun("64", "0"), 64);
    EXPECT_EQ(localCountUnderSrun("16(x3),9,7", "2"), 16);
    EXPECT_EQ(localCountUnderSrun("16(x3),9,7", "3"), 9);
    EXPECT_EQ(localCountUnderSrun("4,5(x12)", "12"), 5);
    EXPECT_EQ(localCountUnderSrun("", "0"), 1);
}

} // namespace
} // namespace brook::runtime::slabs
