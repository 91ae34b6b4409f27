// Pictures: their pixels as the formats have them, and as a stream has them.
#pragma once

#include "host_stream.h"

namespace brook::algorithms {

/// Its rows run from the top down.
struct Picture {
    int64_t height = 0;
    int64_t width = 0;
    int channels = 1;    ///< Grey; grey and alpha; red, green and blue; or those and alpha.
    int sampleBytes = 1; ///< 1 or 2, in the host's byte order.
    Bytes samples;

    size_t rowBytes() const { return width * channels * sampleBytes; }
};

inline constexpr std::string_view pngSignature = "\x89PNG\r\n\x1a\n";
Picture readPng(const InputFile& file);
void writePng(OutputFile& file, const Picture& picture);

inline constexpr std::string_view jpegSignature = "\xff\xd8\xff";
Picture readJpeg(const InputFile& file);
/// The samples must have one byte.
void writeJpeg(OutputFile& file, const Picture& picture, int quality);

/// A stream of scalars may have the channels as a third dimension. Gives its extent, or else 0.
int planesOf(const module::Type& type, std::span<const int64_t> extents);
/// Converts the channels and the samples to the wanted type, if there is one.
HostStream pixelsOf(const InputFile& file, const Picture& picture, const module::Type* wanted,
                    int planes);
/// Samples get two bytes if the stream has integers of that size, and `mostSampleBytes` allows.
Picture pictureOf(const OutputFile& file, const HostStream& pixels, int mostSampleBytes);

} // namespace brook::algorithms
