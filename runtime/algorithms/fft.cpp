#include "fft_kernels.h"
#include "kernels/sizes.h"
#include "permute.h"
#include "support/text.h"
#include "vendor.h"

#include <bit>

namespace brook::algorithms {
namespace {

constexpr int forward = -1;
constexpr int inverse = 1;

/// The radix of each stage. Empty if the length has a prime factor above the largest radix.
std::vector<int> radicesOf(int length) {
    std::vector<int> radices;
    for (; length % 4 == 0; length /= 4) radices.push_back(4);
    for (int radix = 2; radix <= FFT_LARGEST_RADIX; ++radix)
        for (; length % radix == 0; length /= radix) radices.push_back(radix);
    return length == 1 ? radices : std::vector<int>();
}

stream rootsFor(In values, int length, int sign) {
    const stream roots = scratchBeside(values, Shape(length), typeOf(values));
    Kernel{brookMakeRoots_kernel}(length, sign, roots);
    return roots;
}

stream divided(In values, int64_t divisor) {
    if (divisor == 1) return values;
    const stream to = scratchLike(values);
    Kernel{brookDivide_kernel}(values, divisor, to);
    return to;
}

/// Whether a CPU has enough lines for its lanes and threads to take one each.
bool suitsWholeLines(In values, const Lines& lines) {
    constexpr int shortest = 16;
    constexpr int fewestLines = 64;
    return traitsOf(values).poolThreads > 0 && lines.length >= shortest &&
           lines.length <= FFT_LONG_LINE && lines.outer * lines.inner >= fewestLines &&
           !radicesOf(static_cast<int>(lines.length)).empty();
}

/// Each element's number with its digits reversed, where the digits have these radices.
std::vector<int> reversedDigits(const std::vector<int>& radices) {
    std::vector<int> places{0};
    for (const int radix : radices) {
        std::vector<int> longer;
        for (const int place : places)
            for (int digit = 0; digit < radix; ++digit)
                longer.push_back(place + digit * static_cast<int>(places.size()));
        places = std::move(longer);
    }
    return places;
}

stream transformedInWholeLines(In from, const Lines& lines, int sign, int64_t divisor) {
    const auto table = [&](const std::vector<int>& numbers) {
        const stream made = scratchBeside(from, Shape(std::ssize(numbers)), typeOf(Scalar::I32));
        upload(numbers.data(), made);
        return made;
    };
    const int length = static_cast<int>(lines.length);
    const std::vector<int> radices = radicesOf(length);
    const stream values = aliasOf(from, lines.shape());
    const stream to = scratchLike(values);
    const Kernel kernel = length <= FFT_SHORT_LINE ? Kernel{brookTransformShortLines_kernel}
                                                   : Kernel{brookTransformLongLines_kernel};
    kernel.over(positions(lines.inner, lines.outer), values, rootsFor(from, length, sign),
                table(reversedDigits(radices)), table(radices), length, sign, divisor, to);
    return to;
}

stream transformedInPasses(stream rows, int sign) {
    const int length = static_cast<int>(rows.shape()[1]);
    const bool hasTable = rows.shape()[0] >= traitsOf(rows).slabs;
    const stream roots = rootsFor(rows, hasTable ? length : 1, sign);
    const std::array choice{hasTable ? argumentOf<1>() : argumentOf<0>()};
    int done = 1;
    for (const int radix : radicesOf(length)) {
        const stream next = scratchLike(rows);
        if (radix == 4) {
            Kernel(decltype(brookPassOfFour_kernel)::generic(), choice)
                .over(positions(length / 4, rows.shape()[0]), rows, roots, length / 4, done, sign,
                      next);
        } else if (hasTable) {
            Kernel{brookPassOfAny_kernel}(rows, roots, length, radix, done, sign, next);
        } else {
            Kernel{brookSharedPassOfAny_kernel}.over(positions(length / radix, rows.shape()[0]),
                                                     rows, roots, length, radix, done, sign, next);
        }
        rows = next;
        done *= radix;
    }
    return rows;
}

stream modulated(In rows, In factors, int64_t length) {
    const stream to = scratchBeside(rows, withExtent(rows.shape(), 1, length), typeOf(rows));
    Kernel{brookModulate_kernel}(rows, aliasOf(factors, Shape(countOf(factors.shape()))),
                                 static_cast<int>(factors.size()), to);
    return to;
}

/// Bluestein's method, which turns any length into a convolution of a power of two.
stream transformedByChirp(In rows, int sign) {
    const int length = static_cast<int>(rows.shape()[1]);
    const auto padded = static_cast<int64_t>(std::bit_ceil(2 * static_cast<uint64_t>(length) - 1));
    const stream chirp = scratchBeside(rows, Shape(length), typeOf(rows));
    const stream filter = scratchBeside(rows, Shape(1, padded), typeOf(rows));
    Kernel{brookMakeChirp_kernel}(length, sign, chirp);
    Kernel{brookMakeFilter_kernel}(chirp, length, static_cast<int>(padded), filter);
    const stream spectrum = modulated(transformedInPasses(modulated(rows, chirp, padded), forward),
                                      transformedInPasses(filter, forward), padded);
    return modulated(transformedInPasses(spectrum, inverse), chirp, length);
}

stream transformedRows(In rows, int sign) {
    if (stream to = scratchLike(rows); transformByVendor(rows, to, sign)) return to;
    return radicesOf(static_cast<int>(rows.shape()[1])).empty() ? transformedByChirp(rows, sign)
                                                                : transformedInPasses(rows, sign);
}

stream transformedAlong(In from, const Lines& lines, int sign, int64_t divisor) {
    if (lines.length == 1) return divided(from, divisor);
    if (suitsWholeLines(from, lines)) return transformedInWholeLines(from, lines, sign, divisor);
    return divided(fromRows(transformedRows(asRows(from, lines), sign), lines), divisor);
}

stream transformedInPlanes(In from, int sign, int64_t divisor) {
    const stream planes = aliasOf(from, Lines::along(from, -2).shape());
    const Lines columns = Lines::along(planes, 1);
    if (columns.length > 1 && columns.inner > 1)
        if (const stream to = scratchLike(planes); transformByVendor(planes, to, sign))
            return divided(to, divisor);
    return transformedAlong(transformedAlong(planes, Lines::along(planes, 2), sign, 1), columns,
                            sign, divisor);
}

stream asComplex(In from, Out to) {
    const std::string type = describeType(to);
    if (type != "float2" && type != "double2")
        refuse(concat("'to' needs a stream of float2 or double2, not of ", type));
    requireShape(to, "to", from.shape());
    if (!findScalar(typeOf(from))) {
        requireTypeOf(to, "to", from, "from");
        return aliasOf(from, from.shape(), typeOf(to));
    }
    const stream complex = scratchLike(to);
    Kernel{brookMakeComplex_kernel}(converted(from, type == "float2" ? Scalar::F32 : Scalar::F64),
                                    complex);
    return complex;
}

/// Without a dimension, it transforms the last two.
void transform(const char* name, In from, Out to, int sign, std::optional<int> dimension) {
    perform(name, {&to}, [&] {
        const Lines lines = Lines::along(from, dimension.value_or(-2));
        const stream values = asComplex(from, to);
        if (to.size() == 0) return;
        const int64_t divisor = sign == forward ? 1 : lines.length * (dimension ? 1 : lines.inner);
        deliver(dimension ? transformedAlong(values, lines, sign, divisor)
                          : transformedInPlanes(values, sign, divisor),
                to);
    });
}

} // namespace

void fft(In from, Out to, int dimension) { transform("fft", from, to, forward, dimension); }
void inverseFft(In from, Out to, int dimension) {
    transform("inverseFft", from, to, inverse, dimension);
}
void fft2(In from, Out to) { transform("fft2", from, to, forward, std::nullopt); }
void inverseFft2(In from, Out to) { transform("inverseFft2", from, to, inverse, std::nullopt); }

} // namespace brook::algorithms
