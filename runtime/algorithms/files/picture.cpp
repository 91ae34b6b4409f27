#include "picture.h"

#include "../shapes.h"
#include "support/text.h"

#include <brook/core/bfloat16.h>
#include <brook/core/half.h>

#include <cmath>
#include <cstring>

namespace brook::algorithms {
namespace {

using ir::Scalar;

/// How the pixels of a picture or a stream lie in memory.
struct PixelFormat {
    Scalar scalar;
    int channels;

    bool operator==(const PixelFormat&) const = default;
    bool hasColour() const { return channels >= 3; }
    bool hasAlpha() const { return channels % 2 == 0; }
};

PixelFormat formatOf(const Picture& picture) {
    return {ir::unsignedOfSize(picture.sampleBytes), picture.channels};
}

/// The fixed types have the same samples as their raw integers.
template <typename File>
PixelFormat formatOf(const File& file, const module::Type& type, int planes) {
    std::optional<Scalar> scalar = ir::scalarWithBrookName(type.scalar);
    if (scalar && isFixedPoint(*scalar)) scalar = memoryTypeOf(*scalar);
    if (!scalar || (!isFloat(*scalar) && scalar != Scalar::U8 && scalar != Scalar::U16))
        file.fail(
            concat("a picture needs a stream of uchar, ushort or a floating type, or of their "
                   "vectors, not of ",
                   type.name));
    return {*scalar, planes > 0 ? planes : type.components};
}

template <typename T> T bitsAt(const std::byte* at) {
    T value;
    std::memcpy(&value, at, sizeof value);
    return value;
}

template <typename T> void putBits(std::byte* at, T value) {
    std::memcpy(at, &value, sizeof value);
}

/// 0 is black, and 1 is the brightest.
double levelAt(const std::byte* at, Scalar scalar) {
    switch (scalar) {
    case Scalar::U8: return bitsAt<uint8_t>(at) / double{UINT8_MAX};
    case Scalar::U16: return bitsAt<uint16_t>(at) / double{UINT16_MAX};
    case Scalar::Half: return decodeHalf(bitsAt<uint16_t>(at));
    case Scalar::BFloat16: return decodeBfloat16(bitsAt<uint16_t>(at));
    case Scalar::F32: return bitsAt<float>(at);
    default: return bitsAt<double>(at);
    }
}

template <typename Integer> Integer stepOf(double level) {
    return static_cast<Integer>(
        std::round(std::fmin(std::fmax(level, 0), 1) * std::numeric_limits<Integer>::max()));
}

void putLevel(std::byte* at, Scalar scalar, double level) {
    switch (scalar) {
    case Scalar::U8: return putBits(at, stepOf<uint8_t>(level));
    case Scalar::U16: return putBits(at, stepOf<uint16_t>(level));
    case Scalar::Half: return putBits(at, encodeHalf(static_cast<float>(level)));
    case Scalar::BFloat16: return putBits(at, encodeBfloat16(static_cast<float>(level)));
    case Scalar::F32: return putBits(at, static_cast<float>(level));
    default: return putBits(at, level);
    }
}

Bytes converted(const Bytes& pixels, PixelFormat from, PixelFormat to) {
    if (from == to) return pixels;
    const size_t sourceSize = sizeOf(from.scalar);
    const size_t targetSize = sizeOf(to.scalar);
    const size_t count = pixels.size() / sourceSize / from.channels;
    Bytes result(count * targetSize * to.channels);
    for (size_t pixel = 0; pixel < count; ++pixel) {
        const auto given = [&](int channel) {
            return levelAt(&pixels[(pixel * from.channels + channel) * sourceSize], from.scalar);
        };
        const auto wanted = [&](int channel) {
            if (to.hasAlpha() && channel == to.channels - 1)
                return from.hasAlpha() ? given(from.channels - 1) : 1;
            if (!from.hasColour()) return given(0);
            // The luma of ITU-R BT.601, which is also a JPEG's.
            return to.hasColour() ? given(channel)
                                  : (299 * given(0) + 587 * given(1) + 114 * given(2)) / 1000;
        };
        for (int channel = 0; channel < to.channels; ++channel)
            putLevel(&result[(pixel * to.channels + channel) * targetSize], to.scalar,
                     wanted(channel));
    }
    return result;
}

} // namespace

int planesOf(const module::Type& type, std::span<const int64_t> extents) {
    const bool hasPlanes =
        type.components == 1 && extents.size() == 3 && extents[2] >= 1 && extents[2] <= 4;
    return hasPlanes ? static_cast<int>(extents[2]) : 0;
}

HostStream pixelsOf(const InputFile& file, const Picture& picture, const module::Type* wanted,
                    int planes) {
    const PixelFormat own = formatOf(picture);
    HostStream result{
        wanted ? *wanted : layoutOf(own.scalar, own.channels), {picture.height, picture.width}, {}};
    if (planes > 0) result.extents.push_back(planes);
    result.bytes = converted(picture.samples, own, formatOf(file, result.type, planes));
    return result;
}

Picture pictureOf(const OutputFile& file, const HostStream& pixels, int mostSampleBytes) {
    const int planes = planesOf(pixels.type, pixels.extents);
    const PixelFormat format = formatOf(file, pixels.type, planes);
    if ((pixels.extents.size() != 2 && planes == 0) || pixels.bytes.empty())
        file.fail(concat("a picture needs a stream of shape <height, width> with at least one "
                         "pixel, not ",
                         describeShape(shapeOf(pixels.extents))));
    Picture picture{pixels.extents[0],
                    pixels.extents[1],
                    format.channels,
                    format.scalar == Scalar::U16 ? mostSampleBytes : 1,
                    {}};
    picture.samples = converted(pixels.bytes, format, formatOf(picture));
    return picture;
}

} // namespace brook::algorithms
