"""Giving memory that has been freed back to the system."""

import ctypes


def release_freed_memory() -> None:
    """Arrow's allocator and glibc's keep what large buffers once took: over 100 MB after a large study."""
    import pyarrow as pa

    pa.default_memory_pool().release_unused()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):  # only glibc has it
        trim(0)
