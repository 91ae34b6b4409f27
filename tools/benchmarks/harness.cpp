#include "harness.h"

#include "chart.h"

#include <brook/brook.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <regex>

namespace bench {
namespace {

/// A sample repeats its work until waiting for the device is a small part of it.
constexpr double shortestSampleSeconds = 0.01;
constexpr int mostRounds = 15;
constexpr size_t fewestRounds = 3;
/// A slow contender stops after the fewest rounds that take this long.
constexpr double secondsEachContender = 1;
/// Of our warm-up, in which a GPU compiles its fused and specialised kernels, and schedules race.
constexpr double secondsToSettle = 1.5;

double secondsEach(const Contender& contender, int repeats) {
    const auto start = std::chrono::steady_clock::now();
    for (int repeat = 0; repeat < repeats; ++repeat) contender.start();
    contender.wait();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() /
           repeats;
}

struct Timing {
    std::string name;
    double milliseconds;
};

std::vector<Timing> timingsOf(const std::vector<Contender>& all, double warmUpSeconds) {
    std::vector<int> repeats;
    for (const Contender& contender : all) {
        int count = 1;
        const double wanted = contender.isOurs ? warmUpSeconds : 0;
        for (double spent = 0; spent <= wanted;) spent += secondsEach(contender, count);
        while (secondsEach(contender, count) * count < shortestSampleSeconds) count *= 2;
        repeats.push_back(count);
    }
    std::vector<std::vector<double>> samples(all.size());
    for (int round = 0; round < mostRounds; ++round)
        for (size_t index = 0; index < all.size(); ++index)
            if (std::vector<double>& times = samples[index];
                times.size() < fewestRounds || times.back() * round < secondsEachContender) {
                // Peers share their data, so without this the first of them would warm the cache
                // for the rest. Their idle threads also go on spinning for a while.
                if (times.empty() || times.back() < 10 * shortestSampleSeconds)
                    secondsEach(all[index], repeats[index]);
                times.push_back(secondsEach(all[index], repeats[index]));
            }

    std::vector<Timing> timings;
    for (size_t index = 0; index < all.size(); ++index) {
        std::ranges::sort(samples[index]);
        const double median = 1000 * samples[index][samples[index].size() / 2];
        if (index > 0 && timings.back().name == all[index].name)
            timings.back().milliseconds = std::min(timings.back().milliseconds, median);
        else
            timings.push_back({all[index].name, median});
    }
    return timings;
}

Bar report(const Row& row, double warmUpSeconds) {
    const std::vector<Timing> timings = timingsOf(row.prepare(), warmUpSeconds);
    const double ours = timings[0].milliseconds;
    const Bar bar{row.name, timings[1].name, timings[1].milliseconds / ours};
    std::printf("| %s | %.4g | %s | %.4g | **%.2f** |", row.name.c_str(), ours, bar.peer.c_str(),
                timings[1].milliseconds, bar.speed);
    for (size_t index = 2; index < timings.size(); ++index)
        std::printf("%s %.2f of %s", index > 2 ? "," : "", timings[index].milliseconds / ours,
                    timings[index].name.c_str());
    std::puts(" |");
    std::fflush(stdout);
    return bar;
}

void summarize(const std::vector<Bar>& bars) {
    double logarithms = 0;
    for (const Bar& bar : bars) logarithms += std::log(bar.speed);
    const Bar& worst = *std::ranges::min_element(bars, {}, &Bar::speed);
    std::printf("\nThe geometric mean is **%.2f**, and the worst row %.2f: %s.\n",
                std::exp(logarithms / static_cast<double>(bars.size())), worst.speed,
                worst.work.c_str());
}

} // namespace

int run(int argumentCount, char** arguments, const Tables& tables) try {
    const std::string table = argumentCount > 1 ? arguments[1] : "";
    const std::vector<Row>* rows = table == "kernels"     ? &tables.kernels
                                   : table == "fusion"    ? &tables.fusion
                                   : table == "library"   ? &tables.library
                                   : table == "workloads" ? &tables.workloads
                                                          : nullptr;
    if (!rows) throw std::runtime_error("name a table");
    const bool fuses = table == "fusion" || table == "workloads";
    const char* tuning = std::getenv("BRT_TUNING");
    const bool tunes = !tuning || std::string(tuning) != "0";
    if (!fuses) setenv("BRT_FUSION", "0", 1);
    brook::throwOnError();
    const std::regex wanted(argumentCount > 2 ? arguments[2] : "");
    const std::string device = brook::deviceName();
    std::printf("%s\n\n| Work | Brook, ms | Peer | Peer, ms | Speed | Speed against others "
                "|\n|---|--:|---|--:|--:|---|\n",
                device.c_str());
    std::vector<Bar> bars;
    int status = 0;
    for (const Row& row : *rows) {
        try {
            if (std::regex_search(row.name, wanted))
                bars.push_back(report(row, tunes || table == "fusion" ? secondsToSettle : 0));
        } catch (const std::exception& failure) {
            std::printf("FAILED: %s: %s\n", row.name.c_str(), failure.what());
            status = 1;
        }
    }
    if (table == "workloads" && !bars.empty()) summarize(bars);
    std::puts("");
    if (argumentCount > 3) drawChart(arguments[3], device, bars);
    return status;
} catch (const std::exception& failure) {
    std::fprintf(
        stderr,
        "error: %s\nusage: %s kernels|fusion|library|workloads [regular expression [chart.svg]]\n",
        failure.what(), arguments[0]);
    return 1;
}

} // namespace bench
