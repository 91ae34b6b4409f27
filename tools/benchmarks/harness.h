// Times our code and its peers in turn, so that both meet the same clock speed and the same noise.
#pragma once

#include <brook/brook.h>

#include <functional>
#include <span>
#include <string>
#include <vector>

namespace bench {

struct Contender {
    std::string name;
    std::function<void()> start;
    std::function<void()> wait = [] {};
};

struct Row {
    std::string name;
    std::function<void(const std::string& name)> time;
};

/// Prints a table of the rows that the command line asks for, and gives the exit status.
int run(int argumentCount, char** arguments, const std::vector<Row>& rows);

/// Prints, for each peer, both median times and our speed as a multiple of the peer's.
void compare(const std::string& row, const std::function<void()>& ours,
             const std::vector<Contender>& peers);

/// Fails the run unless the values agree within `tolerance`, relative to those above 1.
void check(const std::string& row, std::span<const float> got, std::span<const float> expected,
           double tolerance = 0);
void check(const std::string& row, std::span<const int> got, std::span<const int> expected);

std::vector<float> randomFloats(size_t count, float low, float high);

template <typename T>
brook::Stream<T> streamOf(const brook::Shape& shape, const std::vector<T>& values) {
    brook::Stream<T> stream(shape);
    stream.read(values.data());
    return stream;
}

template <typename T> std::vector<T> contentsOf(const brook::Stream<T>& stream) {
    std::vector<T> values(stream.size());
    stream.write(values.data());
    return values;
}

} // namespace bench
