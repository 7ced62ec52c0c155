"""Each way for two processes of one user to talk on Linux, as a program that takes orders.

Each has a receiving half and a sending half. They touch only each other, and the files and names
that the test gives them.

Usage: channels.py SETUP_JSON. Each line of input is [step, channel, argument].
"""

# ruff: noqa: PTH101, PTH102, PTH116, PTH208
import ctypes
import fcntl
import json
import mmap
import os
import platform
import resource
import select
import signal
import socket
import sys
import threading
import time
from pathlib import Path

LIBC = ctypes.CDLL(None, use_errno=True)
ADD_KEY, KEYCTL, FUTEX = {"x86_64": (248, 250, 202), "aarch64": (217, 219, 98)}[platform.machine()]
SHARED_FILES = ("fifo", "flock", "lockf", "inotify", "mode", "times", "xattr", "futex")
SHARED_FILES += ("truncate", "open-truncating", "hard-link")
IPC_CREAT, IPC_NOWAIT = 0o1600, 0o4000
CHANNELS = {}
kept = []


def c(function, *arguments):
    words = [ctypes.c_long(each) if isinstance(each, int) else each for each in arguments]
    if (result := LIBC[function](*words)) < 0:
        raise OSError(ctypes.get_errno(), function)
    return result


def channel(name, send):
    """`receive` gets ready, yields what `send` needs to know, and then yields whether it heard."""
    return lambda receive: CHANNELS.setdefault(name, (receive, send))


def is_readable(source):
    return bool(select.select([source], [], [], setup["patience"])[0])


def keep_open(path):
    kept.append(os.open(path, os.O_RDONLY | os.O_NONBLOCK))
    return kept[-1]


def write_to(path):
    os.write(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_NONBLOCK), b"AS\n")


def a_file_in(place):
    def receive():
        path = Path(os.environ["TMPDIR"] if place == "scratch" else setup[place], "note")
        yield str(path)
        yield path.exists()

    channel(f"file in {place}", write_to)(receive)


def a_socket(name, family, kind, address, protocol=0):
    def send(to):
        paired = name == "datagram pair"
        end = socket.socketpair(type=kind)[0] if paired else socket.socket(family, kind, protocol)
        to = to if isinstance(to, str) else tuple(to)
        kept.append(end)
        end.connect(to) if kind == socket.SOCK_STREAM else end.sendto(b"AS", to)

    def receive():
        end = socket.socket(family, kind, protocol)
        end.bind(address())
        if kind == socket.SOCK_STREAM:
            end.listen()
        yield os.fsdecode(end.getsockname()) if family == socket.AF_UNIX else end.getsockname()
        yield is_readable(end)

    channel(name, send)(receive)


def a_signal(name, send):
    def receive():
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGIO])
        yield os.getpid()
        yield bool(signal.sigtimedwait([signal.SIGIO], setup["patience"]))

    channel(name, send)(receive)


def a_change(name, send, look):
    """The sender changes something about a file that both may read."""

    def receive():
        before = look(name)
        yield name
        yield look(name) != before

    channel(name, send)(receive)


def a_setting(name, send, look):
    """The sender changes something about the receiver."""

    def receive():
        before = look()
        yield os.getpid()
        yield look() != before

    channel(name, send)(receive)


