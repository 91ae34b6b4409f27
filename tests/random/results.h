// The host's side of the programs that results.py writes.
#pragma once

#include "check.h"

#include <climits>

struct Best {
    int key, tag;
};

/// x becomes a * x + b. Joining these is exact, and their order matters.
struct Line {
    unsigned a = 1, b = 0;
};

inline Line thenOnHost(Line f, Line g) { return {f.a * g.a, f.b * g.a + g.b}; }
inline void appendOnHost(Line& f, int e) { f = thenOnHost(f, {2U * e + 1, 3U * e}); }
inline void offerOnHost(Best& r, int e, int tag) {
    if (e < r.key) r = {e, tag};
}

/// As a serial loop starts them.
struct Results {
    int sum = 0;
    Best low{INT_MAX, -1};
    float high = -INFINITY;
    int at = -1;
    Line line;
};

template <class T> std::vector<T> contentsOf(const brook::Stream<T>& stream) {
    std::vector<T> values(stream.size());
    stream.write(values.data());
    return values;
}

template <class Kernel, class Position>
void compare(int seed, Kernel kernel, Position position, int height, int width, int rows,
             int columns) {
    check::Random random(seed);
    const auto as = random.integers(height * width, -60, 60);
    const auto bs = random.integers(height * width, -60, 60);
    const brook::Shape shape(height, width), blocks(rows, columns);
    const brook::Stream<int> a(shape), b(shape), o(shape), sum(blocks), at(blocks);
    const brook::Stream<Best> low(blocks);
    const brook::Stream<float> high(blocks);
    const brook::Stream<Line> line(blocks);
    a.read(as.data());
    b.read(bs.data());
    std::vector<Results> got(rows * columns), expected(rows * columns);
    if (got.size() == 1) {
        kernel(a, b, o, got[0].sum, got[0].low, got[0].high, got[0].at, got[0].line);
    } else {
        kernel(a, b, o, sum, low, high, at, line);
        const auto sums = contentsOf(sum), ats = contentsOf(at);
        const auto lows = contentsOf(low);
        const auto highs = contentsOf(high);
        const auto lines = contentsOf(line);
        for (size_t i = 0; i < got.size(); i++)
            got[i] = {sums[i], lows[i], highs[i], ats[i], lines[i]};
    }

    std::vector<int> outputs(height * width);
    for (int i = 0; i < height * width; i++) {
        const int x = i % width, y = i / width;
        Results& r = expected[y / (height / rows) * columns + x / (width / columns)];
        position(as[i], bs[i], x, y, outputs[i], r.sum, r.low, r.high, r.at, r.line);
    }
    CHECK_EQUAL(contentsOf(o) == outputs, true, seed);
    for (size_t i = 0; i < got.size(); i++) {
        const Results &ours = got[i], &theirs = expected[i];
        CHECK_EQUAL(int4(ours.sum, ours.low.key, ours.low.tag, ours.at),
                    int4(theirs.sum, theirs.low.key, theirs.low.tag, theirs.at), seed);
        CHECK_EQUAL(ours.high, theirs.high, seed);
        CHECK_EQUAL(uint2(ours.line.a, ours.line.b), uint2(theirs.line.a, theirs.line.b), seed);
    }
}

template <class Kernel, class Position> void compare(int seed, Kernel kernel, Position position) {
    compare(seed, kernel, position, 23, 77, 1, 1);
    compare(seed, kernel, position, 23, 77, 23, 1);
    compare(seed, kernel, position, 23, 77, 1, 77);
    compare(seed, kernel, position, 12, 30, 6, 15);
}
