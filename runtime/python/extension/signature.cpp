#include "signature.h"

namespace brook::python {

Signature::Signature(const brook_kernel& kernel, nb::handle positional, nb::dict keywords)
    : kernel_(kernel), keywords_(std::move(keywords)) {
    for (const nb::handle index : positional) positional_.push_back(nb::cast<int>(index));
}

std::vector<nb::handle> Signature::bind(nb::handle arguments, nb::handle keywords) const {
    std::vector<nb::handle> bound(kernel_.parameter_count + OptionCount);
    const size_t count = PyTuple_Size(arguments.ptr());
    if (count > positional_.size())
        raiseAs(PyExc_TypeError, concat(kernel_.name, "() takes at most ",
                                        counted(positional_.size(), "positional argument"),
                                        ", not ", count, "; give outputs by name"));
    for (size_t index = 0; index < count; ++index)
        bound[positional_[index]] =
            PyTuple_GetItem(arguments.ptr(), static_cast<Py_ssize_t>(index));
    PyObject* name = nullptr;
    PyObject* value = nullptr;
    for (Py_ssize_t at = 0; keywords && PyDict_Next(keywords.ptr(), &at, &name, &value);) {
        const auto refuse = [&](const char* why) {
            Subject{kernel_.name, nb::borrow<nb::str>(name).c_str()}.refuse(PyExc_TypeError, why);
        };
        PyObject* const number = PyDict_GetItem(keywords_.ptr(), name);
        if (!number) refuse("is not one of its parameters");
        nb::handle& slot = bound[PyLong_AsLong(number)];
        if (slot) refuse("is given twice");
        slot = value;
    }
    for (nb::handle& each : bound)
        if (each.is_none()) each = {};
    return bound;
}

} // namespace brook::python
