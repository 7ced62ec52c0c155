"""The system calls that a confined bot may make, as seccomp filters that libseccomp compiles.

Landlock decides which files a bot opens. These filters close the other ways to reach a process:
sockets, signals, System V and POSIX IPC, keys, tracing, locks, and changes to a file's metadata.
A call that is not listed fails with ENOSYS, so a new kernel opens no new way.
"""

import errno
import os
import signal
import socket
from functools import lru_cache
from typing import Any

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
    open openat kill tkill tgkill futex
"""
# These succeed and do nothing. SQLite locks even a file that it only reads, and copying a file
# sets the copy's mode and times.
_IGNORED = "flock chmod fchmod fchmodat utime utimes utimensat futimesat"
# A bot has no network, and stays in the process group by which it is paused, measured and killed.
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
_FUTEX_COMMAND_AND_PRIVATE_FLAG = 0xFF
# Every command but FUTEX_WAIT and FUTEX_WAIT_BITSET, with which a thread is joined.
_FUTEX_WAKES = set(range(14)) - {0, 9}
_SOCKET_TYPE = 0xF
_UNKNOWN_CALL = -1


def libseccomp() -> Any:
    """Imported late, since that raises `RuntimeError` on a system without the library."""
    import pyseccomp  # type: ignore[import-untyped]

    return pyseccomp


def filters(only_signal: int | None) -> list[bytes]:
    """In the order to install them. A call must pass both.

    With `only_signal`, the bot can signal that process alone. That is for kernels before 6.12,
    where Landlock cannot keep signals within the sandbox.
    """
    return [_exceptions(only_signal), _allowed_calls()]


@lru_cache(1)
def _allowed_calls() -> bytes:
    rules = _Filter(default=errno.ENOSYS)
    rules.add(None, _ALLOWED)
    rules.add(0, _IGNORED)
    rules.add(errno.EPERM, _REFUSED)
    rules.add(errno.EOPNOTSUPP, _UNSUPPORTED)
    for command in _LOCK_FCNTLS:
        rules.add(0, "fcntl", _is(1, command))
    for command in _FCNTLS:
        rules.add(None, "fcntl", _is(1, command))
    for request in _IOCTLS:
        rules.add(None, "ioctl", _is(1, request))
    for option in _PRCTLS:
        rules.add(None, "prctl", _is(0, option))
    for exit_signal in (0, signal.SIGCHLD):
        rules.add(None, "clone", _is(0, exit_signal, _FORBIDDEN_CLONE_FLAGS | _CLONE_EXIT_SIGNAL))
    # Not a pair of datagram sockets, which can send to any address.
    for kind in (socket.SOCK_STREAM, socket.SOCK_SEQPACKET):
        rules.add(None, "socketpair", _is(1, kind, _SOCKET_TYPE))
    # Process 0 is the caller itself.
    rules.add(None, "prlimit64", _is(0, 0))
    return rules.compiled()


@lru_cache(1)
def _exceptions(only_signal: int | None) -> bytes:
    """The uses of allowed calls that are refused."""
    rules = _Filter(default=None)
    # Before Linux 6.2, Landlock lets a file be emptied by an open that does not ask to write.
    for name, flags in (("open", 1), ("openat", 2)):
        rules.add(errno.EACCES, name, _is(flags, os.O_TRUNC, os.O_ACCMODE | os.O_TRUNC))
        rules.add(errno.EACCES, name, _is(flags, os.O_ACCMODE, os.O_ACCMODE))
    # SIGCONT would wake a bot between its turns. It could also come from a timer, a child's exit
    # or a file's owner, which is why timer_create and most of clone, fcntl and prctl are missing.
    for name, position in _SIGNALLING.items():
        rules.add(errno.EPERM, name, _is(position, signal.SIGCONT))
        if only_signal is not None:
            rules.add(errno.EPERM, name, libseccomp().Arg(0, libseccomp().NE, only_signal))
    # A shared futex in a file that both can read would let one process wake another.
    for command in _FUTEX_WAKES:
        rules.add(errno.EINVAL, "futex", _is(1, command, _FUTEX_COMMAND_AND_PRIVATE_FLAG))
    return rules.compiled()


class _Filter:
    """An outcome is None to allow a call, or else the error number that it returns unmade."""

    def __init__(self, default: int | None) -> None:
        self._seccomp = libseccomp()
        self._rules = self._seccomp.SyscallFilter(self._action(default))
        self._rules.set_attr(self._seccomp.Attr.ACT_BADARCH, self._seccomp.KILL_PROCESS)

    def add(self, outcome: int | None, names: str, *conditions: Any) -> None:
        for name in names.split():
            # An old libseccomp may not know the newest calls, which then stay forbidden.
            if self._seccomp.resolve_syscall(self._seccomp.Arch.NATIVE, name) != _UNKNOWN_CALL:
                self._rules.add_rule(self._action(outcome), name, *conditions)

    def compiled(self) -> bytes:
        with open(os.memfd_create("filter"), "w+b", buffering=0) as file:  # noqa: PTH123
            self._rules.export_bpf(file)
            file.seek(0)
            return file.read()

    def _action(self, outcome: int | None) -> Any:
        return self._seccomp.ALLOW if outcome is None else self._seccomp.ERRNO(outcome)


def _is(position: int, value: int, mask: int = _INT) -> Any:
    """The mask also leaves out an argument's upper 32 bits, as the kernel does."""
    return libseccomp().Arg(position, libseccomp().MASKED_EQ, mask, value)
