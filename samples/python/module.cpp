// A Python module whose functions take DLPack's capsules, versioned or not. Their last argument is
// the caller's CUDA stream, as a number.
#include <Python.h>

#include "kernels.h"

#include <brook/dlpack.h>
#include <brook/interop.h>

#include <array>
#include <stdexcept>

namespace {

/// The names that a capsule has before and after a consumer takes its tensor.
template <typename Tensor> constexpr std::array capsuleNames{"dltensor", "used_dltensor"};
template <>
constexpr std::array capsuleNames<DLManagedTensorVersioned>{"dltensor_versioned",
                                                            "used_dltensor_versioned"};

/// Null unless the capsule holds an unused tensor of this kind, which is then the caller's.
template <typename Tensor> Tensor* takeTensor(PyObject* capsule) {
    const auto [unused, used] = capsuleNames<Tensor>;
    if (!PyCapsule_IsValid(capsule, unused)) return nullptr;
    auto* tensor = static_cast<Tensor*>(PyCapsule_GetPointer(capsule, unused));
    PyCapsule_SetName(capsule, used);
    return tensor;
}

brook::Stream<float> take(PyObject* capsule, void* queue) {
    if (auto* tensor = takeTensor<DLManagedTensorVersioned>(capsule))
        return brook::fromDlPack<float>(tensor, queue);
    if (auto* tensor = takeTensor<DLManagedTensor>(capsule))
        return brook::fromDlPack<float>(tensor, queue);
    throw std::runtime_error("it needs an unused DLPack capsule");
}

template <typename Tensor> PyObject* capsuleOf(Tensor* tensor) {
    return PyCapsule_New(tensor, capsuleNames<Tensor>[0], [](PyObject* capsule) {
        if (auto* unused = takeTensor<Tensor>(capsule)) unused->deleter(unused);
    });
}

/// Has the caller's CUDA stream wait for the work on this one, so that the host need not.
void handBack(const brook::stream& given, void* queue) {
    DLManagedTensorVersioned* tensor = brook::toVersionedDlPack(given, queue);
    tensor->deleter(tensor);
}

// A result is a capsule that holds a stream, which may be exported any number of times.
constexpr const char* streamName = "brook.stream";

brook::stream* streamIn(PyObject* capsule) {
    return static_cast<brook::stream*>(PyCapsule_GetPointer(capsule, streamName));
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
    return PyCapsule_New(new brook::stream(y), streamName,
                         [](PyObject* held) { delete streamIn(held); });
} catch (const std::exception& error) {
    return PyErr_Format(PyExc_ValueError, "%s", error.what());
}

PyObject* callExport(PyObject* /*module*/, PyObject* arguments) try {
    PyObject* result = nullptr;
    int isVersioned = 0;
    void* queue = nullptr;
    if (!PyArg_ParseTuple(arguments, "OpO&", &result, &isVersioned, toQueue, &queue))
        return nullptr;
    const brook::stream* given = streamIn(result);
    if (!given) return nullptr;
    return isVersioned ? capsuleOf(brook::toVersionedDlPack(*given, queue))
                       : capsuleOf(brook::toDlPack(*given, queue));
} catch (const std::exception& error) {
    return PyErr_Format(PyExc_BufferError, "%s", error.what());
}

std::array<PyMethodDef, 4> functions{
    {{"saxpy", callSaxpy, METH_VARARGS, "y += a * x"},
     {"square", callSquare, METH_VARARGS, "A new stream of x * x."},
     {"export", callExport, METH_VARARGS, "A stream as a DLPack capsule."},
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
