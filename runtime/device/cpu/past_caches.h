// Writes to memory without reading its lines first, and without filling the caches with them.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstring>

#if defined(__x86_64__)
#include <emmintrin.h>
#endif

namespace brook::runtime {

/// Other threads are sure to see the bytes only after `finishCopiesPastCaches`.
inline void copyPastCaches(char* to, const char* from, size_t bytes) {
    size_t done = 0;
#if defined(__x86_64__)
    constexpr size_t step = sizeof(__m128i);
    done = std::min(bytes, -std::bit_cast<size_t>(to) % step);
    std::memcpy(to, from, done);
    for (; done + step <= bytes; done += step)
        _mm_stream_si128(reinterpret_cast<__m128i*>(to + done),
                         _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + done)));
#endif
    std::memcpy(to + done, from + done, bytes - done);
}

inline void finishCopiesPastCaches() {
#if defined(__x86_64__)
    _mm_sfence();
#endif
}

} // namespace brook::runtime
