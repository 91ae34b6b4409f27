// A Python module whose functions take and give DLPack's capsules. Their last argument is the
// caller's CUDA stream, as a number.
#include <Python.h>

#include "kernels.h"

#include <brook/interop.h>
#include <dlpack/dlpack.h>

#include <array>
#include <stdexcept>

namespace {

brook::Stream<float> take(PyObject* capsule, void* queue) {
    if (!PyCapsule_IsValid(capsule, "dltensor"))
        throw std::runtime_error("it needs an unused DLPack capsule");
    auto* tensor = static_cast<DLManagedTensor*>(PyCapsule_GetPointer(capsule, "dltensor"));
    PyCapsule_SetName(capsule, "used_dltensor");
    return brook::fromDlPack<float>(tensor, queue);
}

PyObject* give(const brook::stream& given, void* queue) {
    return PyCapsule_New(brook::toDlPack(given, queue), "dltensor", [](PyObject* capsule) {
        if (!PyCapsule_IsValid(capsule, "dltensor")) return;
        auto* unused = static_cast<DLManagedTensor*>(PyCapsule_GetPointer(capsule, "dltensor"));
        unused->deleter(unused);
    });
}

/// Has the caller's CUDA stream wait for the work on this one, so that the host need not.
void handBack(const brook::stream& given, void* queue) {
    DLManagedTensor* tensor = brook::toDlPack(given, queue);
    tensor->deleter(tensor);
}

int toQueue(PyObject* number, void** queue) {
    *queue = PyLong_AsVoidPtr(number);
    return PyErr_Occurred() ? 0 : 1;
}

PyObject* callSaxpy(PyObject* /*module*/, PyObject* arguments) try {
    float a = 0;
    std::array<PyObject*, 2> capsules{};
    void* queue = nullptr;
    if (!PyArg_ParseTuple(arguments, "fOOO&", &a, &capsules[0], &capsules[1], toQueue, &queue))
        return nullptr;
    const brook::Stream<float> x = take(capsules[0], queue);
    const brook::Stream<float> y = take(capsules[1], queue);
    saxpy(a, x, y);
    handBack(x, queue);
    handBack(y, queue);
    Py_RETURN_NONE;
} catch (const std::exception& error) {
    return PyErr_Format(PyExc_ValueError, "%s", error.what());
}

PyObject* callSquare(PyObject* /*module*/, PyObject* arguments) try {
    PyObject* capsule = nullptr;
    void* queue = nullptr;
    if (!PyArg_ParseTuple(arguments, "OO&", &capsule, toQueue, &queue)) return nullptr;
    const brook::Stream<float> x = take(capsule, queue);
    brook::useDeviceOf(x);
    const brook::Stream<float> y(x.shape());
    square(x, y);
    handBack(x, queue);
    return give(y, queue);
} catch (const std::exception& error) {
    return PyErr_Format(PyExc_ValueError, "%s", error.what());
}

std::array<PyMethodDef, 3> functions{{{"saxpy", callSaxpy, METH_VARARGS, "y += a * x"},
                                      {"square", callSquare, METH_VARARGS, "A new array of x * x."},
                                      {}}};
PyModuleDef definition{PyModuleDef_HEAD_INIT,
                       "brook_kernels",
                       nullptr,
                       -1,
                       functions.data(),
                       nullptr,
                       nullptr,
                       nullptr,
                       nullptr};

} // namespace

PyMODINIT_FUNC PyInit_brook_kernels() {
    brook::throwOnError();
    return PyModule_Create(&definition);
}
