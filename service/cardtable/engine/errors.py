"""`Refusal`, the error for any request that breaks a rule, and helpers for its messages."""


class Refusal(Exception):
    """A request that breaks a rule. Nothing has changed.

    `reason` names a `cardtable.v1.ErrorReason`; `message` tells a person what to do instead.
    `facts` are what the message names, for a frontend that says it in other words.
    """

    def __init__(self, reason: str, message: str, **facts: object) -> None:
        super().__init__(reason, message)
        self.reason = reason
        self.message = message
        self.metadata = {name: _as_text(fact) for name, fact in facts.items()}

    def __str__(self) -> str:
        return self.message


def wrong_type(name: str, wanted: str, given: object) -> TypeError:
    """The error for a library argument of the wrong type. The service never raises it."""
    return TypeError(f"{name} must be {wanted}, not {type(given).__name__}.")


def quoted(text: str, limit: int = 40) -> str:
    """A caller's text, made short and printable for a message."""
    return repr(text if len(text) <= limit else text[:limit] + "…")


def excerpt(text: str) -> str:
    """A caller's text, made short and valid Unicode for a fact."""
    return text[:40].encode(errors="replace").decode()


def _as_text(fact: object) -> str:
    return ",".join(map(str, fact)) if isinstance(fact, list | tuple) else str(fact)
