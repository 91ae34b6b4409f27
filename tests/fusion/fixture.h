#pragma once

#include "../runtime/streams.h"
#include "base/options.h"
#include "device/back_ends.h"
#include "steps.h"

using FloatStream = brook::Stream<float>;

/// Fuses whatever can be fused, and counts what the device does.
class Fusion : public testing::Test {
protected:
    void SetUp() override {
        if (device().fusionMethod() == brook::runtime::FusionMethod::None)
            GTEST_SKIP() << "this back end never fuses";
        settings() = {.isForced = true};
        brook::throwOnError();
        startCounting();
    }

    static brook::runtime::Device& device() { return brook::runtime::currentDevice(); }
    static brook::runtime::FusionOptions& settings() { return brook::runtime::fusionOptions(); }
    static bool compiles() {
        return device().fusionMethod() == brook::runtime::FusionMethod::OneKernel;
    }

    void startCounting() {
        launchesBefore_ = device().launchCount();
        bytesBefore_ = device().pool().bytesInUse();
    }
    int64_t launches() const { return device().launchCount() - launchesBefore_; }
    int64_t newBytes() const {
        return static_cast<int64_t>(device().pool().bytesInUse() - bytesBefore_);
    }

private:
    int64_t launchesBefore_ = 0;
    size_t bytesBefore_ = 0;
};
