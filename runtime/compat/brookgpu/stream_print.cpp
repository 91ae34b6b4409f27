#include "api/stream_handle.h"
#include "compat/brookgpu/numbers.h"

#include <brook/brookgpu/functions.h>

#include <cmath>
#include <cstdio>

namespace {

void print(double value) {
    constexpr double negligible = 1e-6;
    if (std::isfinite(value))
        std::printf("%3.2f", std::abs(value) < negligible ? 0 : value);
    else
        std::fputs(std::isnan(value) ? "NaN" : "inf", stdout);
}

} // namespace

// BrookGPU ignored `flatten`, and its programs' expected output depends on that.
void streamPrint(const brook::stream& given, bool /*flatten*/) {
    using namespace brook::runtime;
    operate(given, "streamPrint", BR_ERROR_WRITE, [](const View& view) {
        const Numbers numbers(view);
        const bool isVector = numbers.components > 1;
        for (int64_t element = 0; element < view.count(); ++element) {
            for (size_t component = 0; component < numbers.components; ++component) {
                if (isVector) std::fputs(component == 0 ? "{" : ", ", stdout);
                print(numbers.values[element * numbers.components + component]);
            }
            std::putchar(isVector ? '}' : ' ');
            if ((element + 1) % view.extents[0] == 0) std::putchar('\n');
        }
    });
}
