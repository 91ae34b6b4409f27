#include "device/back_ends.h"

#include "base/failure.h"

#include <gmock/gmock.h>

namespace brook::runtime {
namespace {

using testing::HasSubstr;
using testing::StartsWith;
using testing::ThrowsMessage;

TEST(BackEnds, ANamedOneIsChosenOrSaysWhyItIsMissing) {
    for (BackEnd& backEnd : backEnds()) {
        const auto choose = [&] { return chooseDevice(backEnd.name(), "").name(); };
        if (backEnd.devices().empty())
            EXPECT_THAT(choose, ThrowsMessage<Failure>(
                                    HasSubstr("back end is missing: " + backEnd.whyMissing())));
        else
            EXPECT_THAT(choose(), StartsWith(std::string(backEnd.name())));
    }
}

TEST(BackEnds, TheDefaultIsAGpuOrElseVectorCode) {
    const Device& device = chooseDevice("", "");
    EXPECT_TRUE(device.isGpu() || device.name().starts_with("cpu:")) << device.name();
    for (const char* oldName : {"cal", "ogl", "dx9", "gles", "ctm"})
        EXPECT_EQ(&chooseDevice(oldName, ""), &device);
}

TEST(BackEnds, BadSettingsAreNamed) {
    EXPECT_THAT([] { chooseDevice("vulkan", ""); },
                ThrowsMessage<Failure>(StartsWith("BRT_RUNTIME is 'vulkan'")));
    for (const char* adapter : {"1", "-1", "0th"})
        EXPECT_THAT([&] { chooseDevice("cpu", adapter); },
                    ThrowsMessage<Failure>(HasSubstr("but cpu has 1 device, numbered from 0")));
}

} // namespace
} // namespace brook::runtime
