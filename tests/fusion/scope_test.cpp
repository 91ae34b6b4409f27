// Inside a FusionScope, calls on memory that other code can reach fuse too.
#include "fixture.h"

#include <brook/algorithms.h>

#include <future>

namespace {

using brook::Shape;

class Scope : public Fusion {
protected:
    static constexpr int count = 200;

    /// `owner` stands for the other code, and `wrapped` for the stream that Brook is given.
    struct Shared {
        explicit Shared(float value)
            : owner(streamOf(Shape(count), Floats(count, value))), wrapped(wrappedAlias(owner)) {}

        FloatStream owner;
        FloatStream wrapped;
    };
};

TEST_F(Scope, AChainBetweenSharedStreamsTakesOneLaunchAndNoMemory) {
    const Shared x(3), y(0);
    const auto chain = [&] {
        const FloatStream between(x.wrapped.shape());
        scale(2, x.wrapped, between);
        accumulate(between, y.wrapped);
    };
    startCounting();
    chain();
    EXPECT_EQ(launches(), 2);
    startCounting();
    {
        const brook::FusionScope scope;
        chain();
        const brook::FusionScope inner;
        chain();
    }
    EXPECT_EQ(launches(), 1);
    EXPECT_EQ(newBytes(), 0);
    EXPECT_EQ(contentsOf(y.owner), Floats(count, 18));
}

TEST_F(Scope, WhatOutlivesItKeepsItsValueWhenTheMemoryChanges) {
    const Shared x(3);
    const FloatStream first{count}, second{count}, total(Shape(1));
    {
        const brook::FusionScope scope;
        scale(2, x.wrapped, first);
        scale(2, first, second);
        sum(x.wrapped, total);
    }
    x.owner.read(Floats(count, 100));
    EXPECT_EQ(contentsOf(first), Floats(count, 6));
    EXPECT_EQ(contentsOf(second), Floats(count, 12));
    EXPECT_EQ(contentsOf(total), Floats{3 * count});
}

TEST_F(Scope, AnOldValueIsReadAfterItsMemoryIsOverwritten) {
    const Shared x(3);
    const FloatStream before{count};
    {
        const brook::FusionScope scope;
        scale(2, x.wrapped, before);
        x.wrapped.read(Floats(count, 7));
        scale(-1, x.wrapped, x.wrapped);
    }
    EXPECT_EQ(contentsOf(x.owner), Floats(count, -7));
    EXPECT_EQ(contentsOf(before), Floats(count, 6));
}

TEST_F(Scope, AliasesAndTheLibrarySeeEveryWrite) {
    const Shared x(1);
    const FloatStream sums{count};
    const brook::FusionScope scope;
    scale(2, x.wrapped, x.wrapped);
    scale(3, x.owner, x.owner);
    accumulate(x.owner, x.wrapped);
    scale(0.5F, x.wrapped, x.wrapped);
    brook::inclusiveScan(x.wrapped, sums);
    EXPECT_EQ(contentsOf(sums).back(), 6 * count);
    EXPECT_EQ(contentsOf(x.owner), Floats(count, 6));
}

TEST_F(Scope, TheHostsMemoryIsRightAtAnAccessAndAtTheEnd) {
    if (compiles()) GTEST_SKIP() << "the host cannot reach this device's memory";
    Floats data(count, 1);
    {
        const brook::FusionScope scope;
        const FloatStream wrapped = brook::wrapHost(data.data(), Shape(count));
        scale(2, wrapped, wrapped);
        EXPECT_EQ(launches(), 0);
        brook::HostAccess<float>(wrapped).data()[0] += 1;
        // The scope keeps more of these than it has room for.
        for (int index = 0; index < count; ++index) {
            const FloatStream one = brook::wrapHost(&data[index], Shape(1));
            scale(5, one, one);
        }
    }
    Floats expected(count, 10);
    expected[0] = 15;
    EXPECT_EQ(data, expected);
}

TEST_F(Scope, OtherThreadsCallsStillRunAtOnce) {
    const Shared x(3);
    const FloatStream mine{count}, theirs{count};
    const brook::FusionScope scope;
    scale(2, x.wrapped, mine);
    startCounting();
    std::async(std::launch::async, [&] { scale(4, x.wrapped, theirs); }).get();
    EXPECT_EQ(launches(), 1);
    EXPECT_EQ(contentsOf(theirs), Floats(count, 12));
}

TEST_F(Scope, ReadOnlyMemoryIsStillRefused) {
    if (compiles()) GTEST_SKIP() << "the host cannot reach this device's memory";
    const Floats data(count, 1);
    const brook::FusionScope scope;
    const FloatStream wrapped = brook::wrapHost(data.data(), Shape(count));
    EXPECT_THROW(scale(2, wrapped, wrapped), brook::RuntimeError);
    EXPECT_NE(wrapped.error(), BR_NO_ERROR);
}

} // namespace
