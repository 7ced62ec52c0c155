"""Where the operator has a backend's notices posted."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Webhook:
    backend: str
    url: str = field(repr=False)
    # Each post is signed with every one, so that a secret can be rotated.
    secrets: tuple[bytes, ...] = field(repr=False)
