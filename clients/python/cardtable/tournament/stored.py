"""The base of all that a results folder holds as JSON."""

import re
from typing import Self

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel


class Stored(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel, validate_by_name=True, serialize_by_alias=True, frozen=True
    )

    def changed(self, **fields: object) -> Self:
        return self.model_copy(update=fields)


def without_urls(text: str) -> str:
    """Results are published, and whoever knows a bot's URL can flood it."""
    return re.sub(r"\b[a-z]{2,12}://[^\s'\"]+", "[URL]", text, flags=re.I)
