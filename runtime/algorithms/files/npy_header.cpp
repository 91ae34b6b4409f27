// The format is described in NumPy's module numpy.lib.format: the signature, two bytes of version,
// the length of a text, and that text, which is a Python dictionary.
#include "npy_header.h"

#include "python_literal.h"
#include "support/text.h"

#include <algorithm>
#include <bit>
#include <charconv>

namespace brook::algorithms {
namespace {

using Kind = PythonLiteral::Kind;

static_assert(std::endian::native == std::endian::little);
constexpr size_t lengthOffset = npySignature.size() + 2;
constexpr uint64_t longestHeader = 1 << 20;
constexpr uint64_t mostBytes = uint64_t{1} << 62;

size_t lengthBytesOf(int version) { return version == 1 ? 2 : 4; }

/// Versions 1 and 2 have their text in Latin-1, and version 3 in UTF-8.
std::string utf8Of(const Bytes& text, int version) {
    std::string result;
    for (const std::byte each : text) {
        const int code = std::to_integer<int>(each);
        if (version == 3 || code < 0x80)
            result += static_cast<char>(code);
        else
            append(result, static_cast<char>(0xc0 | code >> 6),
                   static_cast<char>(0x80 | (code & 0x3f)));
    }
    return result;
}

class HeaderReader {
public:
    explicit HeaderReader(const InputFile& file) : file_(file) {}

    NpyHeader headerOf(const std::optional<PythonLiteral>& dictionary) const {
        require(dictionary.has_value());
        const PythonLiteral* type = dictionary->find("descr");
        const PythonLiteral* order = dictionary->find("fortran_order");
        const PythonLiteral* shape = dictionary->find("shape");
        require(type && shape && order && order->kind == Kind::Boolean);
        NpyHeader header{typeOf(*type), shapeOf(*shape), order->number != 0};
        header.bytes = bytesOf(header.type, header.shape);
        return header;
    }

private:
    void require(bool isSound) const {
        if (!isSound) file_.fail("its header is damaged");
    }

    uint64_t bytesOf(const NpyType& type, std::span<const int64_t> shape) const {
        // Extents of 0 come last, so that the product of any others is in range too.
        uint64_t bytes = std::max<uint64_t>(type.size, 1);
        for (const int64_t extent : shape)
            if (__builtin_mul_overflow(bytes, std::max<int64_t>(extent, 1), &bytes) ||
                bytes > mostBytes)
                file_.fail(
                    concat("the shape ", describeNpyShape(shape), " has more bytes than any file"));
        return type.size == 0 || std::ranges::count(shape, 0) > 0 ? 0 : bytes;
    }

    std::vector<int64_t> shapeOf(const PythonLiteral& tuple) const {
        constexpr size_t mostAxes = 64; // As in NumPy.
        require(tuple.kind == Kind::Tuple && tuple.items.size() <= mostAxes);
        std::vector<int64_t> shape;
        for (const PythonLiteral& extent : tuple.items) {
            require(extent.kind == Kind::Number);
            shape.push_back(extent.number);
        }
        return shape;
    }

    NpyType typeOf(const PythonLiteral& description) const {
        if (description.kind == Kind::String) return typeNamed(description.text);
        require(description.kind == Kind::List);
        NpyType type;
        for (const PythonLiteral& item : description.items) {
            require(item.items.size() == 2 || item.items.size() == 3);
            // A field with a title has the pair (title, name).
            const PythonLiteral& name = item.items[0];
            NpyField field{name.items.empty() ? name.text : name.items.back().text, type.size,
                           typeOf(item.items[1]),
                           item.items.size() == 3 ? shapeOf(item.items[2])
                                                  : std::vector<int64_t>()};
            type.size += bytesOf(field.type, field.shape);
            require(type.size <= mostBytes);
            const bool isPadding = field.name.empty();
            if (!isPadding) type.fields.push_back(std::move(field));
        }
        return type;
    }

