"""The system calls that a confined bot may make, as seccomp filters.

Landlock decides which files a bot opens. These filters close the other ways to reach a process:
sockets, signals, System V and POSIX IPC, keys, tracing, locks, and changes to a file's metadata.
A call that is not listed fails with ENOSYS, so a new kernel opens no new way.
"""

import errno
import os
import signal
import socket
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache

from seccompy import Action, ArgCmp, CmpOp, Filter
from seccompy.syscalls import syscall_nr

_ALLOWED = """
    read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 lseek close close_range
    dup dup2 dup3 pipe pipe2 sendfile copy_file_range fsync fdatasync ftruncate fadvise64 creat
    stat fstat lstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir fchdir umask mkdir mkdirat rmdir unlink unlinkat
    rename renameat renameat2 link linkat symlink symlinkat mknod mknodat
    brk mmap munmap mremap mprotect madvise msync membarrier memfd_create get_mempolicy mbind
    pkey_alloc pkey_free pkey_mprotect
    poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait
    epoll_pwait2 eventfd eventfd2 signalfd signalfd4 timerfd_create timerfd_settime timerfd_gettime
    sendto recvfrom sendmsg recvmsg shutdown getsockname getpeername getsockopt setsockopt
    fork vfork execve execveat exit exit_group wait4 waitid arch_prctl set_tid_address
    set_robust_list rseq restart_syscall
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigpending rt_sigtimedwait sigaltstack
    pause alarm getitimer setitimer nanosleep clock_nanosleep clock_gettime clock_getres
    gettimeofday time times getrusage getrlimit setrlimit sysinfo uname getrandom getcpu
    getpid getppid gettid getpgrp getpgid getsid getuid geteuid getgid getegid getgroups getresuid
    getresgid capget getpriority sched_yield sched_getaffinity sched_getparam sched_getscheduler
    sched_get_priority_min sched_get_priority_max
"""
# These succeed and do nothing. SQLite locks even a file that it only reads, and copying a file
# sets the copy's mode and times.
_IGNORED = "flock chmod fchmod fchmodat utime utimes utimensat futimesat"
# A bot stays in its process group, by which it is paused, measured and killed.
_REFUSED = "socket bind connect listen setsid setpgid setpriority sched_setaffinity truncate"
# Programs take this error to mean that the file system lacks the feature, and carry on.
_UNSUPPORTED = "getxattr lgetxattr fgetxattr listxattr llistxattr flistxattr fallocate"

# Calls that send a signal, and which of their arguments is the signal.
_SIGNALLING = {"kill": 1, "tkill": 1, "tgkill": 2}
_INT = 0xFFFF_FFFF

# F_DUPFD, F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_DUPFD_CLOEXEC and F_GETPIPE_SZ.
_FCNTLS = (0, 1, 2, 3, 4, 1030, 1032)
# F_GETLK, F_SETLK and F_SETLKW, and the same for open file descriptions.
_LOCK_FCNTLS = (5, 6, 7, 36, 37, 38)
# TCGETS, TIOCGWINSZ, FIONREAD, FIONBIO, FIONCLEX and FIOCLEX.
_IOCTLS = (0x5401, 0x5413, 0x541B, 0x5421, 0x5450, 0x5451)
# PR_GET_DUMPABLE, PR_SET_NAME, PR_GET_NAME, PR_CAPBSET_READ, PR_SVE_GET_VL and PR_SET_VMA.
_PRCTLS = (3, 15, 16, 23, 51, 0x53564D41)
# CLONE_PARENT, and the flag of each kind of namespace.
_FORBIDDEN_CLONE_FLAGS = 0x8000 | 0x7E02_0000
_CLONE_EXIT_SIGNAL = 0xFF
_FUTEX_PRIVATE, _FUTEX_COMMAND = 0x80, 0x7F
# FUTEX_WAIT and FUTEX_WAIT_BITSET, with which a thread is joined.
_FUTEX_WAITS = (0, 9)
_SOCKET_TYPE = 0xF


