// What all of the extension needs of Python: exceptions, waiting, and the package's own functions.
#pragma once

#include "api/c/binding_hooks.h"
#include "dims.h"
#include "support/text.h"

#include <functional>
#include <nanobind/nanobind.h>

namespace brook::python {

namespace nb = nanobind;

[[noreturn]] void raiseAs(PyObject* type, const std::string& message);
/// Raises the exception that suits the C API's last failure, if `status` is one.
void check(brook_status status);
/// Sets Python's error from the exception in flight, where nanobind does not.
void setErrorFromException() noexcept;
/// Adds brook.Error, and turns the C++ API's failures into exceptions.
void bindErrors(nb::module_& module);

/// Names a function's parameter in a message.
struct Subject {
    const char* function;
    const char* parameter;

    std::string text() const { return concat(function, "(): '", parameter, '\''); }
    template <typename... Pieces>
    [[noreturn]] void refuse(PyObject* type, const Pieces&... pieces) const {
        raiseAs(type, concat(text(), ' ', pieces...));
    }
};

/// A function of brook._hooks.
nb::object hook(const char* name);
/// The string for a name that is used on every call. It lasts as long as the process.
nb::handle interned(const char* name);

nb::tuple tupleOf(const Dims& dims);
/// From an integer or a sequence of them.
Dims dimsFrom(nb::handle given, const Subject& subject);
/// Python sees a type as a reference to its description.
nb::object objectOf(const brook_type& type);

/// Runs what the stream needs and waits for its device, without the GIL. Ctrl-C ends the wait.
void await(const BasicStream& stream);
void await(const std::function<bool()>& isDone);

} // namespace brook::python
