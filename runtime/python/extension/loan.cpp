#include "loan.h"

#include "fuse_block.h"

#include <brook/algorithms.h>
#include <nanobind/stl/string.h>

namespace brook::python {
namespace {

const char* nameOfDevice(brook_device* device) {
    const char* name = nullptr;
    check(brook_device_name(device, &name));
    return name;
}

brook_stream lendStream(const Array& array, const Arrangement& arrangement) {
    const Dims own = array.stream->shape().paddedTo(1);
    const Dims wanted = arrangement.shape.paddedTo(1);
    if (own == wanted) return array.stream->held;
    if (wanted.size() > Shape::MaxRank ||
        own.paddedTo(wanted.size()) != wanted.paddedTo(own.size()))
        array.subject.refuse(PyExc_ValueError, "is a stream of shape ", own.text(),
                             ", which cannot be used as one of shape ", wanted.text());
    return inRank(array.stream->held, wanted.size());
}

} // namespace

Loan::Loan() {
    if (const FuseBlock* block = FuseBlock::ofThread(); block && block->isFull())
        FuseBlock::settle();
    constexpr size_t usualCount = 4;
    wrappings_.reserve(usualCount);
}

void Loan::notePlace(const Array& array) {
    brook_device* const device = array.device();
    if (!library_) {
        library_ = array.library;
        model_ = array.object;
    }
    if (!device_) device_ = device;
    // A compound device takes the arrays of any other, through copies.
    if (!array.stream || binding::homeOf(device) == device) {
        if (plainDevice_ && device != plainDevice_)
            array.subject.refuse(PyExc_ValueError, "is on ", nameOfDevice(device), ", but '",
                                 plainName_, "' is on ", nameOfDevice(plainDevice_),
                                 "; copy one to the other's device");
        plainDevice_ = device;
        plainName_ = array.subject.parameter;
    }
    hasStreams_ |= array.stream != nullptr;
    if (const Queue queue{array.gpu, array.queue};
        array.gpu && std::ranges::count(queues_, queue) == 0)
        queues_.push_back(queue);
}

std::optional<Array> Loan::take(nb::handle given, const Subject& subject, bool isWritten) {
    const Library* library = Library::of(given);
    if (!library) return std::nullopt;
    Array array = Array::read(given, *library, subject, isWritten);
    notePlace(array);
    return array;
}

brook_device* Loan::device() {
    if (!device_) device_ = nb::cast<DeviceHandle>(hook("current_device")()).device;
    return device_;
}

Array Loan::reread(const nb::object& made, const Subject& subject) {
    Array array = Array::read(made, *Library::of(made), subject, false);
    hasStreams_ |= array.stream != nullptr;
    return array;
}

Array Loan::convert(nb::handle given, const brook_type& type, const Subject& subject) {
    return reread(library().adapter.attr("convert")(given, objectOf(type), subject.text(),
                                                    model_ ? model_ : nb::none(),
                                                    DeviceHandle{device()}),
                  subject);
}

Array Loan::make(const brook_type& type, const Dims& shape, bool isZeroed, const Subject& subject) {
    if (makesStreams()) {
        hasStreams_ = true;
        return Array::holding(StreamHandle::zeros(device(), type, shape, subject), subject);
    }
    static const nb::handle name = interned("make");
    Array array = reread(
        library_->adapter.attr(name)(model_, tupleOf(shape), objectOf(type), isZeroed), subject);
    array.keeper.reset(); // A FuseBlock counts the references to the array.
    return array;
}

Array Loan::expand(const Array& array, const brook_type& type, const Dims& shape) {
    FuseBlock::settle();
    const int rank = array.shapeAs(type).size();
    return reread(array.library->adapter.attr("expand")(array.object, rank, tupleOf(shape)),
                  array.subject);
}

/// Adds to `wrappings_`, unless the array must be copied first.
bool Loan::wrap(const Array& array, const brook_type& type, int rank,
                const Arrangement& arrangement) {
    std::optional<Layout> layout = array.layoutOfElements(rank);
    if (!layout || !arrangement.apply(*layout)) return false;
    const Elements elements = Elements::of(array, type, *layout);
    const int streamRank = layout->shape.size();
    const FuseBlock* block = FuseBlock::ofThread();
    const auto findIn = [&](const std::vector<Wrapping>& list) {
        const auto found = std::ranges::find(list, elements, &Wrapping::elements);
        return found == list.end() ? nullptr : &*found;
    };
    const Wrapping* known = findIn(wrappings_);
    if (!known && block) known = findIn(block->wrappings());
    if (known) {
        Wrapping same = *known;
        same.stream = inRank(same.stream, streamRank);
        wrappings_.push_back(std::move(same));
        return true;
    }
    const auto stream = block ? elements.wrap(streamRank) : elements.wrapAgain(streamRank);
    if (stream)
        wrappings_.emplace_back(elements, *stream, array.library, array.object, array.keeper,
                                false);
    return stream.has_value();
}

brook_stream Loan::lend(const Array& array, const brook_type& type, int rank,
                        const Arrangement& arrangement, Use use) {
    if (array.stream) return lendStream(array, arrangement);
    if (arrangement.shape.size() > Shape::MaxRank && arrangement.runs.empty())
        array.subject.refuse(PyExc_ValueError, "needs the shape ", arrangement.shape.text(),
                             ", but this call takes at most ", int{Shape::MaxRank}, " dimensions");
    nb::object copy;
    if (!wrap(array, type, rank, arrangement)) {
        FuseBlock::settle();
        copy = array.library->adapter.attr("packed")(array.object);
        if (!wrap(reread(copy, array.subject), type, rank, arrangement))
            array.subject.refuse(PyExc_ValueError, "has a layout that no stream can have");
    }
    wrappings_.back().isOwn |= use == Use::WriteOwn;
    if (use != Use::Read &&
        (copy || (use == Use::Write && array.library->protocol == Library::Protocol::Torch)))
        writeBacks_.push_back({array.library, array.object, copy});
    return wrappings_.back().stream;
}

std::list<binding::QueueVisit> Loan::visitQueues() {
    std::list<binding::QueueVisit> visits;
    for (const Queue& queue : queues_) {
        if (!queue.handle || !visits.emplace_back(queue.gpu, queue.handle).isCaptured()) continue;
        if (FuseBlock::ofThread() || hasStreams_ || queues_.size() > 1)
            throw RuntimeError(
                BR_ERROR_NOT_SUPPORTED,
                "a call that is captured in a CUDA graph must be outside brook.fuse(), and "
                "take the arrays of one library and no brook.Stream");
        // The library's stream gets the work, so there is nothing to hand over or to wait for.
        queues_.clear();
        break;
    }
    return visits;
}

void Loan::run(const std::function<void()>& work) {
    FuseBlock* block = FuseBlock::ofThread();
    {
        const std::list<binding::QueueVisit> visits = visitQueues();
        if (block) block->keep(wrappings_, queues_);
        const nb::gil_scoped_release released;
        try {
            work();
        } catch (...) {
            Elements::forgetStreams();
            if (!block) giveBack(wrappings_, queues_);
            throw;
        }
        if (!block) giveBack(wrappings_, queues_);
    }
    static const nb::handle written = interned("written");
    for (const WriteBack& each : writeBacks_) {
        if (each.copy) FuseBlock::settle();
        each.library->adapter.attr(written)(each.array, each.copy ? each.copy : nb::none());
    }
}

nb::object Loan::resultOf(const Array& made, const Dims& shape) {
    if (made.stream && made.stream->shape() != shape) {
        BasicStream& stream = made.stream->held.stream;
        const nb::gil_scoped_release released;
        stream = reshape(stream, Shape::fromSlowest(shape.size(), shape.begin()));
    }
    return resultOf(made);
}

nb::object Loan::resultOf(const Array& made) {
    static const nb::handle adopt = interned("adopt");
    if (made.stream) return library().adapter.attr(adopt)(made.object);
    if (!made.layout.shape.empty() || made.library->protocol != Library::Protocol::Buffer)
        return made.object;
    // As NumPy's own functions do, it gives a scalar, which is a copy.
    const auto isOfIt = [&](const Wrapping& each) { return each.elements.data == made.data; };
    if (std::ranges::any_of(wrappings_, isOfIt)) FuseBlock::settle();
    return made.object[nb::tuple()];
}

} // namespace brook::python