@cache
def general_filter() -> bytes:
    """The filter of every confined bot. Of a call's rules, the first that matches decides."""
    rules = Filter(default=Action.ERRNO | errno.ENOSYS)
    for name in _on_this_processor(_ALLOWED):
        rules.allow(name)
    for name in _on_this_processor(_IGNORED):
        rules.errno(name, 0)
    for name in _on_this_processor(_REFUSED):
        rules.errno(name, errno.EACCES if name == "socket" else errno.EPERM)
    for name in _on_this_processor(_UNSUPPORTED):
        rules.errno(name, errno.EOPNOTSUPP)

    # Before Linux 6.2, Landlock lets a file be emptied by an open that does not ask to write.
    for name in _on_this_processor("open openat"):
        flags = 1 if name == "open" else 2
        rules.errno(name, errno.EACCES, args=[_is(flags, os.O_TRUNC, os.O_ACCMODE | os.O_TRUNC)])
        rules.errno(name, errno.EACCES, args=[_is(flags, os.O_ACCMODE, os.O_ACCMODE)])
        rules.allow(name)

    # SIGCONT would wake a bot between its turns. It could also come from a timer, a child's exit
    # or a file's owner, which is why timer_create and most of clone, fcntl and prctl are missing.
    for name, position in _SIGNALLING.items():
        rules.errno(name, errno.EPERM, args=[_is(position, signal.SIGCONT)])
        rules.allow(name)
    clone_mask = _FORBIDDEN_CLONE_FLAGS | _CLONE_EXIT_SIGNAL
    _allow_only(rules, "clone", [_is(0, each, clone_mask) for each in (0, signal.SIGCHLD)])

    for command in _LOCK_FCNTLS:
        rules.errno("fcntl", 0, args=[_is(1, command)])
    _allow_only(rules, "fcntl", [_is(1, each) for each in _FCNTLS], errno.EINVAL)
    _allow_only(rules, "ioctl", [_is(1, each) for each in _IOCTLS], errno.ENOTTY)
    _allow_only(rules, "prctl", [_is(0, each) for each in _PRCTLS], errno.EINVAL)
    _allow_only(rules, "prlimit64", [_is(0, 0)])
    # A datagram socket, even one of a pair, can send to any address.
    connected = (socket.SOCK_STREAM, socket.SOCK_SEQPACKET)
    _allow_only(rules, "socketpair", [_is(1, each, _SOCKET_TYPE) for each in connected])
    # A shared futex in a file that both can read would let one process wake another.
    waits = [_is(1, each, _FUTEX_COMMAND) for each in _FUTEX_WAITS]
    _allow_only(rules, "futex", [_is(1, _FUTEX_PRIVATE, _FUTEX_PRIVATE), *waits], errno.EINVAL)
    return rules.program


def signal_filter(leader: int) -> bytes:
    """Lets a bot signal only its first process, or its whole group.

    It is for kernels before 6.12, where Landlock cannot keep signals within the sandbox.
    """
    rules = Filter(default=Action.ALLOW)
    _allow_only(rules, "kill", [_is(0, target & _INT) for target in (leader, -leader, 0)])
    _allow_only(rules, "tkill", [_is(0, leader)])
    _allow_only(rules, "tgkill", [_is(0, leader)])
    return rules.program


def _allow_only(
    rules: Filter, name: str, cases: Iterable[ArgCmp], error: int = errno.EPERM
) -> None:
    for case in cases:
        rules.allow(name, args=[case])
    rules.errno(name, error)


def _is(position: int, value: int, mask: int = _INT) -> ArgCmp:
    """The mask also leaves out an argument's upper 32 bits, as the kernel does."""
    return ArgCmp(position, CmpOp.MASKED_EQ, value, mask)


def _on_this_processor(names: str) -> Iterator[str]:
    """ARM lacks the older calls, such as `open`."""
    for name in names.split():
        with suppress(ValueError):
            syscall_nr(name)
            yield name
