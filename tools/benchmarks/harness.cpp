#include "harness.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <random>

namespace bench {
namespace {

constexpr int rounds = 15;
/// A sample repeats its work until waiting for the device is a small part of it.
constexpr double shortestSampleSeconds = 0.01;

bool hasFailed = false;

double secondsEach(const Contender& contender, int repeats) {
    const auto start = std::chrono::steady_clock::now();
    for (int repeat = 0; repeat < repeats; ++repeat) contender.start();
    contender.wait();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() /
           repeats;
}

template <typename T>
void checkValues(const std::string& row, std::span<const T> got, std::span<const T> expected,
                 double tolerance) {
    const auto [mine, theirs] = std::ranges::mismatch(got, expected, [&](double a, double b) {
        return std::abs(a - b) <= tolerance * std::max(1.0, std::abs(b));
    });
    if (mine == got.end() && theirs == expected.end()) return;
    std::printf("WRONG: %s differs at element %td\n", row.c_str(), mine - got.begin());
    hasFailed = true;
}

} // namespace

int run(int argumentCount, char** arguments, const std::vector<Row>& rows) {
    brook::throwOnError();
    std::printf("%s\n\n| Work | Brook, ms | Peer | Peer, ms | Speed |\n|---|--:|---|--:|--:|\n",
                brook::deviceName());
    for (const Row& row : rows)
        if (argumentCount < 2 || row.name.find(arguments[1]) != std::string::npos)
            row.time(row.name);
    std::puts("");
    return hasFailed ? 1 : 0;
}

void compare(const std::string& row, const std::function<void()>& ours,
             const std::vector<Contender>& peers) {
    std::vector<Contender> all{{"Brook", ours, brook::finish}};
    all.insert(all.end(), peers.begin(), peers.end());
    std::vector<int> repeats;
    for (const Contender& contender : all) {
        secondsEach(contender, 1);
        repeats.push_back(1 + static_cast<int>(shortestSampleSeconds / secondsEach(contender, 2)));
    }
    std::vector<std::vector<double>> samples(all.size());
    for (int round = 0; round < rounds; ++round)
        for (size_t index = 0; index < all.size(); ++index)
            samples[index].push_back(secondsEach(all[index], repeats[index]));
    for (std::vector<double>& times : samples) std::ranges::sort(times);
    const auto milliseconds = [&](size_t index) { return 1000 * samples[index][rounds / 2]; };
    for (size_t index = 1; index < all.size(); ++index)
        std::printf("| %s | %.4g | %s | %.4g | %.2f |\n", row.c_str(), milliseconds(0),
                    all[index].name.c_str(), milliseconds(index),
                    milliseconds(index) / milliseconds(0));
    std::fflush(stdout);
}

void check(const std::string& row, std::span<const float> got, std::span<const float> expected,
           double tolerance) {
    checkValues(row, got, expected, tolerance);
}

void check(const std::string& row, std::span<const int> got, std::span<const int> expected) {
    checkValues(row, got, expected, 0);
}

std::vector<float> randomFloats(size_t count, float low, float high) {
    static std::minstd_rand generator;
    std::uniform_real_distribution<float> distribution(low, high);
    std::vector<float> values(count);
    for (float& value : values) value = distribution(generator);
    return values;
}

} // namespace bench
