// Tells the user what BRT_CHECK has found.
#pragma once

#include "api/view.h"

#include <span>

namespace brook::runtime::check {

enum class Finding : uint8_t {
    Clamped,
    Dropped,
    WrittenTwice,
    DivisionByZero,
    Nan,
    NeverWritten,
    Shrinks,
    NotAssociative,
    Differs,
};

/// Whether this is the first finding of its kind at that line; for a NaN, the first in the program.
bool isNews(Finding finding, const ir::Kernel& kernel, ir::Location location);
void tell(const ir::Kernel& kernel, ir::Location location, const std::string& text);
/// Reports a `streamWrite` of a stream that was never written.
void tellIfNeverWritten(const View& view);

/// "1.5", or "(1, 2)".
std::string describeValues(std::span<const ir::Constant> values);
/// "'a[3][4]'", from subscripts that count from x.
std::string describeElement(const std::string& name, int rank, const Extents& subscripts);

/// Whether two values are equal, or are floats that differ by less than rounding may explain where
/// the numbers in a computation are as large as `scale`.
bool areClose(ir::Constant one, ir::Constant other, double scale);
/// The absolute value of a finite float, and zero for anything else.
double magnitudeOf(ir::Constant value);

} // namespace brook::runtime::check
