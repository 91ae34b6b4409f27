// Modules, their types and kernels, and the cache that keeps them.
#include "bindings.h"
#include "kernel_call.h"
#include "scalars.h"

#include <nanobind/stl/optional.h>

namespace brook::python {
namespace {

constexpr auto reference = nb::rv_policy::reference;

std::string_view viewOf(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

/// A method that takes *args would cost twice as much as this slot.
PyObject* callKernel(PyObject* self, PyObject* arguments, PyObject* keywords) noexcept try {
    return nb::cast<Callable&>(nb::handle(self)).call(arguments, keywords).release().ptr();
} catch (...) {
    setErrorFromException();
    return nullptr;
}

void bindTypes(nb::module_& module) {
    nb::class_<brook_type>(module, "Type",
                           "The type of a stream's elements. NumPy takes it as a dtype.")
        .def_prop_ro("name", [](const brook_type& type) { return type.name; })
        .def_ro("size", &brook_type::size, "In bytes.")
        .def_prop_ro(
            "element", [](const brook_type& type) { return unwrapped(type).element; }, reference,
            "Of a vector or an array. Otherwise None.")
        .def_prop_ro("length", [](const brook_type& type) { return unwrapped(type).length; })
        .def_prop_ro(
            "fields",
            [](const brook_type& type) {
                nb::list fields;
                for (const brook_field& field : std::span(type.fields, unwrapped(type).field_count))
                    fields.append(nb::make_tuple(field.name, field.offset, objectOf(*field.type)));
                return fields;
            },
            "The name, offset and type of each field of a struct.")
        .def_prop_ro("is_complex", isComplex)
        .def_prop_ro("dtype", [](nb::handle type) { return hook("dtype_of")(type); })
        .def("__repr__",
             [](const brook_type& type) { return nb::str("<brook.Type {}>").format(type.name); });
    module.def("built_in_type", &builtInType, reference);
}

void bindKernels(nb::module_& module) {
    nb::class_<brook_kernel>(module, "KernelRecord")
        .def_prop_ro("name", [](const brook_kernel& kernel) { return kernel.name; })
        .def_prop_ro("parameters", [](const brook_kernel& kernel) {
            nb::list all;
            for (const brook_parameter& each : std::span(kernel.parameters, kernel.parameter_count))
                all.append(nb::make_tuple(each.name, static_cast<int>(each.kind), each.rank,
                                          each.type ? objectOf(*each.type) : nb::none()));
            return all;
        });
    static std::array<PyType_Slot, 2> slots{
        {{Py_tp_call, reinterpret_cast<void*>(callKernel)}, {}}};
    nb::class_<Callable>(module, "Callable", nb::type_slots(slots.data()))
        .def(nb::init<const brook_kernel&, nb::handle, nb::dict>());
}

} // namespace

void bindModules(nb::module_& module) {
    bindTypes(module);
    bindKernels(module);
    module.def("load_module", [](const nb::bytes& bytes) {
        const brook_module* loaded = nullptr;
        check(brook_load_module_bytes(bytes.data(), bytes.size(), &loaded));
        nb::list kernels;
        for (const brook_kernel& kernel : std::span(loaded->kernels, loaded->kernel_count))
            kernels.append(nb::cast(&kernel, reference));
        return kernels;
    });
    module.def("find_in_cache", [](const nb::bytes& key) -> std::optional<nb::bytes> {
        const std::optional<std::string> found = binding::findInCache(viewOf(key));
        if (!found) return std::nullopt;
        return nb::bytes(found->data(), found->size());
    });
    module.def("store_in_cache", [](const nb::bytes& key, const nb::bytes& value) {
        binding::storeInCache(viewOf(key), viewOf(value));
    });
}

} // namespace brook::python
