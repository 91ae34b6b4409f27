#include "api/check/findings.h"

#include "ir/text.h"

#include <cmath>
#include <cstdio>
#include <set>

namespace brook::runtime::check {
namespace {

bool isFirst(Finding finding, const std::string& place) {
    static std::mutex mutex;
    static auto& told = *new std::set<std::pair<Finding, std::string>>;
    const std::lock_guard lock(mutex);
    return told.emplace(finding, place).second;
}

void print(const std::string& source, const std::string& text) {
    std::fprintf(stderr, "brook: check: %s%s%s\n", source.c_str(), source.empty() ? "" : ": ",
                 text.c_str());
}

std::string digitsOf(ir::Constant value) {
    if (!isFloat(value.type))
        return isSigned(value.type) ? concat(value.asInteger()) : concat(value.bits);
    return std::isnan(value.asDouble()) ? "nan" : ir::floatDigits(value);
}

} // namespace

bool isNews(Finding finding, const ir::Kernel& kernel, ir::Location location) {
    return isFirst(finding, finding == Finding::Nan ? "" : kernel.name + kernel.describe(location));
}

void tell(const ir::Kernel& kernel, ir::Location location, const std::string& text) {
    print(kernel.describe(location), concat("kernel '", kernel.name, '\'', text));
}

void tellIfNeverWritten(const View& view) {
    const std::string source = observe::sourceOfCall();
    if (!view.cell->hasBeenWritten && view.count() > 0 && isFirst(Finding::NeverWritten, source))
        print(source, concat("streamWrite reads a stream of shape ", describe(view.shape()),
                             " that was never written"));
}

std::string describeValues(std::span<const ir::Constant> values) {
    return values.size() == 1 ? digitsOf(values[0])
                              : concat('(', join(values, ", ", digitsOf), ')');
}

std::string describeElement(const std::string& name, int rank, const Extents& subscripts) {
    std::string text = '\'' + name;
    while (rank-- > 0) append(text, '[', subscripts[rank], ']');
    return text + '\'';
}

double magnitudeOf(ir::Constant value) {
    return isFloat(value.type) && std::isfinite(value.asDouble()) ? std::abs(value.asDouble()) : 0;
}

bool areClose(ir::Constant one, ir::Constant other, double scale) {
    if (one == other || !isFloat(one.type)) return one == other;
    if (std::isnan(one.asDouble())) return std::isnan(other.asDouble());
    const double tolerance = one.type == ir::Scalar::F32 ? 1e-4 : 1e-11;
    return std::abs(one.asDouble() - other.asDouble()) < tolerance * scale;
}

} // namespace brook::runtime::check
