"""The system calls that bubblewrap's sandbox refuses, as a classic BPF program.

Resource limits hold for one process, and the limit on processes does not bind root. Refusing every way to start a
process or a thread closes both gaps.
"""

import errno
import struct

AUDIT_ARCHITECTURES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}

# Each call's number on x86_64 and on aarch64.
REFUSED: dict[str, tuple[int, int | None]] = {
    # More processes, or namespaces in which to be root.
    "clone": (56, 220),
    "clone3": (435, 435),
    "fork": (57, None),
    "vfork": (58, None),
    "unshare": (272, 97),
    # Not every family of sockets is confined by a network namespace, and io_uring opens sockets too.
    "socket": (41, 198),
    "io_uring_setup": (425, 425),
    # Memory that the limit on address space does not count.
    "shmget": (29, 194),
    "semget": (64, 190),
    "msgget": (68, 186),
    "memfd_create": (319, 279),
    # The user's keyrings, the kernel's log, and other processes.
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    "syslog": (103, 116),
    "ptrace": (101, 117),
    "process_vm_writev": (311, 271),
    "bpf": (321, 280),
    "perf_event_open": (298, 241),
}

_LOAD, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x15, 0x35, 0x06
_NUMBER_OFFSET, _ARCHITECTURE_OFFSET = 0, 4
_FIRST_X32_CALL = 0x40000000
_ALLOW = (_RETURN, 0, 0, 0x7FFF0000)
_REFUSE = (_RETURN, 0, 0, 0x00050000 | errno.EPERM)


def filter_for(machine: str) -> bytes:
    """Each instruction is an operation, how many to skip if true and if false, and an operand."""
    column = list(AUDIT_ARCHITECTURES).index(machine)
    program = [
        # Another calling convention has other numbers, and would slip past the list.
        (_LOAD, 0, 0, _ARCHITECTURE_OFFSET),
        (_IF_EQUAL, 1, 0, AUDIT_ARCHITECTURES[machine]),
        _REFUSE,
        (_LOAD, 0, 0, _NUMBER_OFFSET),
        (_IF_AT_LEAST, 0, 1, _FIRST_X32_CALL),
        _REFUSE,
    ]
    for numbers in REFUSED.values():
        if (number := numbers[column]) is not None:
            program += [(_IF_EQUAL, 0, 1, number), _REFUSE]
    return b"".join(struct.pack("=HBBI", *instruction) for instruction in [*program, _ALLOW])
