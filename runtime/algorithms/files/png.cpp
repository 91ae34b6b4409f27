// libpng's error handler must not return. Ours throws through libpng's frames, as its longjmp would
// leave them, and the destructors below then free its state.
#include "picture.h"
#include "support/text.h"

#include <algorithm>
#include <png.h>

namespace brook::algorithms {
namespace {

void ignoreWarning(png_structp /*state*/, const char* /*message*/) {}

void failToRead(png_structp state, const char* message) {
    static_cast<const InputFile*>(png_get_error_ptr(state))
        ->fail(concat("the PNG is damaged: ", message));
}

void failToWrite(png_structp state, const char* message) {
    static_cast<const OutputFile*>(png_get_error_ptr(state))->fail(message);
}

struct PngReader {
    explicit PngReader(const InputFile& file)
        : state(png_create_read_struct(PNG_LIBPNG_VER_STRING, const_cast<InputFile*>(&file),
                                       failToRead, ignoreWarning)),
          info(png_create_info_struct(state)) {}
    PngReader(const PngReader&) = delete;
    ~PngReader() { png_destroy_read_struct(&state, &info, nullptr); }

    png_structp state;
    png_infop info;
};

struct PngWriter {
    explicit PngWriter(OutputFile& file)
        : state(png_create_write_struct(PNG_LIBPNG_VER_STRING, &file, failToWrite, ignoreWarning)),
          info(png_create_info_struct(state)) {}
    PngWriter(const PngWriter&) = delete;
    ~PngWriter() { png_destroy_write_struct(&state, &info); }

    png_structp state;
    png_infop info;
};

struct PngSource {
    const InputFile& file;
    uint64_t offset = 0;
};

void takeBytes(png_structp state, png_bytep to, size_t count) {
    auto& source = *static_cast<PngSource*>(png_get_io_ptr(state));
    std::ranges::copy(source.file.read(source.offset, count), reinterpret_cast<std::byte*>(to));
    source.offset += count;
}

void giveBytes(png_structp state, png_bytep from, size_t count) {
    static_cast<OutputFile*>(png_get_io_ptr(state))->write(as_bytes(std::span(from, count)));
}

} // namespace

Picture readPng(const InputFile& file) {
    const PngReader reader(file);
    const auto [state, info] = std::pair(reader.state, reader.info);
    if (!info) throw std::bad_alloc();
    PngSource source{file};
    png_set_read_fn(state, &source, takeBytes);
    png_set_user_limits(state, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    // Of the optional chunks, this leaves only the transparency, and checks them all.
    png_set_keep_unknown_chunks(state, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
    png_set_crc_action(state, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
    png_read_info(state, info);

    Picture picture{png_get_image_height(state, info), png_get_image_width(state, info), 1, 1, {}};
    constexpr uint64_t bestCompression = 1032; // That deflate can reach.
    if (png_get_rowbytes(state, info) > bestCompression * file.size() / picture.height)
        file.fail(concat("the PNG is damaged: ", counted(file.size(), "byte"), " cannot hold ",
                         picture.width, " x ", picture.height, " pixels"));

    png_set_expand(state); // Palettes, depths under 8 bits, and a colour that is transparent.
    png_set_swap(state);
    const int passes = png_set_interlace_handling(state);
    png_read_update_info(state, info);
    picture.channels = png_get_channels(state, info);
    picture.sampleBytes = png_get_bit_depth(state, info) / 8;
    picture.samples.resize(picture.height * picture.rowBytes());
    for (int pass = 0; pass < passes; ++pass)
        for (size_t row = 0; row < picture.samples.size(); row += picture.rowBytes())
            png_read_row(state, reinterpret_cast<png_bytep>(&picture.samples[row]), nullptr);
    png_read_end(state, nullptr);
    return picture;
}

void writePng(OutputFile& file, const Picture& picture) {
    constexpr std::array colourTypes{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                     PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
    const PngWriter writer(file);
    const auto [state, info] = std::pair(writer.state, writer.info);
    if (!info) throw std::bad_alloc();
    png_set_write_fn(state, &file, giveBytes, [](png_structp /*state*/) {});
    png_set_user_limits(state, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_IHDR(state, info, picture.width, picture.height, 8 * picture.sampleBytes,
                 colourTypes[picture.channels - 1], PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_write_info(state, info);
    png_set_swap(state);
    for (size_t row = 0; row < picture.samples.size(); row += picture.rowBytes())
        png_write_row(state, reinterpret_cast<png_const_bytep>(&picture.samples[row]));
    png_write_end(state, nullptr);
}

} // namespace brook::algorithms
