// The cpu back end against ISPC. Both sides use every OpenMP thread.
#include "harness.h"
#include "kernels.h"

#include <cstdlib>

extern "C" {
void ispcMandelbrotRow(float left, float top, float step, int limit, int row, int width,
                       int* escape);
void ispcBlackScholes(const float* price, const float* strike, const float* years, float rate,
                      float volatility, int count, float* call);
}

namespace {

using brook::Shape;

void timeMandelbrot(const std::string& row) {
    constexpr int size = 1024;
    constexpr int limit = 256;
    constexpr float left = -2;
    constexpr float top = -1.5F;
    constexpr float step = 3.0F / size;
    const brook::Stream<int> ours(Shape(size, size));
    std::vector<int> theirs(ours.size());
    const auto peer = [&] {
#pragma omp parallel for schedule(dynamic, 4)
        for (int y = 0; y < size; ++y)
            ispcMandelbrotRow(left, top, step, limit, y, size, &theirs[size_t{size} * y]);
    };
    bench::compare(row, [&] { mandelbrot(left, top, step, limit, ours); }, {{"plain ISPC", peer}});
    bench::check(row, bench::contentsOf(ours), theirs);
}

void timeBlackScholes(const std::string& row) {
    constexpr int count = 1 << 20;
    constexpr int share = 1 << 14;
    constexpr float rate = 0.02F;
    constexpr float volatility = 0.3F;
    const auto price = bench::randomFloats(count, 5, 30);
    const auto strike = bench::randomFloats(count, 1, 100);
    const auto years = bench::randomFloats(count, 0.25F, 10);
    const auto prices = bench::streamOf(Shape(count), price);
    const auto strikes = bench::streamOf(Shape(count), strike);
    const auto durations = bench::streamOf(Shape(count), years);
    const brook::Stream<float> ours(prices.shape());
    std::vector<float> theirs(count);
    const auto peer = [&] {
#pragma omp parallel for schedule(dynamic)
        for (int first = 0; first < count; first += share)
            ispcBlackScholes(&price[first], &strike[first], &years[first], rate, volatility, share,
                             &theirs[first]);
    };
    bench::compare(row, [&] { blackScholes(prices, strikes, durations, rate, volatility, ours); },
                   {{"plain ISPC", peer}});
    bench::check(row, bench::contentsOf(ours), theirs, 1e-4);
}

} // namespace

int main(int argumentCount, char** arguments) {
    setenv("BRT_RUNTIME", "cpu", 1);
    return bench::run(
        argumentCount, arguments,
        {{"Mandelbrot, 1024²", timeMandelbrot}, {"Black-Scholes, 2^20", timeBlackScholes}});
}
