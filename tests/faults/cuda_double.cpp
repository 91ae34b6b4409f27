// libcuda, for one device on which all work is done at once.
#include "codegen/common/arguments.h"
#include "device/cuda/driver_api.h"
#include "double.h"

#include <bit>
#include <cstdio>
#include <cstring>
#include <functional>
#include <span>
#include <string_view>
#include <utility>

using namespace brook::runtime::cuda;

namespace {

using Launches = std::vector<std::function<void()>>;

constexpr int invalidValue = 1;
constexpr int invalidPtx = 218;
constexpr int unknownError = 999;

int primaryContext = 0;
thread_local Context currentContext = nullptr;

/// It is stricter than the driver, for which some handles bring their own context.
bool lacksContext(std::string_view function) {
    for (const char* start : {"cuInit", "cuDriver", "cuDevice", "cuCtx", "cuGetError"})
        if (function.starts_with(start)) return false;
    return currentContext != reinterpret_cast<Context>(&primaryContext);
}

template <typename Work> int unlessFailing(const char* function, const Work& work) {
    if (driverDouble().fails(function))
        return driverDouble().failsForLackOfMemory ? outOfMemory : unknownError;
    if (lacksContext(function)) return invalidContext;
    if constexpr (std::is_void_v<decltype(work())>)
        return work(), 0;
    else
        return work();
}

template <typename Handle> void make(Handle* handle) {
    *handle = reinterpret_cast<Handle>(&primaryContext);
}
char* at(Address address) { return std::bit_cast<char*>(address); }
char* at(const CopySide& side) {
    return side.memoryType == hostMemory ? static_cast<char*>(side.host) : at(side.device);
}

int allocate(Address* address, size_t bytes) {
    *address = std::bit_cast<Address>(driverDouble().allocate(bytes));
    return *address ? 0 : outOfMemory;
}

int attributeOf(int attribute) {
    if (attribute == multiprocessorCount) return 132;
    if (attribute == mapsMemory) return 0;
    const int capability = driverDouble().computeCapability;
    return attribute == capabilityMajor ? capability / 10 : capability % 10;
}

int loadModule(Module* module, const char* ptx) {
    make(module);
    if (std::string_view(ptx).starts_with("\177ELF")) return 0;
    int release = 0;
    int architecture = 0;
    // NOLINTBEGIN(bugprone-unchecked-string-to-number-conversion): NVRTC wrote it
    std::sscanf(std::strstr(ptx, "release "), "release %d", &release);
    std::sscanf(std::strstr(ptx, ".target sm_"), ".target sm_%d", &architecture);
    // NOLINTEND(bugprone-unchecked-string-to-number-conversion)
    return release * 1000 > driverDouble().cudaVersion ||
                   architecture > driverDouble().computeCapability
               ? invalidPtx
               : 0;
}

std::function<void()> workOf(void** parameters) {
    if (!driverDouble().runsKernels) return [] {};
    brook::codegen::LaunchHeader header;
    std::memcpy(&header, parameters[0], sizeof header);
    return
        [header, from = *static_cast<char**>(parameters[1]),
         to = *static_cast<char**>(parameters[2])] { DriverDouble::increment(&header, from, to); };
}

/// A node's handle is its place in the chain, counted from one.
int addNode(GraphNode* node, Launches& chain, std::span<const GraphNode> after, void** parameters) {
    if ((after.empty() ? 0 : std::bit_cast<size_t>(after[0])) != chain.size()) return invalidValue;
    chain.push_back(workOf(parameters));
    *node = std::bit_cast<GraphNode>(chain.size());
    return 0;
}

void replay(RunnableGraph graph) {
    ++driverDouble().graphLaunches;
    for (const auto& work : *reinterpret_cast<Launches*>(graph)) work();
}

} // namespace

