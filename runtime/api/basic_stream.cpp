#include "api/check/findings.h"
#include "api/stream_handle.h"
#include "slabs/current_device.h"

namespace brook {

using namespace runtime;

namespace {

template <typename Void>
void requireSuitable(const View& view, const detail::HostArray<Void>& host) {
    if (!host.first() && view.count() > 0)
        throw Failure(
            concat("the host pointer for a stream of shape ", describe(view.shape()), " is null"));
    detail::ElementType contents = host.contents();
    // BrookGPU's own programs read one struct as another of its size, on purpose.
    const TypeId item = TypeId::of({host.itemBytes(), contents.name, contents.spelling});
    if (areLookalikes(item, view.type())) {
        warnOnce(concat("a transfer copies bytes between the host's ", item.spelling,
                        " and a stream of ", view.type().spelling,
                        "; cast the pointer to void* if that is meant"));
        contents.spelling = nullptr;
    }
    const std::string why = whyUnsuitable(contents, view.type(), view.count());
    if (!why.empty())
        throw Failure(concat("for a stream of shape ", describe(view.shape()), ", ", why));
}

void readInto(const View& view, const detail::HostSource& source) {
    requireSuitable(view, source);
    view.copyFromHost(source.first());
}

void writeFrom(const View& view, const detail::HostDestination& destination) {
    view.cell->error.requireSound();
    requireSuitable(view, destination);
    if (watchOptions().checks) check::tellIfNeverWritten(view);
    view.copyToHost(destination.first());
}

/// The view's device, which has been given the work that the view's values need.
Device& started(const View& view) {
    view.cell->graph->storeIfPending(*view.cell, view);
    return view.device();
}

/// The stream's failures, with that of any work that it was still waiting for.
graph::StickyError& settledError(const View& view, std::string_view operation) {
    StreamCell& cell = *view.cell;
    if (!cell.device) return cell.error;
    const auto wait = [&] {
        if (cell.graph->stateOf(cell) == graph::Value::State::Zero) return;
        cell.graph->compute(cell);
        cell.device->finish();
    };
    tryOperation(operation, BR_ERROR_KERNEL, wait,
                 [&](const Failure& failure) { cell.error.add(failure); });
    return cell.error;
}

void requireBytes(const View& view, size_t bytes) {
    if (bytes != view.bytes())
        throw Failure(concat("the host has ", counted(bytes / view.cell->elementBytes, "element"),
                             ", but a stream of shape ", describe(view.shape()), " has ",
                             view.count()));
}

} // namespace

BasicStream::BasicStream(const Shape& shape, const detail::ElementType& type)
    : BasicStream(streamOrFailure("declaring a stream", BR_ERROR_DECLARATION,
                                  [&] { return View::declare(currentDevice(), shape, type); })) {}

BasicStream::BasicStream(const BasicStream& other) : handle_(other.handle_) {
    if (handle_) ++handle_->references;
}

BasicStream& BasicStream::operator=(const BasicStream& other) {
    BasicStream(other).swap(*this);
    return *this;
}

BasicStream::~BasicStream() {
    if (!handle_ || --handle_->references > 0) return;
    const ForkGuard guard;
    // The memory of a dead device is the parent's to free.
    const runtime::Device* device = handle_->view.cell->device;
    if (!device || !device->isDead()) delete handle_;
}

Shape BasicStream::shape() const { return handle_ ? handle_->view.shape() : Shape(); }

size_t BasicStream::size() const { return handle_ ? handle_->view.count() : 0; }

void BasicStream::read(const detail::HostSource& source, const char* /*flags*/,
                       const detail::CallSite& /*site*/) const {
    operate(*this, "streamRead", BR_ERROR_READ, [&](const View& view) { readInto(view, source); });
}

void BasicStream::write(const detail::HostDestination& destination, const char* /*flags*/,
                        const detail::CallSite& /*site*/) const {
    operate(*this, "streamWrite", BR_ERROR_WRITE,
            [&](const View& view) { writeFrom(view, destination); });
}

void BasicStream::readExactly(const detail::HostSource& source, size_t bytes) const {
    operate(*this, "streamRead", BR_ERROR_READ, [&](const View& view) {
        requireBytes(view, bytes);
        readInto(view, source);
    });
}

void BasicStream::writeExactly(const detail::HostDestination& destination, size_t bytes) const {
    operate(*this, "streamWrite", BR_ERROR_WRITE, [&](const View& view) {
        requireBytes(view, bytes);
        writeFrom(view, destination);
    });
}

void BasicStream::assign(const BasicStream& source) const {
    operate(*this, "assign", BR_ERROR_ASSIGN, [&](const View& to) {
        const View& from = usableView(source);
        from.cell->error.requireSound();
        if (from.extents != to.extents)
            throw Failure(
                concat("the shape ", describe(from.shape()), " is not ", describe(to.shape())));
        if (!from.type().matches(to.type()))
            throw Failure(concat("a stream of ", from.type().describe(), " is not one of ",
                                 to.type().describe()));
        to.copyFrom(from);
    });
}

BasicStream BasicStream::domain(const Shape& first, const Shape& end) const {
    return streamOrFailure("domain", BR_ERROR_DOMAIN,
                           [&] { return usableView(*this).domain(first, end); });
}

bool BasicStream::isSync() const {
    bool isIdle = true;
    operate(*this, "isSync", BR_ERROR_KERNEL,
            [&](const View& view) { isIdle = started(view).isIdle(); });
    return isIdle;
}

void BasicStream::finish() const {
    operate(*this, "finish", BR_ERROR_KERNEL, [](const View& view) { started(view).finish(); });
}

BRerror BasicStream::error() const {
    if (handle_) return settledError(handle_->view, "error()").takeCode();
    uncollected::collect({noShapeFailure});
    return BR_ERROR_DECLARATION;
}

const char* BasicStream::errorLog() const {
    if (handle_) return settledError(handle_->view, "errorLog()").takeLog();
    uncollected::collect({noShapeFailure});
    return "the stream has not been given a shape";
}

} // namespace brook
