// What kernels and the host code that calls them agree on.
#pragma once

/// The members of each group.
#define MEMBERS 256

// A longer tile leaves fewer totals to scan or merge, but fewer groups to run.
#define SCAN_TILE (MEMBERS * 16)

#define COMPACTION_TILE (MEMBERS * 8)

#define HISTOGRAM_TILE (MEMBERS * 256)
#define HISTOGRAM_SHARED_BINS 4096
/// A CPU counts this many bins at a time, in its own cache.
#define HISTOGRAM_BUCKET (1 << 14)
#define HISTOGRAM_MOST_BUCKETS 4096
/// The values in each link of a bucket's list.
#define HISTOGRAM_LINK 512

/// A stage's work grows with its radix, so Bluestein's method takes lengths with a larger factor.
#define FFT_LARGEST_RADIX 31
#define FFT_SHORT_LINE 512
#define FFT_LONG_LINE 4096

#define SORT_DIGITS 256
/// A longer tile writes longer runs of each digit. This one fills the 32 KiB that OpenCL promises.
#define SORT_KEYS_OF_MEMBER 30
#define SORT_TILE (MEMBERS * SORT_KEYS_OF_MEMBER)
/// The keys that a group counts, when only their rows' totals are wanted.
#define SORT_STRETCH (MEMBERS * 128)