    /// Of a text such as "<f4".
    NpyType typeNamed(std::string_view text) const {
        require(text.size() >= 2 && text.find_first_of("<>|=") == 0);
        const char kind = text[1];
        const size_t other = std::string_view("OSUMm").find(kind);
        if (other != std::string_view::npos)
            file_.fail(concat(
                "it holds ",
                std::array{"Python objects", "strings", "strings", "dates", "spans of time"}[other],
                ", which a stream cannot"));
        uint32_t size = 0;
        const auto [end, error] = std::from_chars(text.begin() + 2, text.end(), size);
        require(error == std::errc() && end == text.end() &&
                std::string_view("biufcV").find(kind) != std::string_view::npos);
        return {kind, size, text[0] == '>', {}};
    }

    const InputFile& file_;
};

std::string descriptionOf(const NpyType& type) {
    if (type.fields.empty())
        return concat(type.size == 1   ? "'|"
                      : type.isSwapped ? "'>"
                                       : "'<",
                      type.kind, type.size, '\'');
    std::vector<std::string> items;
    uint64_t end = 0;
    const auto padTo = [&](uint64_t offset) {
        if (offset > end) items.push_back(concat("('', '|V", offset - end, "')"));
    };
    for (const NpyField& field : type.fields) {
        padTo(field.offset);
        items.push_back(concat("('", field.name, "', ", descriptionOf(field.type),
                               field.shape.empty() ? "" : ", " + describeNpyShape(field.shape),
                               ')'));
        uint64_t bytes = field.type.size;
        for (const int64_t extent : field.shape) bytes *= extent;
        end = field.offset + bytes;
    }
    padTo(type.size);
    return concat('[', join(items, ", "), ']');
}

} // namespace

std::string NpyType::name() const {
    switch (kind) {
    case 'b': return size == 1 ? "bool" : concat("bool", size * 8);
    case 'i': return concat("int", size * 8);
    case 'u': return concat("uint", size * 8);
    case 'f': return concat("float", size * 8);
    case 'c': return concat("complex", size * 8);
    default: return !fields.empty() ? "structs" : size == 2 ? "bfloat16" : concat("void", size * 8);
    }
}

NpyHeader readNpyHeader(const InputFile& file) {
    const Bytes numbers = file.read(npySignature.size(), 2);
    const int version = std::to_integer<int>(numbers[0]);
    if (version < 1 || version > 3 || numbers[1] != std::byte{0})
        file.fail(concat("its format has the version ", version, '.',
                         std::to_integer<int>(numbers[1]), ", not 1.0, 2.0 or 3.0"));
    uint32_t length = 0;
    std::ranges::copy(file.read(lengthOffset, lengthBytesOf(version)),
                      reinterpret_cast<std::byte*>(&length));
    if (length > longestHeader) file.fail("its header is longer than 1 MiB");
    const uint64_t start = lengthOffset + lengthBytesOf(version);
    NpyHeader header =
        HeaderReader(file).headerOf(parsePythonLiteral(utf8Of(file.read(start, length), version)));
    header.offset = start + length;
    file.require(header.offset, header.bytes);
    return header;
}

void writeNpyHeader(OutputFile& file, const NpyHeader& header) {
    constexpr size_t alignment = 64; // Of the data, for those who map the file.
    std::string text = concat("{'descr': ", descriptionOf(header.type),
                              ", 'fortran_order': ", header.isFortranOrder ? "True" : "False",
                              ", 'shape': ", describeNpyShape(header.shape), ", }");
    const bool isAscii = std::ranges::none_of(text, [](char each) { return each & 0x80; });
    const int version = !isAscii ? 3 : text.size() + alignment > UINT16_MAX ? 2 : 1;
    const size_t start = lengthOffset + lengthBytesOf(version);
    text.append(alignment - 1 - (start + text.size()) % alignment, ' ').push_back('\n');
    const auto length = std::bit_cast<std::array<char, 4>>(static_cast<uint32_t>(text.size()));
    const std::string all = concat(npySignature, static_cast<char>(version), '\0',
                                   std::string_view(length.data(), lengthBytesOf(version)), text);
    file.write(as_bytes(std::span(all)));
}

std::string describeNpyShape(std::span<const int64_t> shape) {
    return concat('(', join(shape, ", "), shape.size() == 1 ? ",)" : ")");
}

} // namespace brook::algorithms
