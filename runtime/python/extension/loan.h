// Lends arrays to Brook for one call, of a kernel or of the standard library.
//
// The steps come in this order: `take` for each argument, which settles the call's device and the
// library of its results; `make` and `lend`; `run`; and `resultOf`.
#pragma once

#include "wrapping.h"

#include <functional>
#include <list>

namespace brook::python {

class Loan {
public:
    Loan();

    /// Nothing if it is no array.
    std::optional<Array> take(nb::handle given, const Subject& subject, bool isWritten);
    /// An array on the call's device with the values of a number or a list.
    Array convert(nb::handle given, const brook_type& type, const Subject& subject);
    Array make(const brook_type& type, const Dims& shape, bool isZeroed, const Subject& subject);
    /// A copy of an input that has been broadcast to that shape.
    Array expand(const Array& array, const brook_type& type, const Dims& shape);

    enum class Use : uint8_t { Read, Write, WriteOwn };
    /// A stream of the array's elements, which have `rank` dimensions. It is over a copy if need
    /// be.
    brook_stream lend(const Array& array, const brook_type& type, int rank,
                      const Arrangement& arrangement, Use use);

    /// For a stream that the work uses, and that is on another device or was not taken.
    void noteStream() { hasStreams_ = true; }
    /// Runs `work` without the GIL, in the order of the libraries' CUDA streams.
    void run(const std::function<void()>& work);
    /// What the caller gets for an array that `make` or `Array::holding` gave.
    nb::object resultOf(const Array& made);
    /// The same in `shape`. A stream cannot be seen in two shapes, so one is made in the shape that
    /// the call needs, and copied here.
    nb::object resultOf(const Array& made, const Dims& shape);

    brook_device* device();
    bool makesStreams() const { return !library().isMutable; }

private:
    struct WriteBack {
        const Library* library;
        nb::object array;
        nb::object copy; ///< Null if the array itself was written.
    };

    void notePlace(const Array& array);
    const Library& library() const { return library_ ? *library_ : Library::ofStreams(); }
    Array reread(const nb::object& made, const Subject& subject);
    bool wrap(const Array& array, const brook_type& type, int rank, const Arrangement& arrangement);
    std::list<binding::QueueVisit> visitQueues();

    // Of the first array.
    const Library* library_ = nullptr;
    nb::object model_;
    brook_device* device_ = nullptr;
    // Of the last one that is not on a compound device.
    const char* plainName_ = nullptr;
    brook_device* plainDevice_ = nullptr;

    bool hasStreams_ = false;
    std::vector<Queue> queues_;
    std::vector<Wrapping> wrappings_;
    std::vector<WriteBack> writeBacks_;
};

} // namespace brook::python
