// Runs a program on rank 0 of an MPI job, and serves its calls on the other ranks. See the Note in
// runtime/slabs/serve/ranks.h.
#include "slabs/serve/supervisor.h"

#include <cstdio>
#include <string_view>

int main(int count, char** arguments) {
    constexpr const char* usage = "usage: mpirun -n RANKS brrun PROGRAM [ARGUMENT...]\n"
                                  "Runs PROGRAM once, with its large streams cut over the ranks.\n";
    const std::string_view first = count > 1 ? arguments[1] : "";
    if (first == "--version") return std::puts("brrun " BROOK_VERSION) < 0;
    if (first == "--help") return std::fputs(usage, stdout) < 0;
    if (first.empty() || first.starts_with('-')) return std::fputs(usage, stderr), 2;
    return brook::detail::superviseRank(arguments + 1);
}
