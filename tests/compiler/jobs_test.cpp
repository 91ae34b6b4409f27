#include "host/jobs.h"

#include <gmock/gmock.h>

#include <stdexcept>

namespace brook::host {
namespace {

TEST(Jobs, EachRunsOnce) {
    std::vector<int> runs(100);
    std::vector<Job> jobs;
    jobs.reserve(runs.size());
    for (int& count : runs) jobs.push_back({jobs.size() % 7, [&count] { ++count; }});
    runJobs(jobs);
    EXPECT_THAT(runs, testing::Each(1));
    runJobs({});
}

TEST(Jobs, TheFirstFailureInTheListIsThrownWhicheverRanFirst) {
    const std::vector<Job> jobs{{1, [] {}},
                                {2, [] { throw std::range_error("first"); }},
                                {3, [] { throw std::logic_error("second"); }}};
    EXPECT_THROW(runJobs(jobs), std::range_error);
}

TEST(Jobs, SmallItemsShareABatchAndALargeOneIsAlone) {
    const std::vector<size_t> sizes{4, 4, 4, 1, 30, 2};
    EXPECT_THAT(batchesOf(sizes, 10),
                testing::ElementsAre(testing::FieldsAre(0, 3, 12), testing::FieldsAre(3, 4, 1),
                                     testing::FieldsAre(4, 5, 30), testing::FieldsAre(5, 6, 2)));
}

} // namespace
} // namespace brook::host
