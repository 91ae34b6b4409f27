#include "fresh_process.h"
#include "kernels.h"
#include "streams.h"

#include <nlohmann/json.hpp>

#include <clocale>
#include <fstream>
#include <locale>

namespace {

using nlohmann::json;
using testing::ContainsRegex;

const int count = large(1 << 20);
constexpr int uploadLine = __LINE__ + 9;

void work() {
    // It must not reach what is written, nor the constants of kernels that are compiled later.
    std::locale::global(std::locale("de_DE.UTF-8"));
    ASSERT_STREQ(std::localeconv()->decimal_point, ",");
    const Floats ones(count, 1);
    const brook::Stream<float> a{count};
    const brook::Stream<float> b{count};
    streamRead(a, ones.data());
    for (int turn = 0; turn < 3; ++turn) {
        blend(a, b);
        b.finish();
    }
    EXPECT_EQ(contentsOf(b), Floats(count, 1001.75F));
    float total = 0;
    const brook::Stream<float> temporary{count};
    increment(a, temporary);
    sum(temporary, total);
    EXPECT_EQ(total, 2 * count);
}

TEST(Profile, ListsKernelsAndTransfersWithTheirLines) {
    const std::string time = " +[0-9]+\\.[0-9]{3} +";
    const std::string rate = " +[0-9]+\\.[0-9]{2} +[0-9]+%  ";
    expectWith(
        "BRT_PROFILE", "1", work,
        testing::AllOf(
            ContainsRegex("^brook: profile\n +calls +device ms +bytes +GB/s +of a copy +what "
                          "+source +schedule\n"),
            ContainsRegex(" 3" + time + std::to_string(24 * count) + rate +
                          "blend +[^ ]*kernels.br:26 +[a-z]+"),
            ContainsRegex(" 1" + time + std::to_string(4 * count) + rate +
                          "upload +[^ ]*observe_test.cpp:" + std::to_string(uploadLine) + '\n'),
            ContainsRegex(" 1" + time + "4 +[^ ]+ +[^ ]+  download +in kernel 'sum'\n")));
}

std::vector<json> named(const json& events, const std::string& name) {
    std::vector<json> found;
    std::ranges::copy_if(events, std::back_inserter(found),
                         [&](const json& event) { return event["name"] == name; });
    return found;
}

TEST(Trace, HoldsCallsCompilesTransfersAndLaunchesInOrder) {
    const auto fused = [] {
        setenv("BRT_FUSION", "always", 1);
        work();
    };
    expectWith("BRT_TRACE", "a \"trace\".json", fused, testing::IsEmpty());
    const json events = json::parse(std::ifstream("a \"trace\".json"));
    const std::vector<json> calls = named(events, "kernel 'blend'");
    const std::vector<json> launches = named(events, "blend");
    const std::vector<json> uploads = named(events, "upload");
    ASSERT_EQ(calls.size(), 3U);
    ASSERT_EQ(launches.size(), 3U);
    ASSERT_EQ(uploads.size(), 1U);
    double earliest = uploads[0]["ts"].get<double>() + uploads[0]["dur"].get<double>();
    for (const json& launch : launches) {
        EXPECT_GE(launch["ts"].get<double>() + 0.01, earliest);
        EXPECT_GT(launch["dur"], 0);
        EXPECT_EQ(launch["args"]["bytes"], 8 * count);
        earliest = launch["ts"].get<double>() + launch["dur"].get<double>();
    }
    const std::string device = brook::deviceName();
    const bool isOnHost = device.starts_with("cpu") || device.starts_with("reference");
    EXPECT_EQ(launches[0]["tid"] == calls[0]["tid"], isOnHost);
    EXPECT_EQ(named(events, "compile blend").empty(), isOnHost);
    if (device.starts_with("reference")) return;
    EXPECT_THAT(named(events, "increment + sum").at(0)["args"]["source"].get<std::string>(),
                testing::MatchesRegex(".*kernels.br:3 \\+ .*kernels.br:7"));
}

TEST(Trace, AFileThatCannotBeWrittenStopsNothing) {
    expectWith(
        "BRT_TRACE", "/dev/full", work,
        testing::MatchesRegex("brook: error: BRT_TRACE: cannot write '/dev/full': [^\n]+\n"));
}

} // namespace
