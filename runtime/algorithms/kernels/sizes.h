// What kernels and the host code that calls them agree on.
#pragma once

/// The members of each group.
#define MEMBERS 256

// A longer run or tile leaves fewer totals to scan or merge, but fewer threads or groups to run.
#define SCAN_RUN 32
#define SCAN_TILE (MEMBERS * 16)

#define COMPACTION_TILE (MEMBERS * 8)

#define HISTOGRAM_TILE (MEMBERS * 256)
#define HISTOGRAM_SHARED_BINS 4096

#define SORT_DIGITS 256
/// At most 15, so that a member's count of a digit fits 4 bits, and an index into a tile fits 12.
#define SORT_KEYS_OF_MEMBER 15
#define SORT_TILE (MEMBERS * SORT_KEYS_OF_MEMBER)

// In the order of ir::Join. The first four are brook::Operator's.
#define JOIN_PLUS 0
#define JOIN_TIMES 1
#define JOIN_MINIMUM 2
#define JOIN_MAXIMUM 3
#define JOIN_AND 4
#define JOIN_OR 5
#define JOIN_XOR 6
