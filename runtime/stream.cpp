#include "back_ends.h"
#include "storage.h"

namespace brook {

using detail::StreamHandle;
using runtime::Failure;
using runtime::View;

namespace {

/// A view of what `make` gives, or one that carries its failure.
template <typename Make>
View viewOrFailure(std::string_view operation, BRerror code, const Make& make) {
    View view;
    if (const auto failure = runtime::attempt(operation, code, [&] { view = make(); })) {
        view.storage = std::make_shared<runtime::Storage>();
        view.storage->damage.add(*failure);
    }
    return view;
}

const View& usableView(const stream& given) {
    const View* view = StreamHandle::viewOf(given);
    if (!view) throw Failure("the stream has not been given a shape");
    view->requireStorage();
    return *view;
}

/// Leaves a failure of `body` on the stream.
template <typename Body>
void operate(const stream& given, std::string_view operation, BRerror code, const Body& body) {
    const auto failure = runtime::attempt(operation, code, [&] { body(usableView(given)); });
    const View* view = StreamHandle::viewOf(given);
    if (failure && view) view->storage->damage.add(*failure);
}

void requirePointer(const View& view, const void* pointer) {
    if (!pointer && view.count() > 0)
        throw Failure(concat("the host pointer for a stream of shape ",
                             runtime::describe(view.shape()), " is null"));
}

} // namespace

stream StreamHandle::streamOf(View view) {
    stream result;
    result.handle_ = new StreamHandle{std::move(view)};
    return result;
}

stream::stream(const Shape& shape, const detail::ElementType& type)
    : stream(StreamHandle::streamOf(viewOrFailure("declaring a stream", BR_ERROR_DECLARATION, [&] {
          return View::allocate(runtime::currentDevice(), shape, type);
      }))) {}

stream::stream(const stream& other) : handle_(other.handle_) {
    if (handle_) ++handle_->references;
}

stream& stream::operator=(const stream& other) {
    stream(other).swap(*this);
    return *this;
}

stream::~stream() {
    if (handle_ && --handle_->references == 0) delete handle_;
}

Shape stream::shape() const { return handle_ ? handle_->view.shape() : Shape(); }

size_t stream::size() const { return handle_ ? handle_->view.count() : 0; }

void stream::read(const void* source) const {
    operate(*this, "streamRead", BR_ERROR_READ, [&](const View& view) {
        requirePointer(view, source);
        view.copyFromHost(source);
    });
}

void stream::write(void* destination) const {
    operate(*this, "streamWrite", BR_ERROR_WRITE, [&](const View& view) {
        view.storage->damage.requireSound();
        requirePointer(view, destination);
        view.copyToHost(destination);
    });
}

stream stream::domain(const Shape& first, const Shape& end) const {
    return StreamHandle::streamOf(viewOrFailure(
        "domain", BR_ERROR_DOMAIN, [&] { return usableView(*this).domain(first, end); }));
}

void stream::finish() const {
    operate(*this, "finish", BR_ERROR_KERNEL,
            [](const View& view) { view.storage->device->finish(); });
}

BRerror stream::error() const {
    return handle_ ? handle_->view.storage->damage.takeCode() : BR_ERROR_DECLARATION;
}

const char* stream::errorLog() const {
    return handle_ ? handle_->view.storage->damage.takeLog()
                   : "the stream has not been given a shape";
}

} // namespace brook
