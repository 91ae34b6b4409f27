#include "api/element_types.h"

#include "launch/numbers.h"
#include "support/text.h"

namespace brook::runtime {
namespace {

using ir::Scalar;

/// The T of "const char* spellingOf() [with T = ns::Body]". Clang leaves out the "with".
/// A plain name loses its array bounds.
std::string_view typeIn(std::string_view text) {
    const size_t equals = text.find('=');
    if (equals == std::string_view::npos || !text.ends_with(']'))
        return text.substr(0, text.find('['));
    return text.substr(equals + 2, text.size() - equals - 3);
}

/// Takes the first part off a qualified name. It skips anonymous namespaces, which GCC and Clang
/// spell in different ways.
std::string_view takeScope(std::string_view& name) {
    for (;;) {
        const size_t end = name.find("::");
        const std::string_view scope = name.substr(0, end);
        name.remove_prefix(end == std::string_view::npos ? name.size() : end + 2);
        if (scope != "{anonymous}" && scope != "(anonymous namespace)") return scope;
    }
}

bool isSameName(std::string_view one, std::string_view other) {
    while (!one.empty() || !other.empty())
        if (takeScope(one) != takeScope(other)) return false;
    return true;
}

/// A template's argument as brcc spells it, if it is a number or the type of one. Otherwise empty.
std::string plainArgument(std::string_view text) {
    const auto has = [&](std::string_view word) {
        return (concat(' ', text, ' ')).find(concat(' ', word, ' ')) != std::string::npos;
    };
    if (text == "true" || text == "false") return text == "true" ? "1" : "0";
    if (text.find_first_of("-0123456789") == 0)
        return std::string(text.substr(0, text.find_first_of("uUlL")));
    for (const char* size : {"char", "short", "long", "int"})
        if (has(size) && !has("double")) return concat(has("unsigned") ? "u" : "", size);
    return numericTypeNamed(text) ? std::string(text) : "";
}

/// Takes the first name or argument off a name such as "Matrix<float, 3, 3>".
std::string_view takePiece(std::string_view& name) {
    std::string_view piece = name.substr(0, name.find_first_of("<>,"));
    name.remove_prefix(std::min(name.size(), name.find_first_not_of("<>, ", piece.size())));
    return piece;
}

// The host's compiler may leave out default arguments, and names an enumerator where brcc has its
// value. Without `isStrict`, an enum also passes for an integer type.
bool isSameStruct(std::string_view one, std::string_view other, bool isStrict = false) {
    if (!isSameName(takePiece(one), takePiece(other))) return false;
    while (!one.empty() && !other.empty()) {
        const std::string_view first = takePiece(one);
        const std::string_view second = takePiece(other);
        const std::string plainFirst = plainArgument(first);
        const std::string plainSecond = plainArgument(second);
        const auto type = numericTypeNamed(plainFirst + plainSecond);
        const bool mayBeEnum =
            plainFirst.empty() != plainSecond.empty() &&
            (!type || (!isStrict && isInteger(type->scalar) && type->components == 1));
        if (!mayBeEnum &&
            (plainFirst.empty() ? !isSameName(first, second) : plainFirst != plainSecond))
            return false;
    }
    return true;
}

bool isEnum(const TypeId& type) { return !type.name.empty() && !type.spelling.empty(); }

/// One that kernels do not have.
bool isOtherScalar(const TypeId& type) {
    return type.spelling.ends_with('*') || type.spelling == "long double";
}

/// What an array of numbers is made of. Many programs have a struct named bfloat16, whose spelling
/// is that of an array of ours, so both count as structs.
std::optional<NumericType> itemOfArray(const TypeId& type) {
    return type.spelling.starts_with("bfloat16") ? std::nullopt : numericTypeNamed(type.spelling);
}

/// What a scalar, a vector, an enum or an array of numbers is made of.
std::optional<Scalar> scalarIn(const TypeId& type) {
    const auto numeric = type.name.empty() ? itemOfArray(type) : numericTypeNamed(type.name);
    return numeric ? std::optional(numeric->scalar) : std::nullopt;
}

/// Whether they are made of one scalar or of one struct, however many each has.
bool haveSameParts(const TypeId& one, const TypeId& other) {
    if (one.isUnknown() || other.isUnknown()) return true;
    const auto first = scalarIn(one);
    const auto second = scalarIn(other);
    // To a kernel, a scoped enum is a type with a name, as a struct is.
    if (!first || !second) return isSameStruct(one.spelling, other.spelling);
    if ((isEnum(one) || isEnum(other)) && isInteger(*first) && isInteger(*second))
        return sizeOf(*first) == sizeOf(*second);
    return first == second;
}

// The host cannot list a struct's fields, and old programs move numbers into streams of structs
// and structs into streams of vectors. So where just one side is a struct, little can be ruled out.
bool canHold(const TypeId& host, const TypeId& element) {
    if (host.name == element.name && host.spelling == element.spelling) return true;
    if (host.name == "char" || host.name == "uchar" || host.spelling == "void") return true;
    if (isOtherScalar(host)) return element.isUnknown() || host.spelling == element.spelling;
    const auto given = scalarIn(host);
    const auto wanted = scalarIn(element);
    if (given && !wanted) return element.isUnknown() || element.size % sizeOf(*given) == 0;
    if (wanted && (!given || *given == memoryTypeOf(*wanted))) return true;
    return haveSameParts(host, element);
}

} // namespace

TypeId TypeId::of(const detail::ElementType& type) {
    return {type.size, type.name ? type.name : "", typeIn(type.spelling ? type.spelling : "")};
}

TypeId TypeId::of(const ir::Element& element) {
    return element.isStruct ? TypeId{element.size, {}, typeIn(element.name)}
                            : TypeId{element.size, element.name};
}

bool TypeId::matchesLoosely(const TypeId& other) const {
    return size == other.size && haveSameParts(*this, other);
}

bool TypeId::isSpelledAs(const TypeId& other) const {
    return spelling.empty() ? *this == other : isSameStruct(spelling, other.spelling, true);
}

std::string TypeId::describe() const {
    if (isUnknown()) return concat("a type of ", size, " bytes");
    if (!name.empty()) return concat(isEnum(*this) ? "an enum of " : "", name);
    if (const auto numeric = itemOfArray(*this))
        return concat(spelling, '[', size / sizeOf(numeric->scalar) / numeric->components, ']');
    return concat(spelling, " (", counted(size, "byte"), ')');
}

bool areLookalikes(const TypeId& one, const TypeId& other) {
    const auto isStruct = [](const TypeId& type) {
        return !scalarIn(type) && !isOtherScalar(type);
    };
    return one.size == other.size && !one.matches(other) && isStruct(one) && isStruct(other);
}

std::string whyUnsuitable(const detail::ElementType& contents, const TypeId& element,
                          int64_t count) {
    const TypeId host = TypeId::of(contents);
    if (!canHold(host, element))
        return concat("the host's memory holds ", host.name.empty() ? host.spelling : host.name,
                      ", not ", element.describe(),
                      "; convert the values, or cast the pointer to void* to copy its bytes");
    if (host.size > 0 && host.size < count * element.size)
        return concat("the host's array has ", counted(host.size, "byte"), ", too few for ",
                      counted(count, "element"), " of ", element.describe(),
                      "; use a longer array, or a pointer if the memory goes on past it");
    return {};
}

} // namespace brook::runtime
