"""The system calls that bubblewrap's sandbox refuses, compiled by libseccomp.

Resource limits hold for one process, and the limit on processes does not bind root. Refusing every way to start a
process or a thread closes both gaps.
"""

import errno
import platform
import tempfile

from litmus_pipeline.sandbox.process import SandboxFault

MACHINES = ("x86_64", "aarch64")  # others have further calls that do the same things

REFUSED = (
    # More processes, or namespaces in which to be root.
    *("clone", "clone3", "fork", "vfork", "unshare"),
    # Not every family of sockets is confined by a network namespace, and io_uring opens sockets too.
    *("socket", "io_uring_setup"),
    # Memory that the limit on address space does not count.
    *("shmget", "semget", "msgget", "memfd_create"),
    # The user's keyrings, the kernel's log, and other processes.
    *("add_key", "request_key", "keyctl", "syslog", "ptrace", "process_vm_writev", "bpf", "perf_event_open"),
)


def compile_filter() -> bytes:
    """The BPF program for `bwrap --seccomp`. Raises `SandboxFault` unless every rule is in it."""
    if platform.machine() not in MACHINES:
        raise SandboxFault(f"there is no system-call filter for {platform.machine()}")
    try:
        # The import raises RuntimeError on a machine without libseccomp.
        import pyseccomp  # type: ignore[import-untyped]

        refuse = pyseccomp.ERRNO(errno.EPERM)
        rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
        rules.set_attr(pyseccomp.Attr.ACT_BADARCH, refuse)  # another calling convention has other numbers
        for call in REFUSED:
            rules.add_rule(refuse, call)
        with tempfile.TemporaryFile() as file:
            rules.export_bpf(file)
            file.seek(0)
            return file.read()
    except (ImportError, RuntimeError, OSError) as error:
        raise SandboxFault(f"its system-call filter needs libseccomp 2.4.2 or later: {error}") from None
