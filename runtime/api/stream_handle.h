// From the public stream to its view, and the way that failures take back to the user.
#pragma once

#include "api/operation.h"
#include "api/view.h"

#include <brook/core/basic_stream.h>

namespace brook::runtime {
class Kernel;
}

/// What the copies of a stream share.
class brook::detail::StreamHandle {
public:
    explicit StreamHandle(runtime::View given);

    const runtime::View view;
    std::array<unsigned, ir::maxRank> slowestFirst{}; ///< The extents.
    std::atomic<size_t> references = 1;
    /// If set, this is no stream. A kernel that is called with it does not run, but says so here.
    std::optional<runtime::Kernel>* calledKernel = nullptr;

    /// Null for a stream that was never given a shape.
    static StreamHandle* of(const BasicStream& given) { return given.handle_; }
    static const runtime::View* viewOf(const BasicStream& given) {
        return given.handle_ ? &given.handle_->view : nullptr;
    }
    static BasicStream streamOf(runtime::View view);
    static BasicStream anotherCopy(StreamHandle* handle);
};

namespace brook::runtime {

/// Throws Failure unless the stream exists.
const View& usableView(const BasicStream& given);

/// A stream that could not be made, and carries the failure.
BasicStream failedStream(const Failure& failure);
/// Leaves the failure on the stream, if that has been given a shape.
void spoil(const BasicStream& given, const Failure& failure);

/// A stream of the view that `make` gives, or one that carries its failure.
template <typename Make>
BasicStream streamOrFailure(std::string_view operation, BRerror code, const Make& make) {
    BasicStream result;
    attempt(
        operation, code, [&] { detail::StreamHandle::streamOf(make()).swap(result); },
        [&](const Failure& failure) { result = failedStream(failure); });
    return result;
}

/// Leaves a failure of `body` on the stream.
template <typename Body>
void operate(const BasicStream& given, std::string_view operation, BRerror code, const Body& body) {
    attempt(
        operation, code, [&] { body(usableView(given)); },
        [&](const Failure& failure) { spoil(given, failure); });
}

} // namespace brook::runtime
