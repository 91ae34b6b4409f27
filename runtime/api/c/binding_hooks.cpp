#include "api/c/binding_hooks.h"

#include "api/c/types.h"
#include "api/interop/foreign_memory.h"
#include "api/stream_handle.h"
#include "api/whole_device.h"
#include "base/observe/recorder.h"
#include "device/code_cache.h"
#include "device/cuda/capture.h"
#include "graph/graph.h"
#include "kernel/loaded_kernel.h"
#include "slabs/current_device.h"

namespace brook::binding {
namespace {

using detail::StreamHandle;
using runtime::attempt;

runtime::Device& deviceBehind(brook_device* device) {
    return *reinterpret_cast<runtime::Device*>(device);
}

runtime::StreamCell& cellBehind(const brook_stream& given) {
    return *StreamHandle::viewOf(given.stream)->cell;
}

} // namespace

KernelFacts factsOf(const brook_kernel& kernel) {
    KernelFacts facts;
    attempt("loading a kernel", BR_ERROR_KERNEL, [&] {
        const auto& callee = *static_cast<const runtime::c::Callee*>(kernel.internal);
        const auto& loaded = runtime::LoadedKernel::of(callee.kernel.image());
        const auto has = [&](const auto& test) {
            return std::ranges::any_of(loaded.ir.parameters, test);
        };
        for (size_t index = 0; index < kernel.parameter_count; ++index)
            facts.readsOldValues.push_back(loaded.readsOldValues(static_cast<int>(index)));
        facts.prints = !loaded.ir.messages.empty();
        facts.seesShapesOfInputs = loaded.traits.usesIndexOf || has([](const ir::Parameter& each) {
                                       return each.role == ir::Role::Shape;
                                   });
        facts.ignoresPositions =
            !facts.seesShapesOfInputs && !loaded.traits.usesPosition &&
            loaded.traits.groupSize == 0 && !has([](const ir::Parameter& each) {
                return each.isResult() || each.kind == ir::ParameterKind::Scatter;
            });
    });
    return facts;
}

std::optional<brook_stream> wrap(const Memory& memory, brook_device* device, const brook_type& type,
                                 const Shape& shape) {
    runtime::ForeignMemory foreign{.kind = deviceBehind(device).memoryKind(),
                                   .memory = memory.address,
                                   .isReadOnly = memory.isReadOnly,
                                   .device = &deviceBehind(device)};
    foreign.strides.assign(memory.strides, memory.strides + shape.rank());
    std::optional<brook_stream> wrapped;
    attempt("taking an array", BR_ERROR_DECLARATION, [&] {
        try {
            wrapped = {StreamHandle::streamOf(runtime::wrap(std::move(foreign), shape,
                                                            runtime::c::elementTypeOf(type))),
                       &type};
        } catch (const runtime::UnsuitableLayout&) {
            wrapped.reset();
        }
    });
    return wrapped;
}

brook_stream withRank(const brook_stream& given, int rank) {
    runtime::View view = *StreamHandle::viewOf(given.stream);
    view.rank = rank;
    return {StreamHandle::streamOf(std::move(view)), given.type};
}

void noteHandedOver(const brook_stream& wrapped) {
    if (const auto& sharing = cellBehind(wrapped).sharing) sharing->isHandedOver = true;
}

void abandon(const brook_stream& wrapped) {
    attempt("ending a FusionScope", BR_ERROR_KERNEL, [&] {
        runtime::StreamCell& cell = cellBehind(wrapped);
        if (!cell.home) return;
        // What the cell pointed to becomes a temporary, like the value of a destroyed stream.
        runtime::Buffer home = runtime::Buffer::borrowing(cell.home);
        cell.graph->replace(cell, home);
    });
}

void requireSound(const brook_stream& given) {
    attempt("finish", BR_ERROR_KERNEL, [&] { cellBehind(given).error.requireSound(); });
}

std::string takeFailure(const brook_stream& given) {
    runtime::graph::StickyError& error = cellBehind(given).error;
    return error.concernsPresentValues() ? error.takeLog() : "";
}

detail::ElementType elementTypeOf(const brook_type& type) {
    return runtime::c::elementTypeOf(type);
}

brook_device* defaultDevice() {
    runtime::Device* device = nullptr;
    attempt("choosing a device", BR_ERROR_NOT_SUPPORTED,
            [&] { device = &runtime::defaultDevice(); });
    return reinterpret_cast<brook_device*>(device);
}

brook_device* hostDevice() {
    runtime::Device* device = nullptr;
    attempt("taking an array", BR_ERROR_NOT_SUPPORTED, [&] { device = &runtime::hostDevice(); });
    return reinterpret_cast<brook_device*>(device);
}

brook_device* homeOf(brook_device* device) {
    return reinterpret_cast<brook_device*>(&deviceBehind(device).home());
}

bool isFinished(brook_device* device) {
    bool isIdle = true;
    attempt("finish", BR_ERROR_KERNEL, [&] { isIdle = runtime::startAllOn(deviceBehind(device)); });
    return isIdle;
}

brook_device* deviceOf(const brook_stream& given) {
    return reinterpret_cast<brook_device*>(cellBehind(given).device);
}

DeviceVisit::DeviceVisit(brook_device* device)
    : earlier_(reinterpret_cast<brook_device*>(
          std::exchange(runtime::deviceOfThread(), &deviceBehind(device)))) {}

DeviceVisit::~DeviceVisit() {
    runtime::deviceOfThread() = reinterpret_cast<runtime::Device*>(earlier_);
}

QueueVisit::QueueVisit(brook_device* gpu, void* queue) {
    if (!queue) return; // It is Brook's own, and cannot be captured.
    attempt("joining a CUDA stream", BR_ERROR_KERNEL, [&] {
        runtime::Device& device = deviceBehind(gpu);
        device.requireAlive();
        device.runNatively({}, [&] {
            auto* const theirs = static_cast<runtime::cuda::Queue>(queue);
            if (!runtime::cuda::Capture::isCapturing(theirs)) return;
            if (runtime::watchOptions().timesDevices() || runtime::watchOptions().checks)
                throw runtime::Failure("no CUDA graph can be captured under BRT_PROFILE, BRT_TRACE "
                                       "or BRT_CHECK");
            capture_ = std::make_shared<runtime::cuda::Capture>(theirs);
        });
        if (!capture_) device.takeOver(queue);
    });
}

QueueVisit::~QueueVisit() = default;

void handOver(brook_device* gpu, void* queue) {
    attempt("joining a CUDA stream", BR_ERROR_KERNEL, [&] { deviceBehind(gpu).handOver(queue); });
}

std::optional<std::string> findInCache(std::string_view key) {
    return runtime::CodeCache::shared().find(key);
}

void storeInCache(std::string_view key, std::string_view code) {
    runtime::CodeCache::shared().store(key, code);
}

std::optional<std::string> profile() {
    if (!runtime::watchOptions().profiles) return std::nullopt;
    std::string table;
    attempt("profile", BR_ERROR_KERNEL, [&] {
        runtime::observe::Timeline::catchUp();
        table = runtime::observe::profileSoFar();
    });
    return table;
}

} // namespace brook::binding
