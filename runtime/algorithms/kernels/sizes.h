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
/// A longer tile writes longer runs of each digit, and this one fills the shared memory. An odd
/// count spreads the members' runs over the banks.
#define SORT_KEYS_OF_MEMBER 21
#define SORT_TILE (MEMBERS * SORT_KEYS_OF_MEMBER)
