// What the programs of subscripts.py share: their arrays, the language's rules, and the calls.
#pragma once

#include "grid.h"

#include <brook/algorithms.h>
#include <brook/math.h>

#include <climits>

inline int quotientOf(int a, int b) {
    return b == 0 ? a : b == -1 ? static_cast<int>(0U - a) : a / b;
}
inline int remainderOf(int a, int b) { return b == 0 || b == -1 ? 0 : a % b; }

inline int joinByAdd(int a, int b) { return a + b; }
inline int joinByMin(int a, int b) { return std::min(a, b); }
inline int joinByMax(int a, int b) { return std::max(a, b); }
inline int joinByAnd(int a, int b) { return a & b; }
inline int joinByOr(int a, int b) { return a | b; }
inline int joinByXor(int a, int b) { return a ^ b; }

struct Arrays {
    check::Grid<int> grid, line, sums, output, ids;

    brook::stream linePart() const {
        const int start = line.margin * line.pitch() + line.margin;
        return brook::reshape(line.whole, brook::Shape(line.values.size()))
            .domain(start, start + line.width);
    }

    void put(int y, int x, int value) {
        if (y >= 0 && y < sums.height && x >= 0 && x < sums.width) sums.at(y, x) = value;
    }
    void add(int y, int x, int value) { put(y, x, sums.at(y, x) + value); }
};

using OnHost = void (*)(int n, int m, int r, int huge, Arrays& arrays, int x, int y, int& output);
using OnDevice = void (*)(int n, int m, int r, int huge, Arrays& arrays);

/// The wide calls have rows with an interior. The first have the sizes that a proof would assume,
/// and the others break one assumption.
inline void compare(const char* name, OnHost onHost, OnDevice onDevice) {
    struct Call {
        int n, m, r, huge, width, height, gridWidth, gridHeight;
    };
    check::Random random(5);
    for (const Call call : {Call{24, 12, 2, 24, 24, 12, 24, 12},
                            {203, 5, 1, 203, 203, 5, 203, 5},
                            {150, 4, 3, INT_MAX - 90, 256, 4, 256, 4},
                            {29, 29, 1, 3, 29, 29, 29, 29},
                            {21, 13, 1, 1000, 21, 13, 21, 13},
                            {24, 12, 0, INT_MAX, 24, 12, 24, 12},
                            {22, 11, -1, INT_MIN, 24, 12, 24, 12},
                            {25, 13, 3, -7, 24, 12, 24, 12},
                            {24, 12, 2, 1 << 30, 24, 12, 23, 11},
                            {1, 0, 1, 0, 24, 12, 24, 12}}) {
        Arrays arrays{{call.gridHeight, call.gridWidth, 4},
                      {1, call.gridHeight * call.gridWidth, 4},
                      {call.gridHeight, call.gridWidth, call.r == 1 ? 0 : 4},
                      {call.height, call.width, 4},
                      {call.height, 1, 0}};
        for (check::Grid<int>* each : {&arrays.grid, &arrays.sums, &arrays.output})
            each->fill([&] { return random.between(0, 1 << 20); });
        arrays.line.fill([&] { return random.between(-2, 26); });
        arrays.ids.fill([&] { return random.between(-1, call.gridHeight); });
        onDevice(call.n, call.m, call.r, call.huge, arrays);
        arrays.output.expect(name, [&](int y, int x) {
            int value = arrays.output.at(y, x);
            onHost(call.n, call.m, call.r, call.huge, arrays, x, y, value);
            return value;
        });
        arrays.sums.expect(name, [&](int y, int x) { return arrays.sums.at(y, x); });
    }
}
