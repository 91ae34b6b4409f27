#include "bridge.h"

#include <chrono>
#include <thread>

namespace brook::python {
namespace {

PyObject* brookError = nullptr;

/// A message may quote a file name or a source in any encoding.
void setError(PyObject* type, const std::string& message) {
    const nb::object text =
        nb::steal(PyUnicode_DecodeUTF8(message.data(), std::ssize(message), "replace"));
    if (text.is_valid()) PyErr_SetObject(type, text.ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
    try {
        std::rethrow_exception(thrown);
    } catch (const RuntimeError& error) {
        setError(error.code() == BR_ERROR_INVALID_PARAMATER ? PyExc_ValueError : brookError,
                 error.what());
    }
}

/// Gives whether the device got there within a time that a person does not notice.
bool awaitBriefly(const std::function<bool()>& isDone, bool spinsFirst) {
    using namespace std::chrono_literals;
    const nb::gil_scoped_release released;
    const auto start = std::chrono::steady_clock::now();
    while (!isDone()) {
        const auto waited = std::chrono::steady_clock::now() - start;
        if (waited > 50ms) return false;
        // A sleep may overshoot by 0.1 ms, which only a long wait can afford.
        if (!spinsFirst || waited > 10ms) std::this_thread::sleep_for(50us);
    }
    return true;
}

} // namespace

void raiseAs(PyObject* type, const std::string& message) {
    setError(type, message);
    throw nb::python_error();
}

void check(brook_status status) {
    if (status == BROOK_OK) return;
    std::string message = brook_message();
    // The name of the C function would mean nothing to the caller.
    if (message.starts_with("brook_")) message.erase(0, message.find(' ') + 1);
    raiseAs(status == BROOK_INVALID_ARGUMENT ? PyExc_ValueError
            : status == BROOK_OUT_OF_MEMORY  ? PyExc_MemoryError
                                             : brookError,
            message);
}

void setErrorFromException() noexcept {
    try {
        translate(std::current_exception(), nullptr);
    } catch (nb::python_error& error) {
        error.restore();
    } catch (const std::bad_alloc&) {
        PyErr_NoMemory();
    } catch (const std::length_error& error) {
        setError(PyExc_ValueError, error.what());
    } catch (const std::exception& error) {
        setError(brookError, error.what());
    }
}

void bindErrors(nb::module_& module) {
    brookError = PyErr_NewExceptionWithDoc(
        "brook.Error", "A device, a module or a kernel has failed.", PyExc_RuntimeError, nullptr);
    module.attr("Error") = nb::handle(brookError);
    nb::register_exception_translator(translate);
    throwOnError();
}

nb::object hook(const char* name) {
    static nb::handle hooks; // An initializer's lock could deadlock with the GIL.
    if (!hooks) hooks = nb::module_::import_("brook._hooks").release();
    return hooks.attr(name);
}

nb::handle interned(const char* name) { return PyUnicode_InternFromString(name); }

nb::tuple tupleOf(const Dims& dims) {
    auto tuple = nb::steal<nb::tuple>(PyTuple_New(dims.size()));
    for (int index = 0; index < dims.size(); ++index)
        PyTuple_SetItem(tuple.ptr(), index, PyLong_FromLongLong(dims[index]));
    return tuple;
}

Dims dimsFrom(nb::handle given, const Subject& subject) {
    Dims dims;
    const auto add = [&](nb::handle each) {
        if (!PyIndex_Check(each.ptr()))
            subject.refuse(PyExc_TypeError, "must be an integer or a tuple of integers");
        dims.append(PyNumber_AsSsize_t(each.ptr(), PyExc_OverflowError));
        if (PyErr_Occurred()) throw nb::python_error();
    };
    if (!PySequence_Check(given.ptr()))
        add(given);
    else
        for (const nb::handle each : given) add(each);
    return dims;
}

nb::object objectOf(const brook_type& type) { return nb::cast(&type, nb::rv_policy::reference); }

void await(const BasicStream& stream) {
    await([&] { return stream.isSync(); });
}

void await(const std::function<bool()>& isDone) {
    for (bool isFirst = true; !awaitBriefly(isDone, isFirst); isFirst = false)
        if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

} // namespace brook::python
