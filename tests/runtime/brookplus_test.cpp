#include "kernels.h"
#include "streams.h"

#include <span>
#include <thread>

namespace {

using brook::Shape;
using testing::HasSubstr;

TEST(BrookPlus, ExtentsAndCornersHaveXFirst) {
    unsigned extents[] = {3, 2};
    Stream<float> stream(2, extents);
    EXPECT_EQ(stream.shape(), Shape(2, 3));
    stream.read(Floats{0, 1, 2, 3, 4, 5}.data(), "nocopy");
    unsigned first[] = {1, 1};
    EXPECT_EQ(contentsOf(stream.domain(first, extents)), (Floats{4, 5}));
    EXPECT_EQ(contentsOf(stream.domain(int2(2, 0), int2(3, 2))), (Floats{2, 5}));
}

TEST(BrookPlus, AnAsyncWriteHasEndedOnceTheStreamIsInSync) {
    const Stream<float> stream{2};
    increment(stream, stream);
    Floats values(2);
    stream.write(values.data(), "async");
    while (!stream.isSync()) std::this_thread::yield();
    EXPECT_EQ(values, (Floats{1, 1}));
}

TEST(BrookPlus, AssignCopiesTheElements) {
    const auto source = streamOf(Shape(2), {1, 2});
    const Stream<float> copy{2};
    copy.assign(source);
    increment(source, source);
    EXPECT_EQ(contentsOf(copy), (Floats{1, 2}));
    EXPECT_THAT(errorsOf([&] { copy.assign(Stream<float>{3}); }), HasSubstr("<3> is not <2>"));
    EXPECT_EQ(copy.error(), BR_ERROR_ASSIGN);
}

TEST(BrookPlus, ContainersHaveTheirSizeChecked) {
    const size_t height = 2;
    const Stream<float> stream{height, 2};
    EXPECT_EQ(stream.shape(), Shape(2, 2));
    stream.read(Floats{1, 2, 3, 4});
    Floats values(5, -1);
    stream.write(std::span(values).last(4));
    EXPECT_EQ(values, (Floats{-1, 1, 2, 3, 4}));
    EXPECT_THAT(errorsOf([&] { stream.write(values); }),
                HasSubstr("the host has 5 elements, but a stream of shape <2, 2> has 4"));
    EXPECT_EQ(values[0], -1);
    EXPECT_EQ(stream.error(), BR_ERROR_WRITE);
}

TEST(BrookPlus, TextureSharingIsNotSupported) {
    const unsigned extents[] = {4, 4};
    EXPECT_EQ(Stream<float>(2, extents, "d3d9").error(), BR_ERROR_NOT_SUPPORTED);
}

TEST(BrookPlus, AnExecutionDomainOutsideTheOutputIsRefused) {
    const Stream<float> stream{4};
    increment.domainOffset(uint4(3, 0, 0, 0));
    increment.domainSize(uint4(2, 1, 1, 1));
    EXPECT_THAT(errorsOf([&] { increment(stream, stream); }), HasSubstr("reach outside 'result'"));
}

TEST(BrookPlus, EachThreadHasItsOwnDeviceAndDomain) {
    const std::string mine = brook::deviceName();
    unsigned count = 0;
    Device* const devices = getDevices("reference", &count);
    ASSERT_EQ(count, 1);

    Stream<float> theirs;
    increment.domainSize(uint4(1, 1, 1, 1));
    std::jthread([&] {
        EXPECT_EQ(useDevices(devices, 1, nullptr)->name(), mine);
        theirs = Stream<float>{2};
        increment(theirs, theirs);
    }).join();
    EXPECT_EQ(theirs.getDevices(&count), devices);
    EXPECT_EQ(brook::deviceName(), mine);

    const Stream<float> own{2};
    own.assign(theirs);
    increment(own, own);
    EXPECT_EQ(contentsOf(own), (Floats{2, 1}));
}

TEST(BrookPlus, CalMeansTheDefaultBackEnd) {
    unsigned count = 0;
    const Device* devices = getDevices("cal", &count);
    ASSERT_GE(count, 1);
    EXPECT_STREQ(devices[0].name(), brook::deviceName());
}

TEST(BrookPlus, AllDevicesAreTheDefaultBackEndsAndThenTheCpu) {
    unsigned defaults = 0;
    const bool isCpu = getDevices("cal", &defaults)->getType() == std::string("cpu");
    unsigned count = 0;
    Device* const devices = getDevices("all", &count);
    ASSERT_EQ(count, isCpu ? 1 : defaults + 1);
    EXPECT_STREQ(devices[0].name(), brook::deviceName());
    EXPECT_STREQ(devices[0].getBindings(), "");
    std::jthread([&] {
        useDevices(&devices[count - 1], 1, nullptr);
        EXPECT_THAT(brook::deviceName(), testing::StartsWith("cpu"));
    }).join();
}

TEST(BrookPlus, ThreadsShareALockAndMeetAtABarrier) {
    constexpr int threadCount = 3;
    struct Shared {
        ThreadLock lock;
        CondVar barrier;
        int arrived = 0;
    } shared;
    const threadFunc work = [](void* data) -> void* {
        Shared& own = *static_cast<Shared*>(data);
        own.lock.lock();
        ++own.arrived;
        own.lock.unlock();
        own.barrier.syncThreads();
        EXPECT_EQ(own.arrived, int{threadCount});
        return nullptr;
    };
    ASSERT_TRUE(shared.barrier.init(threadCount));
    ASSERT_TRUE(shared.lock.tryLock());
    CPUThread threads[threadCount];
    for (CPUThread& thread : threads) EXPECT_TRUE(thread.create(work, &shared));
    EXPECT_TRUE(shared.lock.isLocked());
    EXPECT_EQ(shared.arrived, 0);
    shared.lock.unlock();
    for (CPUThread& thread : threads) EXPECT_TRUE(thread.join());
    EXPECT_EQ(shared.arrived, threadCount);
    EXPECT_EQ(threads[0].getData(), &shared);
    EXPECT_FALSE(shared.lock.isLocked());
}

} // namespace