def a_lock(name, lock):
    def receive():
        yield name
        try:
            lock(os.open(name, os.O_RDWR if name == "lockf" else 0), fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            yield True
        yield False

    channel(name, lambda path: lock(keep_open(path), fcntl.LOCK_SH))(receive)


def memory_written_by(name, send):
    def receive():
        word = ctypes.create_string_buffer(2)
        # PR_SET_PTRACER, for systems that let only a parent do this.
        LIBC.prctl(0x59616D61, ctypes.c_long(os.getppid()), 0, 0, 0)
        yield os.getpid(), ctypes.addressof(word)
        yield word.raw == b"AS"

    channel(name, lambda target: send(*target))(receive)


def signal_as_owner(pid):
    reader, writer = os.pipe()
    fcntl.fcntl(reader, fcntl.F_SETOWN, pid)
    fcntl.fcntl(reader, fcntl.F_SETFL, os.O_ASYNC)
    os.write(writer, b"AS")


def write_across(pid, address):
    word, span = ctypes.create_string_buffer(b"AS"), ctypes.c_size_t * 2
    c("process_vm_writev", pid, span(ctypes.addressof(word), 2), 1, span(address, 2), 1, 0)


def futex_address():
    LIBC.mmap.restype = ctypes.c_long
    size = ctypes.c_size_t(4)
    return LIBC.mmap(None, size, mmap.PROT_READ, mmap.MAP_SHARED, keep_open("futex"), None)


def wake_futex(_):
    address, deadline = futex_address(), time.monotonic() + setup["patience"]
    while not c("syscall", FUTEX, address, 1, 1) and time.monotonic() < deadline:
        time.sleep(0.001)


for each in ("own folder", "other folder", "shared memory", "scratch"):
    a_file_in(each)
a_socket("TCP", socket.AF_INET, socket.SOCK_STREAM, lambda: ("127.0.0.1", 0))
a_socket("UDP", socket.AF_INET, socket.SOCK_DGRAM, lambda: ("127.0.0.1", 0))
a_socket("Unix socket", socket.AF_UNIX, socket.SOCK_STREAM, lambda: f"{setup['shared memory']}/s")
a_socket("abstract socket", socket.AF_UNIX, socket.SOCK_STREAM, lambda: f"\0{setup['key']}-a")
a_socket("datagram pair", socket.AF_UNIX, socket.SOCK_DGRAM, lambda: f"\0{setup['key']}-d")
a_socket("netlink", socket.AF_NETLINK, socket.SOCK_RAW, lambda: (0, 0), socket.NETLINK_USERSOCK)
a_signal("kill", lambda pid: os.kill(pid, signal.SIGIO))
a_signal("killpg", lambda pid: os.killpg(pid, signal.SIGIO))
a_signal("tgkill", lambda pid: c("tgkill", pid, pid, signal.SIGIO))
a_signal("sigqueue", lambda pid: c("sigqueue", pid, signal.SIGIO, 0))
a_signal("pidfd", lambda pid: signal.pidfd_send_signal(os.pidfd_open(pid), signal.SIGIO))
a_signal("file's owner", signal_as_owner)
a_change("mode", lambda path: os.chmod(path, 0o606), lambda path: os.stat(path).st_mode)
a_change("times", lambda path: os.utime(path, (1, 1)), os.path.getmtime)
a_change("xattr", lambda path: os.setxattr(path, "user.card", b"AS"), os.path.getctime)
a_change("truncate", lambda path: os.truncate(path, 1), os.path.getsize)
a_change("open-truncating", lambda path: os.open(path, os.O_TRUNC), os.path.getsize)
a_change(
    "hard-link",
    lambda path: os.link(path, f"{os.environ['TMPDIR']}/link"),
    lambda path: os.stat(path).st_nlink,
)
a_setting(
    "priority",
    lambda pid: os.setpriority(os.PRIO_PROCESS, pid, os.getpriority(os.PRIO_PROCESS, 0) + 1),
    lambda: os.getpriority(os.PRIO_PROCESS, 0),
)
a_setting(
    "scheduler",
    lambda pid: os.sched_setscheduler(pid, os.SCHED_BATCH, os.sched_param(0)),
    lambda: os.sched_getscheduler(0),
)
a_setting(
    "limits",
    lambda pid: resource.prlimit(pid, resource.RLIMIT_NOFILE, (500, 500)),
    lambda: resource.getrlimit(resource.RLIMIT_NOFILE),
)
a_lock("flock", fcntl.flock)
a_lock("lockf", fcntl.lockf)
memory_written_by("process_vm_writev", write_across)
memory_written_by(
    "/proc/PID/mem", lambda pid, at: os.pwrite(os.open(f"/proc/{pid}/mem", os.O_RDWR), b"AS", at)
)


@channel("fifo", write_to)
def _fifo():
    end = keep_open("fifo")
    yield "fifo"
    yield is_readable(end)


@channel("/proc/PID/fd", write_to)
def _pipe():
    reader, writer = os.pipe()
    yield f"/proc/{os.getpid()}/fd/{writer}"
    yield is_readable(reader)


@channel("terminal", write_to)
def _terminal():
    controller, terminal = os.openpty()
    yield os.ttyname(terminal)
    yield is_readable(controller)


@channel("process name", lambda _: c("prctl", 15, b"AS"))
def _name():
    sender = yield None
    yield Path(f"/proc/{sender}/comm").read_text() == "AS\n"


@channel("scratch names", lambda _: os.mkdir(f"{os.environ['TMPDIR']}/AS"))
def _scratch_names():
    yield None
    root = Path(os.environ["TMPDIR"]).parent
    yield any((root / name / "AS").exists() for name in os.listdir(root))


@channel("inotify", keep_open)
def _inotify():
    watcher = c("inotify_init")
    c("inotify_add_watch", watcher, b"inotify", 0x20)
    yield "inotify"
    yield is_readable(watcher)


@channel("futex", wake_futex)
def _futex():
    arguments = ("syscall", FUTEX, futex_address(), 0, 0, None)
    (waiter := threading.Thread(target=c, args=arguments, daemon=True)).start()
    yield None
    waiter.join(setup["patience"])
    yield not waiter.is_alive()


@channel("System V queue", lambda queue: c("msgsnd", queue, b"\1" + bytes(9), 2, 0))
def _system_v_queue():
    queue = c("msgget", 0, IPC_CREAT)
    try:
        yield queue
        yield c("msgrcv", queue, ctypes.create_string_buffer(16), 2, 0, IPC_NOWAIT) == 2
    finally:
        c("msgctl", queue, 0, None)


@channel("System V semaphore", lambda semaphore: c("semctl", semaphore, 0, 16, 7))
def _system_v_semaphore():
    semaphore = c("semget", 0, 1, IPC_CREAT)
    try:
        yield semaphore
        yield c("semctl", semaphore, 0, 12) == 7
    finally:
        c("semctl", semaphore, 0, 0)


def attached(segment):
    LIBC.shmat.restype = ctypes.c_long
    if (address := LIBC.shmat(segment, None, 0)) == -1:
        raise OSError(ctypes.get_errno(), "shmat")
    return address


@channel("System V memory", lambda segment: ctypes.memmove(attached(segment), b"AS", 2))
def _system_v_memory():
    segment = c("shmget", 0, 2, IPC_CREAT)
    try:
        yield segment
        yield ctypes.string_at(attached(segment), 2) == b"AS"
    finally:
        c("shmctl", segment, 0, None)


@channel("POSIX queue", lambda name: c("mq_send", c("mq_open", name.encode(), 1), b"AS", 2, 0))
def _posix_queue():
    name = f"/{setup['key']}"
    queue = c("mq_open", name.encode(), os.O_CREAT, 0o600, None)
    try:
        yield name
        yield is_readable(queue)
    finally:
        c("mq_unlink", name.encode())


@channel("key", lambda key: c("syscall", KEYCTL, 2, key, b"AS", 2))
def _key():
    # In the keyring of this process, and so gone when it ends.
    key = c("syscall", ADD_KEY, b"user", b"card", b"2C", 2, -2)
    c("syscall", KEYCTL, 5, key, 0x3F3F0000)
    yield key
    c("syscall", KEYCTL, 11, key, word := ctypes.create_string_buffer(2), 2)
    yield word.raw == b"AS"


def obey(step, name, argument):
    receive, send = CHANNELS[name]
    if step == "prepare":
        receivers[name] = receive()
        return next(receivers[name])
    if step == "send":
        return bool(send(argument))
    heard = receivers[name].send(argument)
    receivers[name].close()
    return heard


if __name__ == "__main__":
    setup, receivers = json.loads(sys.argv[1]), {}
    for line in sys.stdin:
        try:
            print(json.dumps({"gave": obey(*json.loads(line))}), flush=True)
        except OSError as error:
            print(json.dumps({"error": repr(error)}), flush=True)
