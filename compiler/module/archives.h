// Archives for cereal. Its own binary ones trust the lengths that they read, and give every number
// its full width. In these a number takes seven bits to a byte, with its sign in the lowest bit.
#pragma once

#include <cereal/cereal.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>

#include <concepts>
#include <string>
#include <string_view>
#include <utility>

namespace brook::module {

class Writer : public cereal::OutputArchive<Writer> {
public:
    Writer() : OutputArchive(this) {}

    void putNumber(int64_t number) {
        uint64_t bits = static_cast<uint64_t>(number) << 1 ^ static_cast<uint64_t>(number >> 63);
        for (; bits >= 0x80; bits >>= 7) bytes += static_cast<char>(bits | 0x80);
        bytes += static_cast<char>(bits);
    }

    std::string bytes;
    int depth = 0;
};

/// Throws cereal::Exception on anything that a Writer would not write.
class Reader : public cereal::InputArchive<Reader> {
public:
    explicit Reader(std::string_view bytes)
        : InputArchive(this), rest_(bytes), mostItems_(bytes.size()) {}

    std::string_view take(size_t count) {
        if (count > rest_.size()) throw cereal::Exception("its records end early");
        return std::exchange(rest_, rest_.substr(count)).substr(0, count);
    }

    int64_t takeNumber() {
        uint64_t bits = 0;
        for (int shift = 0; shift < 64; shift += 7) {
            const auto byte = static_cast<uint8_t>(take(1)[0]);
            bits |= uint64_t{byte & 0x7fU} << shift;
            if (byte < 0x80) return static_cast<int64_t>(bits >> 1 ^ -(bits & 1));
        }
        throw cereal::Exception("a number is too long");
    }

    /// Each item of a list takes at least one byte, which bounds the memory of all lists together.
    size_t takeLength() {
        const auto length = static_cast<uint64_t>(takeNumber());
        if (length > mostItems_) throw cereal::Exception("a list is too long");
        mostItems_ -= length;
        return length;
    }

    bool isAtEnd() const { return rest_.empty(); }

    int depth = 0;

private:
    std::string_view rest_;
    size_t mostItems_;
};

template <std::integral Number> void save(Writer& writer, const Number& number) {
    writer.putNumber(static_cast<int64_t>(number));
}
template <std::integral Number> void load(Reader& reader, Number& number) {
    const int64_t read = reader.takeNumber();
    number = static_cast<Number>(read);
    if (static_cast<int64_t>(number) != read) throw cereal::Exception("a number is out of range");
}

inline void save(Writer& writer, const std::string& text) {
    writer(text.size());
    writer.bytes += text;
}
inline void load(Reader& reader, std::string& text) { text = reader.take(reader.takeLength()); }

template <typename Size> void save(Writer& writer, const cereal::SizeTag<Size>& tag) {
    writer(tag.size);
}
template <typename Size> void load(Reader& reader, cereal::SizeTag<Size>& tag) {
    tag.size = reader.takeLength();
}

template <typename Archive, typename Value>
void serialize(Archive& archive, cereal::NameValuePair<Value>& pair) {
    archive(pair.value);
}

/// Initialises any member of a struct, so that the members can be counted.
struct AnyMember {
    template <typename Type> operator Type() const;
};

template <typename Record, typename... Members> constexpr int countMembers() {
    if constexpr (requires { Record{Members{}..., AnyMember{}}; })
        return countMembers<Record, Members..., AnyMember>();
    else
        return sizeof...(Members);
}

template <typename Type>
concept PlainStruct = std::is_aggregate_v<Type> && !requires { typename Type::value_type; };

/// Visits every member, so that no list of them can fall behind its struct.
template <typename Archive, PlainStruct Record> void serialize(Archive& archive, Record& record) {
    // Types nest, and the reader's stack must hold them. brcc's own limit is well below this.
    constexpr int mostDepth = 4096;
    if (++archive.depth > mostDepth) throw cereal::Exception("a type is nested too deeply");
    constexpr int count = countMembers<Record>();
#define BROOK_MEMBERS(number, ...)                                                                 \
    if constexpr (count == number) {                                                               \
        auto& [__VA_ARGS__] = record;                                                              \
        archive(__VA_ARGS__);                                                                      \
    }
    BROOK_MEMBERS(1, a)
    BROOK_MEMBERS(2, a, b)
    BROOK_MEMBERS(3, a, b, c)
    BROOK_MEMBERS(4, a, b, c, d)
    BROOK_MEMBERS(5, a, b, c, d, e)
    BROOK_MEMBERS(6, a, b, c, d, e, f)
    BROOK_MEMBERS(7, a, b, c, d, e, f, g)
    BROOK_MEMBERS(8, a, b, c, d, e, f, g, h)
    BROOK_MEMBERS(9, a, b, c, d, e, f, g, h, i)
#undef BROOK_MEMBERS
    static_assert(count >= 1 && count <= 9, "add a line above");
    --archive.depth;
}

} // namespace brook::module

CEREAL_SETUP_ARCHIVE_TRAITS(brook::module::Reader, brook::module::Writer)
