"""Backstops in time and memory, for whatever the reader's and the kernel's budgets let through."""

STEP_SECONDS = 10  # To read or judge one step, or for one `check`.
FILE_SECONDS = 300
MEMORY_BYTES = 1_000_000_000  # Of the process that checks a file.
WORN_BYTES = 200_000_000  # A process that has grown to this is given no further file.
WORN_CALLS = 100  # Nor is one that has had this many, so that its caches stay small.
