// Devices, and what brook.Stream is made of.
#include "bindings.h"
#include "fuse_block.h"
#include "loan.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

namespace brook::python {
namespace {

void checkWithoutGil(const std::function<brook_status()>& work) {
    brook_status status = BROOK_OK;
    {
        const nb::gil_scoped_release released;
        status = work();
    }
    check(status);
}

void bindDevices(nb::module_& module) {
    nb::class_<DeviceHandle>(module, "DeviceHandle")
        .def_prop_ro("address",
                     [](DeviceHandle own) { return std::bit_cast<uintptr_t>(own.device); })
        .def_prop_ro("home",
                     [](DeviceHandle own) { return DeviceHandle{binding::homeOf(own.device)}; })
        .def_prop_ro("name",
                     [](DeviceHandle own) {
                         const char* name = nullptr;
                         check(brook_device_name(own.device, &name));
                         return name;
                     })
        .def("finish", [](DeviceHandle own) {
            await([&] { return binding::isFinished(own.device); });
            checkWithoutGil([&] { return brook_finish(own.device); });
        });
    module.def("find_device", [](const char* backEnd, int index) {
        DeviceHandle found{};
        checkWithoutGil([&] { return brook_find_device(backEnd, index, &found.device); });
        return found;
    });
    module.def(
        "default_device", [] { return DeviceHandle{binding::defaultDevice()}; },
        nb::call_guard<nb::gil_scoped_release>());
    module.def("profile", &binding::profile, nb::call_guard<nb::gil_scoped_release>());
}

constexpr Subject assigned{"Stream", "data"};

/// The type and the shape of a stream that could hold an array's elements.
nb::tuple describe(nb::handle given, const brook_type* type) {
    const Array array = Array::read(given, *Library::of(given), assigned, false);
    if (!type) type = &array.ownType();
    return nb::make_tuple(objectOf(*type), tupleOf(array.shapeAs(*type)));
}

void assign(StreamHandle& to, nb::handle given) {
    const brook_type& type = *to.held.type;
    Loan loan;
    const Array array = loan.take(given, assigned, false).value();
    const Dims shape = array.shapeAs(type);
    if (shape != to.shape())
        raiseAs(PyExc_ValueError,
                concat("an array of shape ", shape.text(),
                       " cannot be assigned to a stream of shape ", to.shape().text()));
    if (const auto layout =
            array.stream || array.gpu ? std::nullopt : array.layoutOfElements(shape.size());
        layout == Layout::dense(shape, static_cast<int64_t>(type.size))) {
        FuseBlock::settle();
        return checkWithoutGil(
            [&] { return brook_upload(&to.held, array.data, shape.product() * type.size); });
    }
    const brook_stream from = loan.lend(array, type, shape.size(), {shape}, Loan::Use::Read);
    loan.noteStream();
    loan.run([&] { to.held.stream.assign(from.stream); });
}

/// `to` is a new NumPy array.
void download(const StreamHandle& from, nb::handle to) {
    const Array array = Array::read(to, *Library::of(to), {"numpy", "to"}, true);
    await(from.held.stream);
    checkWithoutGil([&] {
        return brook_download(&from.held, array.data,
                              array.layout.shape.product() * array.itemBytes);
    });
}

template <typename Managed>
constexpr const char* capsuleName =
    std::is_same_v<Managed, DLManagedTensor> ? "dltensor" : "dltensor_versioned";

/// A consumer renames the capsule when it takes over the tensor.
template <typename Managed> void releaseUnused(PyObject* capsule) {
    if (!PyCapsule_IsValid(capsule, capsuleName<Managed>)) return;
    auto* tensor = static_cast<Managed*>(PyCapsule_GetPointer(capsule, capsuleName<Managed>));
    tensor->deleter(tensor);
}

template <typename Managed>
nb::object capsuleOf(const StreamHandle& handle, Managed* (*make)(const BasicStream&, void*),
                     uintptr_t queue) {
    Managed* managed = nullptr;
    {
        const nb::gil_scoped_release released;
        managed = make(handle.held.stream, std::bit_cast<void*>(queue));
    }
    DLTensor& tensor = managed->dl_tensor;
    if (const brook_type& type = *handle.held.type; isComplex(type)) {
        const int64_t parts = tensor.shape[--tensor.ndim];
        for (int64_t& stride : std::span(tensor.strides, tensor.ndim)) stride /= parts;
        tensor.dtype = {kDLComplex, static_cast<uint8_t>(8 * type.size), 1};
    }
    if (handle.hasNoDimensions) {
        --tensor.ndim;
        ++tensor.shape;
        ++tensor.strides;
    }
    return nb::steal(PyCapsule_New(managed, capsuleName<Managed>, releaseUnused<Managed>));
}

Shape shapeFrom(nb::handle given) {
    const Dims dims = dimsFrom(given, {});
    return Shape::fromSlowest(dims.size(), dims.begin());
}

} // namespace

void bindStreams(nb::module_& module) {
    bindDevices(module);
    module.def("describe", describe, nb::arg(), nb::arg().none());
    module.def("enter_fuse", FuseBlock::enter);
    module.def("settle", FuseBlock::settle);
    module.def("leave_fuse", FuseBlock::leave);
    nb::class_<StreamHandle>(module, "StreamHandle")
        .def_static("zeros",
                    [](DeviceHandle device, const brook_type& type, nb::handle shape) {
                        constexpr Subject subject{"Stream", "shape"};
                        return StreamHandle::zeros(device.device, type, dimsFrom(shape, subject),
                                                   subject);
                    })
        .def_prop_ro("shape", [](const StreamHandle& own) { return tupleOf(own.shape()); })
        .def_prop_ro("type", [](const StreamHandle& own) { return objectOf(*own.held.type); })
        .def_prop_ro(
            "device",
            [](const StreamHandle& own) { return DeviceHandle{binding::deviceOf(own.held)}; })
        .def("domain",
             [](const StreamHandle& own, nb::handle first, nb::handle end) {
                 return StreamHandle{
                     {own.held.stream.domain(shapeFrom(first), shapeFrom(end)), own.held.type}};
             })
        .def("assign", assign)
        .def("download", download)
        .def("finish",
             [](const StreamHandle& own) {
                 await(own.held.stream);
                 binding::requireSound(own.held);
             })
        .def("clear_failure", [](StreamHandle& own) { check(brook_clear_failure(&own.held)); })
        .def("export", [](const StreamHandle& own, uintptr_t queue, bool isVersioned) {
            return isVersioned ? capsuleOf(own, toVersionedDlPack, queue)
                               : capsuleOf(own, toDlPack, queue);
        });
}

} // namespace brook::python
