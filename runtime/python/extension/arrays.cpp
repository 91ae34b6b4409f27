#include "arrays.h"

#include <nanobind/stl/string.h>

#include <span>
#include <unordered_map>

namespace brook::python {

/// The table of DLPack 1.3's C exchange API, which is newer than some of DLPack's headers.
struct ExchangeApi {
    DLPackVersion version;
    const ExchangeApi* older;
    void* allocate;
    void* toManagedTensor;
    void* fromManagedTensor;
    int (*describe)(void* object, DLTensor* tensor);
    int (*currentQueue)(DLDeviceType type, int32_t ordinal, void** queue);
};

namespace {

const ExchangeApi* exchangeApiOf(nb::handle type) {
    const nb::object capsule = nb::getattr(type, "__dlpack_c_exchange_api__", nb::none());
    constexpr const char* name = "dlpack_exchange_api";
    if (!PyCapsule_IsValid(capsule.ptr(), name)) return nullptr;
    const auto* api = static_cast<const ExchangeApi*>(PyCapsule_GetPointer(capsule.ptr(), name));
    while (api && api->version.major != DLPACK_MAJOR_VERSION) api = api->older;
    return api && api->describe ? api : nullptr;
}

const Library* findLibrary(nb::handle type) {
    const nb::object adapter = hook("library_of")(type);
    if (adapter.is_none()) return nullptr;
    const auto protocol = nb::cast<Library::Protocol>(adapter.attr("protocol"));
    return new Library{adapter, protocol, nb::cast<bool>(adapter.attr("is_mutable")),
                       nb::cast<bool>(adapter.attr("is_writable")),
                       protocol == Library::Protocol::Torch ? exchangeApiOf(type) : nullptr};
}

const Library* libraryOfType(nb::handle type) {
    static auto& known = *new std::unordered_map<PyObject*, const Library*>;
    if (const auto found = known.find(type.ptr()); found != known.end()) return found->second;
    const Library* library = findLibrary(type);
    type.inc_ref(); // Or another type could get its address.
    return known[type.ptr()] = library;
}

Item itemOfDtype(nb::handle dtype) {
    static auto& known = *new std::unordered_map<PyObject*, Item>;
    if (const auto found = known.find(dtype.ptr()); found != known.end()) return found->second;
    const nb::object answer = hook("item_of")(dtype);
    if (answer.is_none()) return {};
    const Item item{&builtInType(nb::cast<const char*>(answer[0])), nb::cast<bool>(answer[1])};
    // NumPy has one object for each plain dtype, but unpickling makes more without end.
    constexpr size_t mostKnown = 256;
    if (known.size() < mostKnown) known[dtype.inc_ref().ptr()] = item;
    return item;
}

void readBuffer(Array& array) {
    static const nb::handle dtype = interned("dtype");
    array.item = itemOfDtype(array.object.attr(dtype));
    Py_buffer buffer;
    if (PyObject_GetBuffer(array.object.ptr(), &buffer, PyBUF_STRIDES) != 0)
        throw nb::python_error();
    const std::unique_ptr<Py_buffer, void (*)(Py_buffer*)> owner(&buffer, PyBuffer_Release);
    array.data = buffer.buf;
    array.isReadOnly = buffer.readonly != 0;
    array.itemBytes = buffer.itemsize;
    array.layout = {Dims::of(std::span(buffer.shape, buffer.ndim)),
                    Dims::of(std::span(buffer.strides, buffer.ndim))};
}

brook_device* gpuNumbered(int ordinal) {
    static auto& known = *new std::unordered_map<int, brook_device*>;
    if (!known[ordinal]) check(brook_find_device("cuda", ordinal, &known[ordinal]));
    return known[ordinal];
}

void readTensor(Array& array, const DLTensor& tensor) {
    const DLDeviceType place = tensor.device.device_type;
    if (place == kDLCUDA || place == kDLCUDAManaged)
        array.gpu = gpuNumbered(tensor.device.device_id);
    else if (place != kDLCPU && place != kDLCUDAHost)
        array.subject.refuse(PyExc_ValueError, "is neither in the host's memory nor in CUDA's");
    array.data = static_cast<char*>(tensor.data) + tensor.byte_offset;
    array.item = Item::of(tensor.dtype);
    array.itemBytes = tensor.dtype.bits * tensor.dtype.lanes / 8;
    array.layout = Layout::dense(Dims::of(std::span(tensor.shape, tensor.ndim)), array.itemBytes);
    for (int dimension = 0; tensor.strides && dimension < tensor.ndim; ++dimension)
        array.layout.strides[dimension] = tensor.strides[dimension] * array.itemBytes;
}

// The capsule is not renamed, so it still owns the tensor.
void readCapsule(Array& array) {
    const nb::object exported = array.library->adapter.attr("export")(array.object);
    array.keeper = exported[0];
    array.queue = PyLong_AsVoidPtr(nb::object(exported[1]).ptr());
    PyObject* const capsule = array.keeper.ptr();
    if (PyCapsule_IsValid(capsule, "dltensor"))
        return readTensor(
            array,
            static_cast<DLManagedTensor*>(PyCapsule_GetPointer(capsule, "dltensor"))->dl_tensor);
    const auto* managed =
        static_cast<DLManagedTensorVersioned*>(PyCapsule_GetPointer(capsule, "dltensor_versioned"));
    if (!managed) throw nb::python_error();
    if (managed->version.major != DLPACK_MAJOR_VERSION)
        array.subject.refuse(PyExc_TypeError, "is a tensor of DLPack ", managed->version.major);
    array.isReadOnly = (managed->flags & DLPACK_FLAG_BITMASK_READ_ONLY) != 0;
    readTensor(array, managed->dl_tensor);
}

void readExchanged(Array& array) {
    const ExchangeApi& api = *array.library->exchange;
    DLTensor tensor{}; // NOLINT(bugprone-invalid-enum-default-initialization)
    if (api.describe(array.object.ptr(), &tensor) != 0) {
        const nb::python_error cause;
        const std::string text = nb::str(cause.value()).c_str();
        array.subject.refuse(PyExc_TypeError,
                             "is no plain tensor: ", text.substr(0, text.find('\n')));
    }
    readTensor(array, tensor);
    if (array.gpu && api.currentQueue(kDLCUDA, tensor.device.device_id, &array.queue) != 0)
        throw nb::python_error();
}

/// Whether a tensor is more than its memory: it has a gradient, or a sign that is yet to be
/// applied.
bool hasHiddenState(nb::handle tensor, const Item& item) {
    static const nb::handle requiresGrad = interned("requires_grad");
    static const nb::handle isNegated = interned("is_neg");
    static const nb::handle isConjugated = interned("is_conj");
    return tensor.attr(requiresGrad).is(Py_True) || tensor.attr(isNegated)().is(Py_True) ||
           (item.isComplex && tensor.attr(isConjugated)().is(Py_True));
}

} // namespace

StreamHandle StreamHandle::zeros(brook_device* device, const brook_type& type, const Dims& shape,
                                 const Subject& subject) {
    if (shape.size() > Shape::MaxRank)
        subject.refuse(PyExc_ValueError, "would have the shape ", shape.text(),
                       ", but a stream has at most ", int{Shape::MaxRank}, " dimensions");
    const Dims extents = shape.paddedTo(1);
    brook_stream* made = nullptr;
    check(brook_create_stream(device, &type, extents.size(), extents.begin(), &made));
    const StreamHandle handle{*made, shape.empty()};
    check(brook_release_stream(made));
    return handle;
}

Dims StreamHandle::shape() const {
    const Shape extents = held.stream.shape();
    Dims dims;
    while (!hasNoDimensions && dims.size() < extents.rank()) dims.append(extents[dims.size()]);
    return dims;
}

const Library* Library::of(nb::handle object) { return libraryOfType(object.type()); }

const Library& Library::ofStreams() {
    static const Library* known = nullptr; // An initializer's lock could deadlock with the GIL.
    if (!known) known = libraryOfType(hook("Stream"));
    return *known;
}

Array Array::read(nb::handle object, const Library& library, const Subject& subject,
                  bool isWritten) {
    using enum Library::Protocol;
    Array array{subject, &library, nb::borrow(object)};
    if (library.protocol == Stream) {
        static const nb::handle name = interned("_handle");
        array.keeper = object.attr(name);
        array.stream = &nb::cast<StreamHandle&>(array.keeper);
        return array;
    }
    const auto readMemory = library.protocol == Buffer ? readBuffer
                            : library.exchange         ? readExchanged
                                                       : readCapsule;
    readMemory(array);
    if (library.protocol == Torch && hasHiddenState(object, array.item)) {
        array.object = library.adapter.attr("plain")(object, subject.text(), isWritten);
        readMemory(array);
    }
    if (isWritten && (array.isReadOnly || !library.isWritable))
        subject.refuse(PyExc_ValueError, "is written, but the array is read-only");
    return array;
}

Array Array::holding(StreamHandle handle, const Subject& subject) {
    Array array{subject, nullptr, nb::cast(std::move(handle))};
    array.stream = nb::inst_ptr<StreamHandle>(array.object);
    return array;
}

brook_device* Array::device() const {
    static brook_device* const host = binding::hostDevice();
    return stream ? binding::deviceOf(stream->held) : gpu ? gpu : host;
}

const brook_type& Array::ownType() const {
    if (stream) return *stream->held.type;
    if (item.scalar) return item.type();
    return nb::cast<const brook_type&>(hook("struct_of")(object, subject.text()));
}

Dims Array::shapeAs(const brook_type& type) const {
    const auto refuse = [&] {
        const nb::object why = hook("why_unsuitable")(object, objectOf(type));
        subject.refuse(PyExc_TypeError, nb::cast<std::string>(why));
    };
    if (stream) {
        const brook_type& own = *stream->held.type;
        // The C API compares the fields of structs of one name.
        if (&own != &type && std::string_view(own.name) != type.name) refuse();
        return stream->shape();
    }
    Dims axes;
    const brook_type* part = &unwrapped(type);
    const auto isComplex = [&] { return item.isComplex && partOfPair(*part) == item.scalar; };
    for (; part->element && !isComplex(); part = &unwrapped(*part->element))
        axes.append(static_cast<int64_t>(part->length));
    const bool suits =
        isComplex() || (part->kind == BROOK_SCALAR
                            ? item == Item::storing(*part)
                            : nb::cast<bool>(hook("holds_struct")(object, objectOf(*part))));
    Dims shape = layout.shape;
    const int rank = shape.size() - axes.size();
    if (!suits || rank < 0 || !std::equal(axes.begin(), axes.end(), shape.begin() + rank)) refuse();
    shape.keepFirst(rank);
    return shape;
}

bool Array::hasRepeats() const {
    for (int axis = 0; axis < layout.shape.size(); ++axis)
        if (layout.shape[axis] > 1 && layout.strides[axis] == 0) return true;
    return false;
}

std::optional<Layout> Array::layoutOfElements(int rank) const {
    int64_t step = itemBytes;
    for (int axis = layout.shape.size(); axis-- > rank; step *= layout.shape[axis])
        if (layout.shape[axis] > 1 && layout.strides[axis] != step && layout.shape.product() > 0)
            return std::nullopt;
    Layout elements = layout;
    elements.shape.keepFirst(rank);
    elements.strides.keepFirst(rank);
    return elements;
}

} // namespace brook::python
