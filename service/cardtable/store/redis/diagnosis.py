"""Redis's errors, in words for a caller or an operator."""

import re
import ssl

from redis import exceptions as errors

from cardtable.store.redis.link import NotReplicated

_CLIENT_CERTIFICATE_ALERT = re.compile(
    "alert (certificate|bad certificate|unknown ca|unsupported certificate)"
)
_HANG_UP = re.compile("reset by peer|closed by server|Connection lost|Broken pipe")


def cause(error: errors.RedisError) -> str:
    """Why a call failed, as its caller is told."""
    if isinstance(error, errors.OutOfMemoryError):
        return "Redis is full"
    if isinstance(error, errors.ReadOnlyError):
        return "Redis is read-only"
    if lacks_replicas(error):
        return "Too few of Redis's replicas are in step"
    if isinstance(error, errors.ResponseError):
        return "Redis is refusing commands"
    return "Redis is out of reach"


def lacks_replicas(error: errors.RedisError) -> bool:
    return isinstance(error, NotReplicated) or error.status_code == "NOREPLICAS"


def is_denial(error: BaseException) -> bool:
    """Whether the command is forbidden or unknown, as against refused for the moment."""
    return isinstance(error, errors.ResponseError) and error.status_code in ("NOPERM", "ERR")


def handshake_fault(error: BaseException) -> str | None:
    """What is wrong with the certificates or the password, if that is why connecting failed."""
    if isinstance(error, errors.AuthenticationError):
        return f"the user or password was refused ({error.status_code})"
    if isinstance(error.__cause__, ssl.SSLCertVerificationError):
        return f"its certificate is not trusted: {error.__cause__.verify_message}"
    if _CLIENT_CERTIFICATE_ALERT.search(str(error)):
        return "it wants a client certificate that it trusts: see --redis-client-cert"
    return None


def hang_up_hint(error: BaseException, uses_tls: bool) -> dict[str, str]:
    """Fields for the log. When Redis refuses a handshake, its reason is often lost in the reset."""
    if not _HANG_UP.search(str(error)):
        return {}
    wanted = "a client certificate that it trusts" if uses_tls else "TLS, with a rediss URL"
    return {"hint": f"Redis may want {wanted}"}


def detail(error: BaseException) -> str:
    """The error's own text, safe to log: Redis quotes the arguments of an unknown command."""
    return str(error).partition(", with args")[0][:500]
