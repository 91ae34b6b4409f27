#include "frontend/scan/foreign_names.h"

#include "frontend/scan/builtin_names.h"
#include "frontend/scan/types.h"
#include "ir/builtins.h"
#include "support/text.h"

#include <array>
#include <optional>

namespace brook::frontend {
namespace {

struct Advice {
    std::string_view names;
    std::string_view text;
};

constexpr std::array foreignNames{
    Advice{"threadIdx get_local_id gl_LocalInvocationID gl_LocalInvocationIndex SV_GroupThreadID "
           "SV_GroupIndex",
           "use 'instanceInGroup()', or 'instance()' for the position in the whole call"},
    Advice{"blockIdx get_group_id gl_WorkGroupID SV_GroupID",
           "use 'groupNumber()', or 'instance()' for the position in the whole call"},
    Advice{
        "blockDim get_local_size gl_WorkGroupSize warpSize __launch_bounds__ numthreads",
        "'Attribute[GroupSize(x, y, z)]' sets a group's size, and 'instance()' gives the position"},
    Advice{"gridDim get_global_size get_num_groups gl_NumWorkGroups textureSize imageSize "
           "get_image_width get_image_height get_image_dim",
           "use 'extent(stream)'"},
    Advice{
        "get_global_id get_global_linear_id gl_GlobalInvocationID gl_FragCoord SV_DispatchThreadID",
        "use 'instance()'"},
    Advice{"__syncthreads __syncwarp __threadfence_block barrier work_group_barrier mem_fence "
           "memoryBarrierShared groupMemoryBarrier GroupMemoryBarrierWithGroupSync "
           "AllMemoryBarrierWithGroupSync",
           "use 'syncGroup()'"},
    Advice{"__shared__ __local groupshared", "use 'shared'"},
    Advice{"__global__ __device__ __kernel", "use 'kernel'"},
    Advice{"__global __constant __constant__ __ldg", "use a gather array, as in 'float g[]'"},
    Advice{"tex1D tex2D tex3D texture texture2D textureLod read_imagef",
           "use 'sample(array, position)'"},
    Advice{"tex1Dfetch texelFetch imageLoad", "use a subscript of a gather array"},
    Advice{"__shfl __shfl_sync __shfl_up_sync __shfl_down_sync __shfl_xor_sync sub_group_broadcast "
           "work_group_broadcast subgroupShuffle subgroupBroadcast WaveReadLaneAt",
           "use 'groupShuffle'"},
    Advice{"__reduce_add_sync work_group_reduce_add sub_group_reduce_add subgroupAdd WaveActiveSum",
           "use 'groupSum'"},
    Advice{"__reduce_min_sync __all_sync work_group_reduce_min sub_group_reduce_min subgroupMin "
           "WaveActiveMin",
           "use 'groupMin'"},
    Advice{"__reduce_max_sync __any_sync work_group_reduce_max sub_group_reduce_max subgroupMax "
           "WaveActiveMax",
           "use 'groupMax'"},
    Advice{"work_group_scan_exclusive_add sub_group_scan_exclusive_add subgroupExclusiveAdd "
           "WavePrefixSum",
           "use 'groupPrefixSum'"},
    Advice{"atomicSub atomicInc atomicDec atomic_add atomic_sub atomic_inc atomic_dec atom_add "
           "InterlockedAdd",
           "use 'atomicAdd'"},
    Advice{"atomic_min atom_min InterlockedMin", "use 'atomicMin'"},
    Advice{"atomic_max atom_max InterlockedMax", "use 'atomicMax'"},
    Advice{"atomic_and InterlockedAnd", "use 'atomicAnd'"},
    Advice{"atomic_or InterlockedOr", "use 'atomicOr'"},
    Advice{"atomic_xor InterlockedXor", "use 'atomicXor'"},
    Advice{"atomic_xchg InterlockedExchange", "use 'atomicExchange'"},
    Advice{"atomic_cmpxchg atomicCompSwap InterlockedCompareExchange",
           "use 'atomicCompareAndSwap'"},
    Advice{"__popc __popcll __builtin_popcount __builtin_popcountl __builtin_popcountll bitCount "
           "countbits",
           "use 'popcount'"},
    Advice{"__clz __clzll __builtin_clz __builtin_clzl __builtin_clzll countl_zero", "use 'clz'"},
    Advice{"findMSB firstbithigh", "use '31 - clz(x)'"},
    Advice{"__builtin_ctz __builtin_ctzl __builtin_ctzll countr_zero findLSB firstbitlow",
           "use 'ctz'"},
    Advice{"__ffs __ffsll", "use 'x == 0 ? 0 : ctz(x) + 1'"},
    Advice{"__mulhi __umulhi __mul64hi __umul64hi umulExtended imulExtended", "use 'mul_hi'"},
    Advice{"__funnelshift_l __funnelshift_r rotl rotr", "use 'rotate', which turns to the left"},
    Advice{"__float_as_uint floatBitsToUint asuint", "use 'as_uint'"},
    Advice{"__float_as_int floatBitsToInt asint", "use 'as_int'"},
    Advice{"__int_as_float __uint_as_float intBitsToFloat uintBitsToFloat asfloat",
           "use 'as_float'"},
    Advice{"__double_as_longlong", "use 'as_long'"},
    Advice{"__longlong_as_double asdouble", "use 'as_double'"},
    Advice{"mix", "use 'lerp'"},
    Advice{"fract", "use 'frac'"},
    Advice{"inversesqrt __frsqrt_rn", "use 'rsqrt'"},
    Advice{"mad __fmaf_rn __fma_rn", "use 'fma'"},
    Advice{"mod", "use 'x - y * floor(x / y)', or 'wrap(i, n)' for integers"},
    Advice{"roundEven __float2int_rn", "use 'rint'"},
    Advice{"powr pown", "use 'pow'"},
    Advice{"exp10 exp10f __exp10f native_exp10", "use 'pow(10, x)'"},
    Advice{"rcp native_recip half_recip __frcp_rn", "use '1 / x'"},
    Advice{"__fdividef native_divide half_divide", "use '/'"},
    Advice{"__mul24 __umul24 mul24 mad24", "use '*'"},
    Advice{"__fsqrt_rn", "use 'sqrt'"},
    Advice{"select", "use 'condition ? a : b'"},
    Advice{"norm3df", "use 'length'"},
    Advice{"__half2float __float2half vload_half vstore_half f16tof32 f32tof16",
           "use a cast from or to 'half'"},
    Advice{"__half", "use 'half'"},
    Advice{"nexttoward nexttowardf", "use 'nextafter'"},
    Advice{"nan nanf CUDART_NAN_F", "use 'NAN'"},
    Advice{"CUDART_INF_F", "use 'INFINITY'"},
    Advice{"CUDART_PI_F M_PI_F", "use 'M_PIf'"},
    Advice{"curand curand_uniform curand_normal rand", "use 'philox'"},
};

/// A family of names, each of which is one of ours with another start.
struct Respelling {
    std::string_view theirs;
    std::string_view ours;
    std::string_view note{};
};

constexpr std::string_view approximations = "; --fast-math allows approximations";
constexpr std::array respellings{
    Respelling{"vec", "float"},
    Respelling{"dvec", "double"},
    Respelling{"ivec", "int"},
    Respelling{"uvec", "uint"},
    Respelling{"bvec", "bool"},
    Respelling{"make_", ""},
    Respelling{"convert_", ""},
    Respelling{"fast_", ""},
    Respelling{"__", "", approximations},
    Respelling{"native_", "", approximations},
    Respelling{"half_", "", approximations},
};

/// Without an `f` that we do not have, C's `l`, or the count that OpenCL adds to `as_float`.
std::optional<std::string> withoutSuffix(const std::string& name) {
    const std::string stem = name.substr(0, name.size() - 1);
    const auto builtin = ir::builtinSpelled(stem);
    const std::string_view suffixes = stem.starts_with("as_") ? "234" : "fl";
    const bool fits = builtin && suffixes.find(name.back()) != std::string_view::npos;
    return fits ? std::optional(stem) : std::nullopt;
}

std::optional<std::string> adviceOn(const std::string& name) {
    if (name.empty()) return std::nullopt;
    for (const auto& [names, text] : foreignNames)
        if (concat(' ', names, ' ').find(concat(' ', name, ' ')) != std::string::npos)
            return std::string(text);
    for (const auto& [theirs, ours, note] : respellings) {
        if (!name.starts_with(theirs) || name == theirs) continue;
        const std::string own = concat(ours, name.substr(theirs.size()));
        if (const auto known = isBuiltinName(own) ? own : withoutSuffix(own))
            return concat("use ", quoted(*known), note);
    }
    const auto own = withoutSuffix(name);
    return own ? std::optional(concat("use ", quoted(*own))) : std::nullopt;
}

} // namespace

std::string messageOnUnknownName(const std::string& name, const std::string& otherwise) {
    const auto advice = adviceOn(name);
    return advice ? concat("Brook has no ", quoted(name), "; ", *advice) : otherwise;
}

} // namespace brook::frontend
