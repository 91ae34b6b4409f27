// What the five benchmarks share on the host: the choice of a class, the clock and the report.
#pragma once

#include <brook/brook.h>

#include <chrono>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/// The row of `classes` that the program's argument names. The default is the first, S.
template <typename Class, size_t Count>
const Class& chooseClass(const Class (&classes)[Count], int argc, char** argv) {
    for (const Class& each : classes) {
        if (argc == 1 || (argc == 2 && strcmp(argv[1], each.name) == 0)) {
            printf("device: %s\nclass: %s\n", brook::deviceName(), each.name);
            return each;
        }
    }
    fprintf(stderr, "usage: %s [S | W | A | B | C]\n", argv[0]);
    exit(2);
}

/// Prints how long `work` takes, with all the calls that it queues.
template <typename Work> void timeSection(const Work& work) {
    brook::finish();
    const auto start = std::chrono::steady_clock::now();
    work();
    brook::finish();
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    printf("seconds: %.4f\n", taken.count());
}

/// Prints both values, and says whether the relative error is within the tolerance.
inline bool agrees(const char* name, double found, double published, double tolerance) {
    printf("%s: %.13e, published as %.13e\n", name, found, published);
    return fabs(found - published) <= tolerance * fabs(published);
}

/// The program's exit status.
inline int verdict(bool isVerified) {
    puts(isVerified ? "ok" : "verification failed");
    return isVerified ? 0 : 1;
}
