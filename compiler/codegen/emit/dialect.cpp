#include "codegen/emit/dialect.h"

#include "support/text.h"

namespace brook::emit {
namespace {

constexpr Dialect cuda{
    .globalSpace = "",
    .sharedSpace = "__shared__ __align__(16) ",
    .sharedPointerSpace = "",
    .tableSpace = "static __device__ const ",
    .restrictKeyword = "__restrict__ ",
    .floatFunctionSuffix = "f",
    .replacedBuiltin = "",
    .shortFunction = "static __device__ __forceinline__ ",
    .longFunction = "static __device__ __noinline__ ",
    .lane = {"threadIdx.x", "threadIdx.y", "threadIdx.z"},
    .group = {"blockIdx.x", "blockIdx.y", "blockIdx.z"},
    .barrier = "__syncthreads()",
};

constexpr Dialect openCl{
    .globalSpace = "__global ",
    .sharedSpace = "__local __attribute__((aligned(16))) ",
    .sharedPointerSpace = "__local ",
    .tableSpace = "__constant ",
    .restrictKeyword = "restrict ",
    .floatFunctionSuffix = "",
    .replacedBuiltin = "fmod",
    .shortFunction = "static ",
    .longFunction = "static ",
    .lane = {"get_local_id(0)", "get_local_id(1)", "get_local_id(2)"},
    .group = {"get_group_id(0)", "get_group_id(1)", "get_group_id(2)"},
    .barrier = "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)",
};

constexpr Dialect cpp{
    .globalSpace = "",
    .sharedSpace = "",
    .sharedPointerSpace = "",
    .tableSpace = "static const ",
    .restrictKeyword = "",
    .floatFunctionSuffix = "f",
    .replacedBuiltin = "",
    .shortFunction = "",
    .longFunction = "",
    .lane = {"0", "0", "0"},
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
#define popcount_u32 __popc
#define popcount_u64 __popcll
#define clz_u32 __clz
#define clz_u64 __clzll
)";

constexpr std::string_view cudaDefinitions = R"(typedef double f64;
VECTORS(i8) VECTORS(u8) VECTORS(i16) VECTORS(u16) VECTORS(i32) VECTORS(u32) VECTORS(f32)
typedef longlong2 i64x2;
typedef ulonglong2 u64x2;
typedef double2 f64x2;
EXTREME(min, f32, "f") EXTREME(max, f32, "f") EXTREME(min, f64, "d") EXTREME(max, f64, "d")
static __device__ __forceinline__ f32 fromhalf(u16 h) {
  f32 x;
  asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(h));
  return x;
}
static __device__ __forceinline__ u16 tohalf(f32 x) {
  u16 h;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(h) : "f"(x));
  return h;
}
template <class T> struct Bits { typedef T Type; };
template <> struct Bits<i32> { typedef u32 Type; };
template <> struct Bits<i64> { typedef u64 Type; };
template <class T> using BitsOf = typename Bits<T>::Type;
template <class T> __device__ __forceinline__ BitsOf<T>* as_bits(T* p) { return (BitsOf<T>*)p; }
template <class T> __device__ __forceinline__ T add_to(T* p, T x) {
  return atomicAdd(as_bits(p), (BitsOf<T>)x);
}
// The instruction flushes subnormals, which cannot matter beside an addend this large. Adding a
// zero changes only a negative zero.
template <> __device__ __forceinline__ f32 add_to(f32* p, f32 x) {
  if (fabsf(x) >= 1e-30f) return atomicAdd(p, x);
  if (x == 0) return f32_from_bits(atomicCAS((u32*)p, 0x80000000u, f32_bits(x)));
  for (u32 old = 0, found;; old = found)
    if ((found = atomicCAS((u32*)p, old, f32_bits(f32_from_bits(old) + x))) == old)
      return f32_from_bits(old);
}
#if __CUDA_ARCH__ < 600
template <> __device__ __forceinline__ f64 add_to(f64* p, f64 x) {
  for (u64 old = 0, found;; old = found)
    if ((found = atomicCAS((u64*)p, old, f64_bits(f64_from_bits(old) + x))) == old)
      return f64_from_bits(old);
}
#endif
// Neighbouring threads with one address add their values up first, and the first of them goes on.
template <class T> __device__ __forceinline__ T add_together(T* p, T x) {
  if (__activemask() == ~0u) {
    const u32 lane = threadIdx.x % 32;
    const bool leads = __shfl_up_sync(~0u, (u64)p, 1) != (u64)p || lane == 0;
    const u32 leaders = __ballot_sync(~0u, leads);
    if (__popc(leaders) <= 24) {
      const u32 followers = __ffs((leaders >> 1 | 1u << 31) >> lane) - 1;
      for (u32 step = 1; step < 32; step *= 2) {
        const T more = __shfl_down_sync(~0u, x, step);
        if (step <= followers) x = (BitsOf<T>)x + (BitsOf<T>)more;
      }
      if (!leads) return 0;
    }
  }
  return add_to(p, x);
}
#define brook_atomic_add(bits, p, x) add_to(p, x)
// In shared memory, the instruction keeps subnormals.
template <class T> __device__ __forceinline__ T add_to_shared(T* p, T x) { return add_to(p, x); }
template <> __device__ __forceinline__ f32 add_to_shared(f32* p, f32 x) { return atomicAdd(p, x); }
#define brook_atomic_add_shared(bits, p, x) add_to_shared(p, x)
#define brook_atomic_add_unread(bits, p, x) add_together(p, x)
#define brook_atomic_min(bits, p, x) atomicMin(p, x)
#define brook_atomic_max(bits, p, x) atomicMax(p, x)
#define brook_atomic_and(bits, p, x) atomicAnd(as_bits(p), (u##bits)x)
#define brook_atomic_or(bits, p, x) atomicOr(as_bits(p), (u##bits)x)
#define brook_atomic_xor(bits, p, x) atomicXor(as_bits(p), (u##bits)x)
#define brook_atomic_replace(bits, p, x) atomicExch(as_bits(p), (u##bits)x)
#define brook_atomic_replace_if_equal(bits, p, e, x) atomicCAS(as_bits(p), (u##bits)e, (u##bits)x)
)";

