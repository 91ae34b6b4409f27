// BrookGPU's functions.
#ifndef BROOK_BROOKGPU_FUNCTIONS_H
#define BROOK_BROOKGPU_FUNCTIONS_H

#include "../core/device.h"
#include "stream.h"

#include <stdlib.h>

#define BRTALIGNED __attribute__((aligned(16)))
#define BRTTLS __thread

__extension__ typedef long long brint64;

namespace brook {

typedef brint64 int64;
class Runtime;

/// Chooses the calling thread's back end, unless it has used one since `finalize`. A null or old
/// name means the default.
BROOK_API Runtime* initialize(const char* name = 0, void* context = 0);
/// Also gives the device's name, which stays valid and must not be freed, and the fewest positions
/// that a call should have to keep the device busy. That is 0, which programs take as no advice.
BROOK_API Runtime* initialize(const char* name, void* context, char** description,
                              int* fewestPositions);
template <typename Character, typename Integer>
Runtime* initialize(const char* name, void* context, Character** description,
                    Integer* fewestPositions) {
    int count = 0;
    Runtime* const result = initialize(name, context, const_cast<char**>(description), &count);
    if (fewestPositions) *fewestPositions = count;
    return result;
}
inline Runtime* createRuntime(bool /*translatesAddresses*/) { return initialize(); }
BROOK_API void finalize();
inline void bind() {}
inline void unbind() {}
/// The names of the back ends that have a device, cpu first, and then null.
BROOK_API const char** runtimeTargets();
BROOK_API int64 microseconds();
/// One float, which is infinite, in a stream of this rank.
BROOK_API stream* sentinelStream(int rank);

namespace detail {

/// Applies a reduction's body once to each element: the input, and then the result.
typedef void (*Step)(stream, stream);
BROOK_API void gatherOp(const stream& to, const stream& index, const stream& from, Step step);
BROOK_API void scatterOp(const stream& to, const stream& index, const stream& from, Step step);

} // namespace detail
} // namespace brook

using brook::sentinelStream;

#define streamGatherOp(to, index, from, op)                                                        \
    ::brook::detail::gatherOp(to, index, from, brook_step_##op)
#define streamScatterOp(to, index, from, op)                                                       \
    ::brook::detail::scatterOp(to, index, from, brook_step_##op)

inline void streamSwap(brook::stream& one, brook::stream& other) { one.swap(other); }
/// The extents, x first, and zero in the components past the rank.
BROOK_API float4 streamSize(const brook::stream& given);
BROOK_API void streamPrint(const brook::stream& given, bool flatten = false);

inline float finite_float(double x) { return __builtin_isfinite(x) ? 1 : 0; }
inline float isnan_float(double x) { return __builtin_isnan(x) ? 1 : 0; }
inline float isinf_float(double x) { return __builtin_isinf(x) ? 1 : 0; }

inline void* brmalloc(size_t bytes) { return malloc(bytes); }
inline void* brcalloc(size_t count, size_t bytes) { return calloc(count, bytes); }
inline void* brrealloc(void* memory, size_t bytes) { return realloc(memory, bytes); }
inline void brfree(void* memory) { free(memory); }
inline const char** brruntimes() { return brook::runtimeTargets(); }
inline void brsetruntime(const char* name) { brook::initialize(name); }
inline brint64 brmicroseconds() { return brook::microseconds(); }

#endif
