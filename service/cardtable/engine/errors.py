"""The one way to say no."""


class Refusal(Exception):
    """A request that breaks a rule. Nothing has changed.

    `reason` names a `cardtable.v1.ErrorReason`; `message` tells a person what to do instead.
    """

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(reason, message)
        self.reason = reason
        self.message = message

    def __str__(self) -> str:
        return self.message


def quoted(text: str, limit: int = 40) -> str:
    """A caller's text, made short and printable for a message."""
    return repr(text if len(text) <= limit else text[:limit] + "…")