// NVRTC's fast powf is exp2(y * log2(x)), which is NaN for a negative x and for 0 to the 0.
constexpr std::string_view cudaFastPow =
    R"(static __device__ __forceinline__ f32 pow_f32(f32 x, f32 y) {
  const f32 size = y == 0 || fabsf(x) == 1 ? 1.0f : __powf(fabsf(x), y);
  if (truncf(y) != y) return x < 0 && !isinf(x) ? f32_from_bits(0x7fc00000u) : size;
  return truncf(0.5f * y) != 0.5f * y ? copysignf(size, x) : size;
}
#define HAS_pow_f32
)";

// OPAQUE_ZERO is a zero that the device's compiler cannot fold: every launch has three dimensions,
// which it does not know.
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
#define popcount_u32 popcount
#define popcount_u64 popcount
#define clz_u32 clz
#define clz_u64 clz
#define OPAQUE_ZERO (get_work_dim() - 3)
#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif
#ifdef cl_khr_int64_extended_atomics
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#endif
#define ATOMIC32(name) atomic##name
#define ATOMIC64(name) atom##name
#define brook_atomic_add(bits, p, x) ATOMIC##bits(_add)(p, x)
#define brook_atomic_add_unread brook_atomic_add
#define brook_atomic_add_shared brook_atomic_add
#define brook_atomic_min(bits, p, x) ATOMIC##bits(_min)(p, x)
#define brook_atomic_max(bits, p, x) ATOMIC##bits(_max)(p, x)
#define brook_atomic_and(bits, p, x) ATOMIC##bits(_and)(p, x)
#define brook_atomic_or(bits, p, x) ATOMIC##bits(_or)(p, x)
#define brook_atomic_xor(bits, p, x) ATOMIC##bits(_xor)(p, x)
#define brook_atomic_replace(bits, p, x) ATOMIC##bits(_xchg)(p, x)
#define brook_atomic_replace_if_equal(bits, p, e, x) ATOMIC##bits(_cmpxchg)(p, e, x)
)";

// Mesa's fmod and that of Intel's CPU runtime are wrong near the subnormals. There, this one
// divides the significands as integers. M is the number of bits in the fraction.
constexpr std::string_view openClFmod = R"(#define FMOD(T, U, M) \
  T fmod_##T(T x, T y) { \
    const U all = ~(U)0 >> 1, one = (U)1 << M, infinity = all - (one - 1); \
    U a = T##_bits(x) & all, b = T##_bits(y) & all; \
    if (min(a, b) >= (M + 2) * one || b == 0 || a >= infinity || b > infinity) return fmod(x, y); \
    if (a < b) return x; \
    U high = max(a >> M, (U)1) - 1, low = max(b >> M, (U)1) - 1; \
    b -= low << M; \
    a = (a - (high << M)) % b; \
    for (; high > low; --high) a = 2 * a - (2 * a >= b ? b : 0); \
    for (; low > 0 && a < one; --low) a *= 2; \
    return T##_from_bits((T##_bits(x) & ~all) | (a + (low << M))); \
  }
FMOD(f32, u32, 23)
#ifdef cl_khr_fp64
FMOD(f64, u64, 52)
#endif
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
template <class T> static T keep_extreme(T* p, T x, bool lowest) {
  T old = __atomic_load_n(p, __ATOMIC_RELAXED);
  while ((lowest ? x < old : x > old) &&
         !__atomic_compare_exchange_n(p, &old, x, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {}
  return old;
}
#define brook_atomic_add(bits, p, x) __atomic_fetch_add(p, x, __ATOMIC_RELAXED)
#define brook_atomic_add_unread brook_atomic_add
#define brook_atomic_add_shared brook_atomic_add
#define brook_atomic_min(bits, p, x) keep_extreme(p, x, true)
#define brook_atomic_max(bits, p, x) keep_extreme(p, x, false)
#define brook_atomic_and(bits, p, x) __atomic_fetch_and(p, x, __ATOMIC_RELAXED)
#define brook_atomic_or(bits, p, x) __atomic_fetch_or(p, x, __ATOMIC_RELAXED)
#define brook_atomic_xor(bits, p, x) __atomic_fetch_xor(p, x, __ATOMIC_RELAXED)
#define brook_atomic_replace(bits, p, x) __atomic_exchange_n(p, x, __ATOMIC_RELAXED)
#define brook_atomic_replace_if_equal(bits, p, e, x) __sync_val_compare_and_swap(p, e, x)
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
    if (language == Language::Cuda)
        return concat(cudaPrelude, commonTypes, cudaDefinitions, fastMath ? cudaFastPow : "");
    if (language == Language::Cpp) return concat(cppPrelude, commonTypes);
    return concat("#pragma OPENCL FP_CONTRACT ", fastMath ? "ON\n" : "OFF\n", openClPrelude,
                  commonTypes, openClFmod);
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
