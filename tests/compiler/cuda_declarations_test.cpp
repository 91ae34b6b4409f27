// Holds our declarations of CUDA's functions against the toolkit's headers.
#include "codegen/gpu/nvrtc_api.h"
#include "device/cuda/driver_api.h"

#include <gtest/gtest.h>

#if __has_include(<cuda.h>) && __has_include(<nvrtc.h>)
#include <cuda.h>
#include <nvrtc.h>

// Drivers before CUDA 12.8 have only the first version, whose parameters are the same.
#undef cuEventElapsedTime
extern "C" CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end);
// Drivers before CUDA 12 have only the first version of these.
#undef cuGraphAddKernelNode
#undef cuGraphExecKernelNodeSetParams
extern "C" CUresult cuGraphAddKernelNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
                                         size_t count, const CUDA_KERNEL_NODE_PARAMS_v1* launch);
extern "C" CUresult cuGraphExecKernelNodeSetParams(CUgraphExec graph, CUgraphNode node,
                                                   const CUDA_KERNEL_NODE_PARAMS_v1* launch);

namespace {

using namespace brook::runtime::cuda;
using brook::gpu::NvrtcProgram;

/// What the calling convention sees of a type. Handles and enumerations have other names here.
template <typename T> std::string passedAs() {
    if constexpr (std::is_pointer_v<T>) {
        using Target = std::remove_pointer_t<T>;
        if constexpr (std::is_scalar_v<Target>)
            return "pointer to " + passedAs<Target>();
        else
            return "pointer";
    } else {
        return std::to_string(sizeof(T)) + " bytes";
    }
}

template <typename Result, typename... Parameters>
std::vector<std::string> signatureOf(Result (* /*function*/)(Parameters...)) {
    return {passedAs<Result>(), passedAs<Parameters>()...};
}

#define BROOK_SPELL(text) #text
#define BROOK_EXPECT_SIGNATURE(name, result, ...)                                                  \
    EXPECT_EQ(signatureOf(static_cast<result (*)(__VA_ARGS__)>(nullptr)),                          \
              signatureOf(decltype(&name){}))                                                      \
        << #name;

TEST(CudaDeclarations, DriverFunctionsAndTheirVersionsMatch){
#define BROOK_EXPECT(name, symbol, ...)                                                            \
    EXPECT_STREQ(#symbol, BROOK_SPELL(name));                                                      \
    BROOK_EXPECT_SIGNATURE(name, int, __VA_ARGS__)
    BROOK_CUDA_FUNCTIONS(BROOK_EXPECT)}

TEST(CudaDeclarations, NvrtcFunctionsMatch){BROOK_NVRTC_FUNCTIONS(BROOK_EXPECT_SIGNATURE)}

TEST(CudaDeclarations, ConstantsAndLayoutsMatch) {
    EXPECT_EQ(outOfMemory, CUDA_ERROR_OUT_OF_MEMORY);
    EXPECT_EQ(deinitialized, CUDA_ERROR_DEINITIALIZED);
    EXPECT_EQ(invalidContext, CUDA_ERROR_INVALID_CONTEXT);
    EXPECT_EQ(capabilityMajor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
    EXPECT_EQ(capabilityMinor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    EXPECT_EQ(notReady, CUDA_ERROR_NOT_READY);
    EXPECT_EQ(hostMemory, CU_MEMORYTYPE_HOST);
    EXPECT_EQ(deviceMemory, CU_MEMORYTYPE_DEVICE);
    EXPECT_EQ(independentQueue, CU_STREAM_NON_BLOCKING);
    EXPECT_EQ(untimedEvent, CU_EVENT_DISABLE_TIMING);
    EXPECT_EQ(pointerDevice, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL);
    EXPECT_EQ(pointerRangeStart, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR);
    EXPECT_EQ(pointerRangeBytes, CU_POINTER_ATTRIBUTE_RANGE_SIZE);
    EXPECT_EQ(jitErrorLog, CU_JIT_ERROR_LOG_BUFFER);
    EXPECT_EQ(jitErrorLogBytes, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
    EXPECT_EQ(peerIsEnabled, CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED);
    EXPECT_EQ(mapsMemory, CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED);
    EXPECT_EQ(forAllContexts, CU_MEMHOSTREGISTER_PORTABLE);
    EXPECT_EQ(Location().type, CU_MEM_LOCATION_TYPE_DEVICE);
    EXPECT_EQ(AllocationProperties().type, CU_MEM_ALLOCATION_TYPE_PINNED);
    EXPECT_EQ(Access().flags, CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
    EXPECT_EQ(sizeof(AllocationProperties), sizeof(CUmemAllocationProp));
    EXPECT_EQ(offsetof(AllocationProperties, location), offsetof(CUmemAllocationProp, location));
    EXPECT_EQ(sizeof(Access), sizeof(CUmemAccessDesc));
    EXPECT_EQ(sizeof(Copy2d), sizeof(CUDA_MEMCPY2D));
    EXPECT_EQ(offsetof(Copy2d, from.memoryType), offsetof(CUDA_MEMCPY2D, srcMemoryType));
    EXPECT_EQ(offsetof(Copy2d, from.host), offsetof(CUDA_MEMCPY2D, srcHost));
    EXPECT_EQ(offsetof(Copy2d, to.device), offsetof(CUDA_MEMCPY2D, dstDevice));
    EXPECT_EQ(offsetof(Copy2d, to.pitch), offsetof(CUDA_MEMCPY2D, dstPitch));
    EXPECT_EQ(offsetof(Copy2d, rowBytes), offsetof(CUDA_MEMCPY2D, WidthInBytes));
    EXPECT_EQ(sizeof(KernelNode), sizeof(CUDA_KERNEL_NODE_PARAMS_v1));
    EXPECT_EQ(offsetof(KernelNode, group), offsetof(CUDA_KERNEL_NODE_PARAMS_v1, blockDimX));
    EXPECT_EQ(offsetof(KernelNode, parameters), offsetof(CUDA_KERNEL_NODE_PARAMS_v1, kernelParams));
}

} // namespace
#else
TEST(CudaDeclarations, Match) { GTEST_SKIP() << "there is no CUDA toolkit"; }
#endif
