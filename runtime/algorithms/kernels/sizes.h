// What kernels and the host code that calls them agree on.
#pragma once

/// The members of each group.
#define MEMBERS 256

// A longer tile leaves fewer totals to scan or merge, but fewer groups to run.
#define SCAN_TILE (MEMBERS * 16)

#define COMPACTION_TILE (MEMBERS * 8)

#define HISTOGRAM_TILE (MEMBERS * 256)
#define HISTOGRAM_SHARED_BINS 4096

#define SORT_DIGITS 256
/// At most 15, so that a member's count of a digit fits 4 bits, and an index into a tile fits 12.
#define SORT_KEYS_OF_MEMBER 15
#define SORT_TILE (MEMBERS * SORT_KEYS_OF_MEMBER)
