// Times our code and its peers in turn, so that all meet the same clock speed and the same noise.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace bench {

struct Contender {
    std::string name;
    std::function<void()> start;
    std::function<void()> wait = [] {};
    bool isOurs = false;
};

struct Row {
    std::string name;
    /// Makes the data and checks the results. Ours comes first, and then the peer that sets the
    /// target. Of several peers with one name, the fastest counts.
    std::function<std::vector<Contender>()> prepare;
};

struct Tables {
    /// They run with fusion off, since it would drop a repeated call whose output nobody reads.
    std::vector<Row> kernels;
    std::vector<Row> fusion;
    std::vector<Row> library;
    std::vector<Row> workloads;
};

/// Prints the rows that the command line asks for, and gives the exit status.
int run(int argumentCount, char** arguments, const Tables& tables);

} // namespace bench
