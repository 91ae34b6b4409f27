#include "constants.h"

#include "scalars.h"

#include <nanobind/stl/string.h>

namespace brook::python {

/// The common case. It needs no call of Python's, and no conversion by the runtime, which is slow.
std::optional<brook_argument> Constant::takeNumber(PyObject* given, const brook_type& type) {
    static_assert(std::endian::native ==
                  std::endian::little); // A narrow integer starts a wide one.
    if (type.kind != BROOK_SCALAR) return std::nullopt;
    const bool isInteger = PyLong_Check(given);
    int overflow = 0;
    if (isInteger) integer_ = PyLong_AsLongLongAndOverflow(given, &overflow);
    if (!isReal(type)) {
        if (!isInteger || overflow != 0 || !holds(type, integer_)) return std::nullopt;
    } else if (isInteger ? overflow != 0 : !PyFloat_Check(given)) {
        return std::nullopt;
    } else if (const double real =
                   isInteger ? static_cast<double>(integer_) : PyFloat_AsDouble(given);
               type.size == sizeof(float)) {
        single_ = static_cast<float>(real);
    } else if (type.size == sizeof(double)) {
        double_ = real;
    } else {
        return brook_real_argument(real);
    }
    return brook_bytes_argument(&integer_, type.size);
}

brook_argument Constant::take(nb::handle given, const brook_type& type, const Subject& subject) {
    if (const auto number = takeNumber(given.ptr(), type)) return *number;
    bytes_ = hook("bytes_of")(given, objectOf(type), subject.text());
    const auto bytes = nb::cast<nb::bytes>(bytes_);
    return brook_bytes_argument(bytes.data(), bytes.size());
}

} // namespace brook::python
