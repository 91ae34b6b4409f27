#include "numbers.h"

#include "api/hooks.h"

#include <brook/core/bfloat16.h>
#include <brook/core/fixed.h>
#include <brook/core/half.h>

#include <cmath>
#include <cstring>
#include <random>

namespace {

template <typename T> Type describe(Number lowest, Number highest) {
    const auto encode = [](Number value, void* bytes) {
        T& element = *static_cast<T*>(bytes);
        if constexpr (std::is_class_v<T>)
            element = T(static_cast<float>(value));
        else if constexpr (std::is_floating_point_v<T> || std::is_same_v<T, bool>)
            element = static_cast<T>(value);
        else
            element = static_cast<T>(static_cast<__int128>(value));
    };
    const auto decode = [](const void* bytes) -> Number { return *static_cast<const T*>(bytes); };
    const auto element = brook::detail::elementTypeOf<T>();
    return {element.name, element, lowest, highest, !std::is_integral_v<T>, encode, decode};
}

template <typename T> Type describe() {
    return describe<T>(std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
}

const std::vector<Type>& allTypes() {
    static const std::vector<Type> all{describe<int>(),
                                       describe<float>(-INFINITY, INFINITY),
                                       describe<double>(-INFINITY, INFINITY),
                                       describe<uint>(),
                                       describe<long>(),
                                       describe<ulong>(),
                                       describe<bool>(),
                                       describe<signed char>(),
                                       describe<uchar>(),
                                       describe<short>(),
                                       describe<ushort>(),
                                       describe<half>(-INFINITY, INFINITY),
                                       describe<fixed>(0, 1),
                                       describe<shortfixed>(0, 1),
                                       describe<bfloat16>(-INFINITY, INFINITY)};
    return all;
}

std::vector<int64_t> extentsOf(const Shape& shape, int64_t added = 0) {
    std::vector<int64_t> extents;
    for (int dimension = 0; dimension < shape.rank(); ++dimension)
        extents.push_back(shape[dimension] + added);
    return extents;
}

} // namespace

Number Type::cast(Number value) const {
    uint64_t bytes = 0;
    encode(value, &bytes);
    return decode(&bytes);
}

Numbers Type::random(size_t count, int spread) const {
    static unsigned seed = 0;
    std::minstd_rand engine(++seed);
    Numbers values(count);
    for (Number& value : values) {
        const Number drawn = static_cast<int>(engine() % (2 * spread + 1)) - spread;
        value = cast(isFloat && highest == 1 ? drawn / spread : std::clamp(drawn, lowest, highest));
    }
    return values;
}

const Type& typeNamed(const std::string& name) {
    return *std::ranges::find(allTypes(), name, &Type::name);
}

const std::vector<Type>& types() {
    static const std::vector<Type> few(allTypes().begin(), allTypes().begin() + 2);
    const std::string device = brook::deviceName();
    return device.starts_with("opencl") && device.find("NVIDIA") == std::string::npos ? few
                                                                                      : allTypes();
}

size_t Case::size() const {
    size_t count = 1;
    for (const int64_t extent : extentsOf(shape)) count *= extent;
    return count;
}

Case Case::withLength(int64_t other) const {
    std::vector<int64_t> extents = extentsOf(shape);
    extents[(dimension + shape.rank()) % shape.rank()] = other;
    return {Shape::fromSlowest(shape.rank(), extents.data()), dimension, isDomain};
}

stream Case::make(const brook::detail::ElementType& element) const {
    if (!isDomain) return brook::BasicStream(shape, element);
    const auto plus = [&](int added) {
        return Shape::fromSlowest(shape.rank(), extentsOf(shape, added).data());
    };
    return brook::BasicStream(plus(2), element)
        .domain(Shape::fromSlowest(shape.rank(), std::array{1, 1, 1, 1}.data()), plus(1));
}

stream Case::make(const Type& type, const Numbers& values) const {
    const stream made = make(type.element);
    std::vector<char> bytes(size() * type.element.size);
    for (size_t index = 0; index < size(); ++index)
        type.encode(values.empty() ? 77 : values[index], &bytes[index * type.element.size]);
    made.read(bytes.data());
    return made;
}

std::vector<std::vector<size_t>> Case::lines() const {
    size_t inner = 1;
    for (int later = (dimension + shape.rank()) % shape.rank() + 1; later < shape.rank(); ++later)
        inner *= shape[later];
    std::vector<std::vector<size_t>> all(size() ? size() / length() : 0);
    for (size_t index = 0; index < size(); ++index)
        all[index / inner / length() * inner + index % inner].push_back(index);
    return all;
}

std::vector<Case> casesAround(std::initializer_list<int> boundaries) {
    std::vector<Case> cases;
    for (const int length : {0, 1, 2, 3, 101, 10007}) cases.push_back({Shape(length)});
    for (const int boundary : boundaries)
        for (const int length : {boundary - 1, boundary, boundary + 1})
            cases.push_back({Shape(length)});
    for (const bool isDomain : {false, true})
        for (const int dimension : {0, 1, -1})
            cases.push_back({Shape(3, 37, 5), dimension, isDomain});
    cases.insert(cases.end(), {{Shape(3, 4100)},
                               {Shape(4099, 2), 0},
                               {Shape(2, 3, 2, 7), 1},
                               {Shape(5, 0), 0},
                               {Shape(4099), 0, true}});
    return cases;
}

void forEach(const std::vector<Case>& cases,
             const std::function<void(const Type&, const Case&)>& test) {
    for (size_t type = 0; type < types().size(); ++type) {
        for (size_t index = 0; index < cases.size(); ++index) {
            if (type > 0 && (index + type) % 3 != 0) continue;
            const Case& each = cases[index];
            SCOPED_TRACE(types()[type].name + " of " +
                         testing::PrintToString(extentsOf(each.shape)) + " along " +
                         std::to_string(each.dimension) + (each.isDomain ? " in a domain" : ""));
            test(types()[type], each);
            if (testing::Test::HasFailure()) return;
        }
    }
}

Numbers contentsOf(const stream& given) {
    EXPECT_EQ(given.error(), BR_NO_ERROR) << given.errorLog();
    const Type& type = typeNamed(brook::detail::typeOf(given).name);
    std::vector<char> bytes(given.size() * type.element.size);
    given.write(bytes.data());
    Numbers values;
    for (size_t at = 0; at < bytes.size(); at += type.element.size)
        values.push_back(type.decode(&bytes[at]));
    return values;
}

testing::AssertionResult holds(const stream& given, const Numbers& expected) {
    const Numbers got = contentsOf(given);
    if (got.size() != expected.size())
        return testing::AssertionFailure() << got.size() << " elements, not " << expected.size();
    for (size_t index = 0; index < got.size(); ++index) {
        const Number a = got[index];
        const Number b = expected[index];
        if (std::isnan(a) ? !std::isnan(b) : a != b || std::signbit(a) != std::signbit(b))
            return testing::AssertionFailure()
                   << "element " << index << " is " << a << ", not " << b;
    }
    return testing::AssertionSuccess();
}

std::string failureOf(const std::function<void()>& action) {
    std::string message;
    brook::throwOnError();
    try {
        action();
    } catch (const brook::RuntimeError& failure) {
        message = failure.what();
    }
    brook::throwOnError(false);
    return message;
}
