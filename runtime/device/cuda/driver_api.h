// The part of CUDA's driver interface that is used, so that building needs no CUDA toolkit.
#pragma once

#include <array>
#include <cstddef>

namespace brook::runtime::cuda {

using Address = unsigned long long;
using Allocation = unsigned long long;
using Context = struct ContextObject*;
using Module = struct ModuleObject*;
using Function = struct FunctionObject*;
using Queue = struct QueueObject*;
using Event = struct EventObject*;
using Graph = struct GraphObject*;
using GraphNode = struct GraphNodeObject*;
using RunnableGraph = struct RunnableGraphObject*;

constexpr int outOfMemory = 2;
constexpr int deinitialized = 4;
constexpr int invalidContext = 201;
constexpr int notReady = 600;
constexpr int peerIsEnabled = 704;
constexpr int hostMemory = 1;
constexpr int deviceMemory = 2;
constexpr unsigned independentQueue = 1;
constexpr unsigned untimedEvent = 2;
constexpr int multiprocessorCount = 16;
constexpr int capabilityMajor = 75;
constexpr int capabilityMinor = 76;
constexpr int mapsMemory = 102;
constexpr unsigned forAllContexts = 1;
constexpr int pointerDevice = 9;
constexpr int pointerRangeStart = 11;
constexpr int pointerRangeBytes = 12;
constexpr int jitErrorLog = 5;
constexpr int jitErrorLogBytes = 6;

struct CopySide {
    size_t xBytes = 0;
    size_t y = 0;
    int memoryType = 0;
    void* host = nullptr;
    Address device = 0;
    void* array = nullptr;
    size_t pitch = 0;
};

struct Copy2d {
    CopySide from;
    CopySide to;
    size_t rowBytes = 0;
    size_t rowCount = 0;
};

struct Location {
    int type = 1; ///< A device.
    int id = 0;
};

struct AllocationProperties {
    int type = 1; ///< It never moves.
    int handleTypes = 0;
    Location location;
    void* windowsData = nullptr;
    std::array<unsigned char, 8> flags{};
};

struct Access {
    Location location;
    int flags = 3; ///< To read and to write.
};

/// The first version, which every driver takes.
struct KernelNode {
    Function function = nullptr;
    std::array<unsigned, 3> grid{};
    std::array<unsigned, 3> group{1, 1, 1};
    unsigned sharedBytes = 0;
    void** parameters = nullptr;
    void** extra = nullptr;
};

// X(name, symbol, parameters...). Each gives a status, which is zero for success.
#define BROOK_CUDA_FUNCTIONS(X)                                                                    \
    X(cuInit, cuInit, unsigned)                                                                    \
    X(cuDriverGetVersion, cuDriverGetVersion, int*)                                                \
    X(cuGetErrorString, cuGetErrorString, int, const char**)                                       \
    X(cuDeviceGetCount, cuDeviceGetCount, int*)                                                    \
    X(cuDeviceGet, cuDeviceGet, int*, int)                                                         \
    X(cuDeviceGetName, cuDeviceGetName, char*, int, int)                                           \
    X(cuDeviceGetAttribute, cuDeviceGetAttribute, int*, int, int)                                  \
    X(cuDeviceTotalMem, cuDeviceTotalMem_v2, size_t*, int)                                         \
    X(cuDevicePrimaryCtxRetain, cuDevicePrimaryCtxRetain, Context*, int)                           \
    X(cuCtxGetCurrent, cuCtxGetCurrent, Context*)                                                  \
    X(cuCtxSetCurrent, cuCtxSetCurrent, Context)                                                   \
    X(cuStreamSynchronize, cuStreamSynchronize, Queue)                                             \
    X(cuStreamQuery, cuStreamQuery, Queue)                                                         \
    X(cuStreamIsCapturing, cuStreamIsCapturing, Queue, int*)                                       \
    X(cuThreadExchangeStreamCaptureMode, cuThreadExchangeStreamCaptureMode, int*)                  \
    X(cuMemsetD8Async, cuMemsetD8Async, Address, unsigned char, size_t, Queue)                     \
    X(cuMemcpyDtoDAsync, cuMemcpyDtoDAsync_v2, Address, Address, size_t, Queue)                    \
    X(cuMemcpy2DAsync, cuMemcpy2DAsync_v2, const Copy2d*, Queue)                                   \
    X(cuStreamCreate, cuStreamCreate, Queue*, unsigned)                                            \
    X(cuStreamWaitEvent, cuStreamWaitEvent, Queue, Event, unsigned)                                \
    X(cuGraphCreate, cuGraphCreate, Graph*, unsigned)                                              \
    X(cuGraphAddKernelNode, cuGraphAddKernelNode, GraphNode*, Graph, const GraphNode*, size_t,     \
      const KernelNode*)                                                                           \
    X(cuGraphExecKernelNodeSetParams, cuGraphExecKernelNodeSetParams, RunnableGraph, GraphNode,    \
      const KernelNode*)                                                                           \
    X(cuGraphInstantiateWithFlags, cuGraphInstantiateWithFlags, RunnableGraph*, Graph,             \
      unsigned long long)                                                                          \
    X(cuGraphLaunch, cuGraphLaunch, RunnableGraph, Queue)                                          \
    X(cuGraphExecDestroy, cuGraphExecDestroy, RunnableGraph)                                       \
    X(cuGraphDestroy, cuGraphDestroy, Graph)                                                       \
    X(cuEventCreate, cuEventCreate, Event*, unsigned)                                              \
    X(cuEventRecord, cuEventRecord, Event, Queue)                                                  \
    X(cuEventQuery, cuEventQuery, Event)                                                           \
    X(cuEventElapsedTime, cuEventElapsedTime, float*, Event, Event)                                \
    X(cuEventDestroy, cuEventDestroy_v2, Event)                                                    \
    X(cuPointerGetAttribute, cuPointerGetAttribute, void*, int, Address)                           \
    X(cuEventSynchronize, cuEventSynchronize, Event)                                               \
    X(cuMemHostAlloc, cuMemHostAlloc, void**, size_t, unsigned)                                    \
    X(cuMemcpyHtoDAsync, cuMemcpyHtoDAsync_v2, Address, const void*, size_t, Queue)                \
    X(cuMemcpyDtoHAsync, cuMemcpyDtoHAsync_v2, void*, Address, size_t, Queue)                      \
    X(cuMemAlloc, cuMemAlloc_v2, Address*, size_t)                                                 \
    X(cuMemFree, cuMemFree_v2, Address)                                                            \
    X(cuMemGetAllocationGranularity, cuMemGetAllocationGranularity, size_t*,                       \
      const AllocationProperties*, int)                                                            \
    X(cuMemAddressReserve, cuMemAddressReserve, Address*, size_t, size_t, Address,                 \
      unsigned long long)                                                                          \
    X(cuMemAddressFree, cuMemAddressFree, Address, size_t)                                         \
    X(cuMemCreate, cuMemCreate, Allocation*, size_t, const AllocationProperties*,                  \
      unsigned long long)                                                                          \
    X(cuMemRelease, cuMemRelease, Allocation)                                                      \
    X(cuMemMap, cuMemMap, Address, size_t, size_t, Allocation, unsigned long long)                 \
    X(cuMemUnmap, cuMemUnmap, Address, size_t)                                                     \
    X(cuMemSetAccess, cuMemSetAccess, Address, size_t, const Access*, size_t)                      \
    X(cuMemHostRegister, cuMemHostRegister_v2, void*, size_t, unsigned)                            \
    X(cuMemHostUnregister, cuMemHostUnregister, void*)                                             \
    X(cuDeviceCanAccessPeer, cuDeviceCanAccessPeer, int*, int, int)                                \
    X(cuCtxEnablePeerAccess, cuCtxEnablePeerAccess, Context, unsigned)                             \
    X(cuMemcpyPeer, cuMemcpyPeer, Address, Context, Address, Context, size_t)                      \
    X(cuMemsetD8, cuMemsetD8_v2, Address, unsigned char, size_t)                                   \
    X(cuMemcpyHtoD, cuMemcpyHtoD_v2, Address, const void*, size_t)                                 \
    X(cuMemcpyDtoH, cuMemcpyDtoH_v2, void*, Address, size_t)                                       \
    X(cuMemcpyDtoD, cuMemcpyDtoD_v2, Address, Address, size_t)                                     \
    X(cuMemcpy2DUnaligned, cuMemcpy2DUnaligned_v2, const Copy2d*)                                  \
    X(cuModuleLoadDataEx, cuModuleLoadDataEx, Module*, const void*, unsigned, int*, void**)        \
    X(cuModuleGetFunction, cuModuleGetFunction, Function*, Module, const char*)                    \
    X(cuLaunchKernel, cuLaunchKernel, Function, unsigned, unsigned, unsigned, unsigned, unsigned,  \
      unsigned, unsigned, Queue, void**, void**)

} // namespace brook::runtime::cuda
