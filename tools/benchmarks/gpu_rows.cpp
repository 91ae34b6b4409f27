// The default device, or the one that BRT_RUNTIME names, against CUDA's own libraries.
#include "gpu_peers.h"
#include "harness.h"
#include "kernels.h"

#include <cstdio>
#include <numeric>

namespace {

using brook::Shape;

constexpr int count = 1 << 28;

void timeSaxpy(const std::string& row) {
    constexpr float a = 2.7F;
    const auto x = bench::randomFloats(count, -1, 1);
    const auto y = bench::randomFloats(count, -1, 1);
    const auto xs = bench::streamOf(Shape(count), x);
    const auto ys = bench::streamOf(Shape(count), y);
    const brook::Stream<float> ours(xs.shape());
    const peer::Array theirX(x);
    const peer::Array theirY(y);
    const peer::Array theirs(count);
    bench::compare(row, [&] { saxpy(a, xs, ys, ours); },
                   {{"CUB", [&] { peer::cubSaxpy(a, theirX, theirY, theirs); }, peer::wait}});
    bench::check(row, bench::contentsOf(ours), theirs.contents());
}

void timeSum(const std::string& row) {
    const auto values = bench::randomFloats(count, 0, 1);
    const auto stream = bench::streamOf(Shape(count), values);
    const brook::Stream<float> ours(Shape(1));
    const peer::Array theirValues(values);
    const peer::Array theirs(1);
    bench::compare(row, [&] { sum(stream, ours); },
                   {{"CUB", [&] { peer::cubSum(theirValues, theirs); }, peer::wait}});
    const std::vector exact{static_cast<float>(std::accumulate(values.begin(), values.end(), 0.0))};
    bench::check(row, bench::contentsOf(ours), exact, 1e-6);
    bench::check(row + ", the peer", theirs.contents(), exact, 1e-5);
}

} // namespace

int main(int argumentCount, char** arguments) {
    if (!peer::hasDevice()) {
        std::puts("The GPU benchmarks are skipped: there is no CUDA device.");
        return 0;
    }
    return bench::run(argumentCount, arguments,
                      {{"saxpy, 2^28", timeSaxpy}, {"sum, 2^28", timeSum}});
}
