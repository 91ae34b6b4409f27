// Streams of any scalar type as lists of long doubles, which hold every value exactly.
#pragma once

#include <brook/algorithms.h>
#include <brook/brook.h>

#include <gmock/gmock.h>

#include <functional>
#include <vector>

using brook::Shape;
using brook::stream;
using Number = long double;
using Numbers = std::vector<Number>;

struct Type {
    std::string name;
    brook::detail::ElementType element;
    Number lowest;
    Number highest;
    bool isFloat;
    /// As a cast in a kernel does, for a value in range or an integer.
    void (*encode)(Number value, void* bytes);
    Number (*decode)(const void* bytes);

    Number cast(Number value) const;
    /// Seeded values from -spread to spread, or as near as the type allows.
    Numbers random(size_t count, int spread) const;
};

const Type& typeNamed(const std::string& name);
/// All of them; but only two where OpenCL compiles for a CPU, which takes seconds for each kernel.
const std::vector<Type>& types();

struct Case {
    Shape shape;
    int dimension = -1;
    bool isDomain = false;

    size_t size() const;
    int64_t length() const { return shape[(dimension + shape.rank()) % shape.rank()]; }
    Case withLength(int64_t other) const;
    stream make(const Type& type, const Numbers& values = {}) const;
    stream make(const brook::detail::ElementType& element) const;
    /// The row-major numbers of each line's elements.
    std::vector<std::vector<size_t>> lines() const;
};

/// Lengths 0, 1, some primes and those around each boundary; then lines along every dimension.
std::vector<Case> casesAround(std::initializer_list<int> boundaries);
/// The first type meets every case, and the others a share.
void forEach(const std::vector<Case>& cases,
             const std::function<void(const Type&, const Case&)>& test);

/// Fails the test if the stream carries an error.
Numbers contentsOf(const stream& given);
/// A NaN equals a NaN, and the two zeros differ.
testing::AssertionResult holds(const stream& given, const Numbers& expected);
/// The message that the action throws.
std::string failureOf(const std::function<void()>& action);