#define DOUBLE(name, parameters, ...)                                                              \
    extern "C" __attribute__((visibility("default"))) int name parameters {                        \
        return unlessFailing(#name, [&] { __VA_ARGS__; });                                         \
    }

// clang-format off
DOUBLE(cuInit, (unsigned))
DOUBLE(cuDriverGetVersion, (int* version), *version = driverDouble().cudaVersion)
DOUBLE(cuGetErrorString, (int, const char** text), *text = "an injected fault")
DOUBLE(cuDeviceGetCount, (int* count), *count = 1)
DOUBLE(cuDeviceGet, (int* device, int), *device = 0)
DOUBLE(cuDeviceGetName, (char* name, int length, int), std::strncpy(name, "Double", length))
DOUBLE(cuDeviceTotalMem_v2, (size_t* bytes, int), *bytes = driverDouble().memoryBytes)
DOUBLE(cuDevicePrimaryCtxRetain, (Context* context, int), *context = reinterpret_cast<Context>(&primaryContext))
DOUBLE(cuDeviceGetAttribute, (int* value, int attribute, int), *value = attributeOf(attribute))
DOUBLE(cuGetExportTable, (const void**, const void*), return invalidValue) // NVRTC calls it.
DOUBLE(cuStreamSynchronize, (Queue))
DOUBLE(cuStreamQuery, (Queue))
DOUBLE(cuStreamIsCapturing, (Queue, int* status), *status = 0)
DOUBLE(cuThreadExchangeStreamCaptureMode, (int*))
DOUBLE(cuMemsetD8Async, (Address, unsigned char, size_t, Queue), return invalidValue) // These three are for captures.
DOUBLE(cuMemcpyDtoDAsync_v2, (Address, Address, size_t, Queue), return invalidValue)
DOUBLE(cuMemcpy2DAsync_v2, (const Copy2d*, Queue), return invalidValue)
DOUBLE(cuStreamCreate, (Queue* queue, unsigned), make(queue))
DOUBLE(cuStreamWaitEvent, (Queue, Event event, unsigned), return event ? 0 : invalidValue)
DOUBLE(cuGraphCreate, (Graph* graph, unsigned), *graph = reinterpret_cast<Graph>(new Launches))
DOUBLE(cuGraphAddKernelNode, (GraphNode* node, Graph graph, const GraphNode* after, size_t count, const KernelNode* kernel),
       return addNode(node, *reinterpret_cast<Launches*>(graph), {after, count}, kernel->parameters))
DOUBLE(cuGraphExecKernelNodeSetParams, (RunnableGraph graph, GraphNode node, const KernelNode* kernel),
       reinterpret_cast<Launches*>(graph)->at(std::bit_cast<size_t>(node) - 1) = workOf(kernel->parameters))
DOUBLE(cuGraphInstantiateWithFlags, (RunnableGraph* runnable, Graph graph, unsigned long long),
       *runnable = reinterpret_cast<RunnableGraph>(new Launches(*reinterpret_cast<Launches*>(graph))))
DOUBLE(cuGraphLaunch, (RunnableGraph graph, Queue), replay(graph))
DOUBLE(cuGraphExecDestroy, (RunnableGraph graph), delete reinterpret_cast<Launches*>(graph))
DOUBLE(cuGraphDestroy, (Graph graph), delete reinterpret_cast<Launches*>(graph))
DOUBLE(cuEventCreate, (Event* event, unsigned), make(event))
DOUBLE(cuEventRecord, (Event event, Queue), return event ? 0 : invalidValue)
DOUBLE(cuEventQuery, (Event))
DOUBLE(cuEventElapsedTime, (float* milliseconds, Event, Event), *milliseconds = 1)
DOUBLE(cuEventDestroy_v2, (Event))
DOUBLE(cuEventSynchronize, (Event))
DOUBLE(cuPointerGetAttribute, (void* value, int attribute, Address),
       return attribute == pointerDevice ? *static_cast<int*>(value) = 0 : invalidValue)
DOUBLE(cuMemHostAlloc, (void** memory, size_t bytes, unsigned), *memory = new char[bytes])
DOUBLE(cuMemAlloc_v2, (Address* address, size_t bytes), return allocate(address, bytes))
DOUBLE(cuMemFree_v2, (Address address), driverDouble().release(at(address)))
DOUBLE(cuMemGetAllocationGranularity, (size_t*, const AllocationProperties*, int), return invalidValue)
DOUBLE(cuMemAddressReserve, (Address*, size_t, size_t, Address, unsigned long long), return invalidValue)
DOUBLE(cuMemAddressFree, (Address, size_t), return invalidValue)
DOUBLE(cuMemCreate, (Allocation*, size_t, const AllocationProperties*, unsigned long long), return invalidValue)
DOUBLE(cuMemRelease, (Allocation), return invalidValue)
DOUBLE(cuMemMap, (Address, size_t, size_t, Allocation, unsigned long long), return invalidValue)
DOUBLE(cuMemUnmap, (Address, size_t), return invalidValue)
DOUBLE(cuMemSetAccess, (Address, size_t, const Access*, size_t), return invalidValue)
DOUBLE(cuMemHostRegister_v2, (void*, size_t, unsigned))
DOUBLE(cuMemHostUnregister, (void*))
DOUBLE(cuDeviceCanAccessPeer, (int* canAccess, int, int), *canAccess = 0)
DOUBLE(cuCtxEnablePeerAccess, (Context, unsigned), return invalidValue)
DOUBLE(cuMemcpyPeer, (Address, Context, Address, Context, size_t), return invalidValue)
DOUBLE(cuMemsetD8_v2, (Address to, unsigned char value, size_t bytes), std::memset(at(to), value, bytes))
DOUBLE(cuMemcpyHtoDAsync_v2, (Address to, const void* from, size_t bytes, Queue), std::memcpy(at(to), from, bytes))
DOUBLE(cuMemcpyDtoHAsync_v2, (void* to, Address from, size_t bytes, Queue), std::memcpy(to, at(from), bytes))
DOUBLE(cuMemcpyHtoD_v2, (Address to, const void* from, size_t bytes), std::memcpy(at(to), from, bytes))
DOUBLE(cuMemcpyDtoH_v2, (void* to, Address from, size_t bytes), std::memcpy(to, at(from), bytes))
DOUBLE(cuMemcpyDtoD_v2, (Address to, Address from, size_t bytes), std::memcpy(at(to), at(from), bytes))
DOUBLE(cuMemcpy2DUnaligned_v2, (const Copy2d* copy),
       DriverDouble::copyRows(at(copy->to), copy->to.pitch, at(copy->from), copy->from.pitch, copy->rowBytes, copy->rowCount))
DOUBLE(cuModuleLoadDataEx, (Module* module, const void* ptx, unsigned, int*, void**),
       return loadModule(module, static_cast<const char*>(ptx)))
DOUBLE(cuModuleGetFunction, (Function* function, Module, const char*), make(function))
DOUBLE(cuLaunchKernel, (Function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Queue,
                        void** parameters, void**), workOf(parameters)())
// clang-format on

// Of the three calls around all other work, only that which enters our context may fail. Failing
// each of them in turn would double the time of the tests.
extern "C" __attribute__((visibility("default"))) int cuCtxGetCurrent(Context* context) {
    *context = currentContext;
    return 0;
}

extern "C" __attribute__((visibility("default"))) int cuCtxSetCurrent(Context context) {
    const auto set = [&] { currentContext = context; };
    return context ? unlessFailing(__func__, set) : (set(), 0);
}
