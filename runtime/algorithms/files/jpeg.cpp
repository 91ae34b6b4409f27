// As in png.cpp, the library's errors leave it as exceptions.
#include "picture.h"
#include "support/text.h"

#include <array>
#include <cstdio> // jpeglib.h needs it first.
#include <functional>

#include <jpeglib.h>
// It needs jpeglib.h.
#include <jerror.h>

namespace brook::algorithms {
namespace {

using Fail = std::function<void(const char*)>;

void failWithMessage(j_common_ptr state) {
    std::array<char, JMSG_LENGTH_MAX> message{};
    state->err->format_message(state, message.data());
    (*static_cast<Fail*>(state->client_data))(message.data());
}

/// libjpeg only warns of damaged or missing data, and fills in grey.
void failAtWarning(j_common_ptr state, int level) {
    const int code = state->err->msg_code;
    const bool isHarmless =
        code == JWRN_JFIF_MAJOR || code == JWRN_ADOBE_XFORM || code == JWRN_NOT_SEQUENTIAL;
    if (level < 0 && !isHarmless) failWithMessage(state);
}

template <typename State> struct Codec {
    explicit Codec(Fail given) : fail(std::move(given)) {
        state.err = jpeg_std_error(&errors);
        errors.error_exit = failWithMessage;
        errors.emit_message = failAtWarning;
        state.client_data = &fail;
    }
    Codec(const Codec&) = delete;
    ~Codec() { jpeg_destroy(reinterpret_cast<j_common_ptr>(&state)); }

    Fail fail;
    jpeg_error_mgr errors{};
    State state{};
};

/// Hands the compressor's bytes to a file.
struct JpegSink : jpeg_destination_mgr {
    explicit JpegSink(OutputFile& given) : jpeg_destination_mgr{}, file(given) {
        init_destination = [](j_compress_ptr state) { of(state).flush(0); };
        empty_output_buffer = [](j_compress_ptr state) -> boolean {
            of(state).flush(bufferBytes);
            return TRUE;
        };
        term_destination = [](j_compress_ptr state) {
            of(state).flush(bufferBytes - state->dest->free_in_buffer);
        };
    }

    static JpegSink& of(j_compress_ptr state) { return *static_cast<JpegSink*>(state->dest); }

    void flush(size_t count) {
        file.write(std::span(buffer).first(count));
        next_output_byte = reinterpret_cast<JOCTET*>(buffer.data());
        free_in_buffer = bufferBytes;
    }

    static constexpr size_t bufferBytes = 1 << 16;
    OutputFile& file;
    Bytes buffer = Bytes(bufferBytes);
};

/// Files have their inks inverted, as Adobe's programs write them: 255 is no ink.
void convertInksToLight(Picture& picture) {
    Bytes light;
    for (size_t pixel = 0; pixel < picture.samples.size(); pixel += 4) {
        const auto ink = [&](int index) {
            return std::to_integer<int>(picture.samples[pixel + index]);
        };
        for (int channel = 0; channel < 3; ++channel)
            light.push_back(static_cast<std::byte>((ink(channel) * ink(3) + 127) / 255));
    }
    picture.samples = std::move(light);
    picture.channels = 3;
}

} // namespace

Picture readJpeg(const InputFile& file) {
    const Bytes bytes = file.read(0, file.size());
    Codec<jpeg_decompress_struct> codec(
        [&](const char* message) { file.fail(concat("the JPEG cannot be decoded: ", message)); });
    jpeg_decompress_struct& state = codec.state;
    jpeg_create_decompress(&state);
    jpeg_mem_src(&state, reinterpret_cast<const JOCTET*>(bytes.data()), bytes.size());
    jpeg_read_header(&state, TRUE);

    Picture picture{state.image_height, state.image_width, state.num_components, 1, {}};
    if (state.out_color_space == JCS_UNKNOWN) codec.fail("its channels are no known colours");
    // In Huffman's code, a block of 8 x 8 takes at least a bit. Arithmetic coding has no such
    // bound.
    const uint64_t mostPixels = std::max<uint64_t>(file.size() * 8 * 64, state.arith_code << 26);
    if (static_cast<uint64_t>(picture.height * picture.width) > mostPixels)
        codec.fail(concat(counted(file.size(), "byte"), " cannot hold ", picture.width, " x ",
                          picture.height, " pixels")
                       .c_str());

    jpeg_start_decompress(&state);
    picture.samples.resize(picture.height * picture.rowBytes());
    while (state.output_scanline < state.output_height) {
        auto* row = reinterpret_cast<JSAMPROW>(
            &picture.samples[state.output_scanline * picture.rowBytes()]);
        jpeg_read_scanlines(&state, &row, 1);
    }
    jpeg_finish_decompress(&state);
    if (state.out_color_space == JCS_CMYK) convertInksToLight(picture);
    return picture;
}

void writeJpeg(OutputFile& file, const Picture& picture, int quality) {
    if (quality < 1 || quality > 100)
        file.fail(concat("'quality' must be from 1 to 100, not ", quality));
    if (picture.channels % 2 == 0)
        file.fail("a JPEG has no alpha, so it needs 1 or 3 channels; a PNG takes 2 and 4 too");
    JpegSink sink(file);
    Codec<jpeg_compress_struct> codec([&](const char* message) { file.fail(message); });
    jpeg_compress_struct& state = codec.state;
    jpeg_create_compress(&state);
    state.dest = &sink;
    state.image_height = picture.height;
    state.image_width = picture.width;
    state.input_components = picture.channels;
    state.in_color_space = picture.channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(&state);
    jpeg_set_quality(&state, quality, TRUE);
    jpeg_start_compress(&state, TRUE);
    while (state.next_scanline < state.image_height) {
        auto* row = reinterpret_cast<JSAMPROW>(
            const_cast<std::byte*>(&picture.samples[state.next_scanline * picture.rowBytes()]));
        jpeg_write_scanlines(&state, &row, 1);
    }
    jpeg_finish_compress(&state);
}

} // namespace brook::algorithms
