// What a caller must know of a kernel: its parameters, and how their elements lie in memory.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace brook::module {

struct Member;

/// A scalar, a vector, an array or a struct, laid out as on the host. An enum is its underlying
/// type.
struct Type {
    std::string name; ///< "float3", "Particle", "int[4]"
    uint32_t size = 0;
    uint32_t alignment = 1;
    std::string scalar{}; ///< Of a scalar or a vector: "float". Otherwise empty.
    int components = 0;   ///< 1 for a scalar, 2 to 4 for a vector. Otherwise zero.
    int length = 0;       ///< Of an array. Otherwise zero.
    /// A struct's fields. An array has one member with no name, which is its first element.
    std::vector<Member> members; // With `{}`, Clang would need Member to be complete here.

    bool isNumeric() const { return components > 0; }
    bool isArray() const { return length > 0; }
};

struct Member {
    std::string name;
    uint32_t offset = 0;
    Type type;
};

enum class ParameterKind : uint8_t {
    Constant, ///< `float a`
    Input,    ///< `float a<>`
    Iterator, ///< `iter float a<>`
    Output,   ///< `out float a<>`
    Gather,   ///< `float a[][]`
    Scatter,  ///< `out float a[]`
    Packed,   ///< `vout float a<>`
    Result,   ///< `reduce float a<>`
};

struct Parameter {
    std::string name;
    ParameterKind kind = ParameterKind::Constant;
    Type type;
    int rank = 0;               ///< The number of subscripts of a gather or scatter array.
    std::vector<int> extents{}; ///< Of a gather array that declares them, x first.
};

struct Signature {
    std::string name; ///< With its namespaces, and an instance's types: "physics::add<float>"
    /// Those that a caller passes. The IR may add hidden outputs after them.
    std::vector<Parameter> parameters;

    /// As KernelImage has them, in brook/core/generated.h.
    std::string uses() const;
};

/// The name of a later part of a kernel, which follows it in a module and has no callers of its
/// own.
std::string nameOfPart(const std::string& kernel, const std::string& job);
bool isNameOfPart(const std::string& name);

} // namespace brook::module
