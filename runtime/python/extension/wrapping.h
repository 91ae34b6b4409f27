// A stream over the memory of another library's array.
#pragma once

#include "arrays.h"

#include <vector>

namespace brook::python {

/// Some elements in memory. Arrays with equal ones share a stream, so that the runtime can see an
/// update in place, or a chain of calls.
struct Elements {
    void* data = nullptr;
    const brook_type* type = nullptr;
    brook_device* device = nullptr;
    bool isReadOnly = false;
    Layout layout{}; ///< Without leading extents of 1.

    static Elements of(const Array& array, const brook_type& type, const Layout& layout);
    bool operator==(const Elements&) const = default;

    /// A new stream in that rank. Nothing if the array must be copied first.
    std::optional<brook_stream> wrap(int rank) const;
    /// The same, but the thread may have used it before. Making a stream takes as long as a small
    /// call does. It is only for calls that are over, or handed over, when they return.
    std::optional<brook_stream> wrapAgain(int rank) const;
    /// For after a failure, which stays on streams.
    static void forgetStreams();
};

struct Wrapping {
    Elements elements;
    brook_stream stream;
    const Library* library;
    nb::object array;
    nb::object keeper; ///< As in Array.
    bool isOwn;        ///< The array was made for an output, so others may not know of it.
};

/// A CUDA stream of another library's.
struct Queue {
    brook_device* gpu;
    void* handle;

    bool operator==(const Queue&) const = default;
};

/// Lets the libraries use their arrays again, and free them.
void giveBack(const std::vector<Wrapping>& wrappings, const std::vector<Queue>& queues);

/// The same stream, with leading extents of 1 added or dropped.
brook_stream inRank(const brook_stream& stream, int rank);

} // namespace brook::python
