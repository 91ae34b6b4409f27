// What libbrook exports for the Python package alone, beside the C API. The two are built and
// installed together. Each function that can fail reports that as the C++ API does.
#pragma once

#include "api/c/handles.h"

#include <memory>
#include <optional>
#include <string>

namespace brook::binding {

/// What a caller must know of a kernel in order to make and arrange its arguments.
struct KernelFacts {
    /// For each parameter: whether what an output held before the call can matter.
    std::vector<bool> readsOldValues;
    /// It has only elementwise outputs, and cannot tell where in which shape it runs.
    bool ignoresPositions = false;
    /// It can tell an input that is repeated from one that has the call's shape.
    bool seesShapesOfInputs = false;
    bool prints = false;
};
BROOK_API KernelFacts factsOf(const brook_kernel& kernel);

struct Memory {
    void* address;
    const int64_t* strides; ///< In elements, the slowest first.
    bool isReadOnly;
};
/// A stream over host memory or CUDA memory of that device.
/// Gives nothing if no stream can lie in memory like that. Use it under a `QueueVisit`.
BROOK_API std::optional<brook_stream> wrap(const Memory& memory, brook_device* device,
                                           const brook_type& type, const Shape& shape);
/// The same elements, with leading extents of 1 added or dropped.
BROOK_API brook_stream withRank(const brook_stream& given, int rank);
/// Says that the owner's queue waits for all work on a wrapped stream, so releasing it need not.
BROOK_API void noteHandedOver(const brook_stream& wrapped);
/// Nothing will look at this wrapped memory, so the open FusionScope need not store values in it.
BROOK_API void abandon(const brook_stream& wrapped);
/// Throws the failure that has left the stream without values, if there is one.
BROOK_API void requireSound(const brook_stream& given);
/// Collects that failure, and gives its message. Empty if there is none.
BROOK_API std::string takeFailure(const brook_stream& given);
BROOK_API detail::ElementType elementTypeOf(const brook_type& type);

BROOK_API brook_device* defaultDevice();
/// Where wrapped host memory lives.
BROOK_API brook_device* hostDevice();
/// The first of a compound device's parts. Any other device is its own home.
BROOK_API brook_device* homeOf(brook_device* device);
/// Starts the device's queued calls, and gives whether it has nothing left to do.
BROOK_API bool isFinished(brook_device* device);
BROOK_API brook_device* deviceOf(const brook_stream& given);

/// While it lives, the C++ API puts the thread's new streams on that device.
class BROOK_API DeviceVisit {
public:
    explicit DeviceVisit(brook_device* device);
    DeviceVisit(const DeviceVisit&) = delete;
    ~DeviceVisit();

private:
    brook_device* earlier_;
};

/// The thread's work on a GPU comes after what is in the caller's CUDA stream, or goes into that
/// stream if it is being captured as a graph.
class BROOK_API QueueVisit {
public:
    QueueVisit(brook_device* gpu, void* queue);
    QueueVisit(const QueueVisit&) = delete;
    ~QueueVisit();

    bool isCaptured() const { return capture_ != nullptr; }

private:
    std::shared_ptr<void> capture_;
};
/// What the CUDA stream is given from now on waits for the GPU's work so far.
BROOK_API void handOver(brook_device* gpu, void* queue);

// The cache of code that was compiled at run time.
BROOK_API std::optional<std::string> findInCache(std::string_view key);
BROOK_API void storeInCache(std::string_view key, std::string_view code);

/// What BRT_PROFILE would print if the program ended now. Nothing if that is off.
BROOK_API std::optional<std::string> profile();

} // namespace brook::binding
