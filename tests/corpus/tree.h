// The order in which a reduction combines its values, in plain host code.
#pragma once

#include "check.h"

template <class T, class Combine> T combineAsTree(std::vector<T> level, Combine combine) {
    for (size_t count = level.size(); count > 1; count = (count + 1) / 2)
        for (size_t i = 0; i < count; i += 2)
            level[i / 2] = i + 1 < count ? combine(level[i], level[i + 1]) : level[i];
    return level[0];
}

template <class T> T treeSum(const std::vector<T>& values) {
    return combineAsTree(values, [](T a, T b) { return a + b; });
}

inline float2 treeComposition(const std::vector<float2>& maps) {
    return combineAsTree(maps, [](float2 map, float2 next) {
        return float2(map.x * next.x, map.y * next.x + next.y);
    });
}

// Scales close to one keep a long composition finite.
inline std::vector<float2> randomMaps(check::Random& random, int count) {
    auto maps = random.reals<float2>(count, -1, 1);
    for (float2& map : maps) map.x = 1.0f + map.x / 1024;
    return maps;
}
