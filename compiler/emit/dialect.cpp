#include "emit/dialect.h"

#include "support/text.h"

namespace brook::emit {
namespace {

constexpr Dialect cuda{
    .globalSpace = "",
    .sharedSpace = "__shared__ __align__(16) ",
    .tableSpace = "static __device__ const ",
    .restrictKeyword = "__restrict__ ",
    .floatFunctionSuffix = "f",
    .lane = "threadIdx.x",
    .group = {"blockIdx.x", "blockIdx.y", "blockIdx.z"},
    .barrier = "__syncthreads()",
};

constexpr Dialect openCl{
    .globalSpace = "__global ",
    .sharedSpace = "__local __attribute__((aligned(16))) ",
    .tableSpace = "__constant ",
    .restrictKeyword = "restrict ",
    .floatFunctionSuffix = "",
    .lane = "get_local_id(0)",
    .group = {"get_group_id(0)", "get_group_id(1)", "get_group_id(2)"},
    .barrier = "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)",
};

constexpr Dialect cpp{
    .globalSpace = "",
    .sharedSpace = "",
    .tableSpace = "static const ",
    .restrictKeyword = "",
    .floatFunctionSuffix = "f",
    .lane = "0",
    .group = {"0", "0", "0"},
    .barrier = "",
};

// PTX's min and max order the zeros, but the compiler may not keep that for C's fminf.
constexpr std::string_view cudaPrelude = R"(typedef signed char i8;
typedef unsigned char u8;
typedef long long i64;
typedef unsigned long long u64;
#define VECTORS(T) \
    struct __align__(2 * sizeof(T)) T##x2 { T x, y; }; \
    struct __align__(4 * sizeof(T)) T##x4 { T x, y, z, w; };
#define EXTREME(name, T, kind) \
    static __device__ __forceinline__ T name##_##T(T a, T b) { \
        T r; \
        asm(#name "." #T " %0, %1, %2;" : "=" kind(r) : kind(a), kind(b)); \
        return r; \
    }
#define f32_bits __float_as_uint
#define f32_from_bits __uint_as_float
#define f64_bits __double_as_longlong
#define f64_from_bits __longlong_as_double
)";

constexpr std::string_view cudaDefinitions = R"(typedef double f64;
VECTORS(i8) VECTORS(u8) VECTORS(i16) VECTORS(u16) VECTORS(i32) VECTORS(u32) VECTORS(f32)
typedef longlong2 i64x2;
typedef ulonglong2 u64x2;
typedef double2 f64x2;
EXTREME(min, f32, "f") EXTREME(max, f32, "f") EXTREME(min, f64, "d") EXTREME(max, f64, "d")
)";

constexpr std::string_view openClPrelude = R"(typedef char i8;
typedef uchar u8;
typedef long i64;
typedef ulong u64;
#define VECTORS(T, builtIn) typedef builtIn##2 T##x2; typedef builtIn##4 T##x4;
VECTORS(i8, char) VECTORS(u8, uchar) VECTORS(i16, short) VECTORS(u16, ushort)
VECTORS(i32, int) VECTORS(u32, uint) VECTORS(i64, long) VECTORS(u64, ulong) VECTORS(f32, float)
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double f64;
VECTORS(f64, double)
#endif
#define f32_bits as_uint
#define f32_from_bits as_float
#define f64_bits as_ulong
#define f64_from_bits as_double
)";

// The pragmas keep the flags that a user builds with from changing the arithmetic.
constexpr std::string_view cppPrelude = R"(#if defined(__clang__)
#pragma float_control(precise, on, push)
#pragma clang fp contract(off)
#elif defined(__GNUC__)
#pragma GCC push_options
#pragma GCC optimize("no-fast-math", "fp-contract=off")
#endif
#if defined(__GNUC__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wpragmas"
#pragma GCC diagnostic ignored "-Wunknown-warning-option"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wtautological-compare"
#pragma GCC diagnostic ignored "-Wbool-compare"
#pragma GCC diagnostic ignored "-Wtype-limits"
#pragma GCC diagnostic ignored "-Wself-assign"
#pragma GCC diagnostic ignored "-Wunused-but-set-variable"
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wunused-label"
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wunused-variable"
#endif
typedef int8_t i8;
typedef uint8_t u8;
typedef int64_t i64;
typedef uint64_t u64;
typedef double f64;
static u64 f64_bits(f64 value) { u64 bits; memcpy(&bits, &value, 8); return bits; }
static f64 f64_from_bits(u64 bits) { f64 value; memcpy(&value, &bits, 8); return value; }
static unsigned f32_bits(float value) { unsigned bits; memcpy(&bits, &value, 4); return bits; }
static float f32_from_bits(unsigned bits) { float value; memcpy(&value, &bits, 4); return value; }
)";

constexpr std::string_view commonTypes = R"(typedef short i16;
typedef unsigned short u16;
typedef int i32;
typedef unsigned int u32;
typedef float f32;
)";

} // namespace

const Dialect& dialectOf(Language language) {
    if (language == Language::Cuda) return cuda;
    return language == Language::OpenCl ? openCl : cpp;
}

std::string preludeOf(Language language, bool fastMath) {
    if (language == Language::Cuda) return concat(cudaPrelude, commonTypes, cudaDefinitions);
    if (language == Language::Cpp) return concat(cppPrelude, commonTypes);
    return concat("#pragma OPENCL FP_CONTRACT ", fastMath ? "ON\n" : "OFF\n", openClPrelude,
                  commonTypes);
}

std::string_view cppEpilogue() {
    return R"(#if defined(__GNUC__)
#pragma GCC diagnostic pop
#endif
#if defined(__clang__)
#pragma float_control(pop)
#elif defined(__GNUC__)
#pragma GCC pop_options
#endif
)";
}

} // namespace brook::emit
