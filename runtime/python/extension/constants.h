// Python's values as the constants of a call.
#pragma once

#include "bridge.h"

namespace brook::python {

class Constant {
public:
    /// It points into this object.
    brook_argument take(nb::handle given, const brook_type& type, const Subject& subject);

private:
    std::optional<brook_argument> takeNumber(PyObject* given, const brook_type& type);

    union {
        int64_t integer_ = 0;
        float single_;
        double double_;
    };
    nb::object bytes_;
};

} // namespace brook::python
