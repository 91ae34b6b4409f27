// What the kernels that scan and the host code that calls them agree on.
#pragma once

/// A longer run leaves fewer totals to scan, but fewer threads to run.
#define SCAN_RUN 32

// The operators of a scan. The first four are brook::Operator's.
#define JOIN_PLUS 0
#define JOIN_TIMES 1
#define JOIN_MINIMUM 2
#define JOIN_MAXIMUM 3
#define JOIN_AND 4
#define JOIN_OR 5
#define JOIN_XOR 6
