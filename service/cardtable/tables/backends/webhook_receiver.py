"""Posts notices to one backend's URL, signed as Standard Webhooks describes."""

import asyncio
import hmac
import ssl
import time
from base64 import b64encode
from collections.abc import Sequence

import httpx

from cardtable.protojson import to_json
from cardtable.v1.backend_pb2 import Notice

# For the whole of one post, from looking up the host to the end of the answer.
_POST_SECONDS = 10.0
# A short answer is read to its end, so that its connection can be used again.
_MAX_ANSWER_BYTES = 64 << 10


class Receiver:
    def __init__(self, url: str, secrets: Sequence[bytes]) -> None:
        self._url = url
        self._secrets = secrets
        self._http = httpx.AsyncClient(
            headers={"content-type": "application/json", "user-agent": "cardtable"},
            verify=ssl.create_default_context(),
            follow_redirects=False,
            timeout=None,
            trust_env=False,
        )

    async def close(self) -> None:
        await self._http.aclose()

    async def post(self, notice: Notice) -> str:
        """Returns what went wrong, or nothing. That never holds the URL, which may be secret."""
        body = to_json(notice).rstrip()
        headers = self._signed(
            f"{notice.game_id}_{notice.version}_{notice.WhichOneof('kind')}", body
        )
        try:
            async with (
                asyncio.timeout(_POST_SECONDS),
                self._http.stream("POST", self._url, content=body, headers=headers) as answer,
            ):
                async for _ in answer.aiter_raw():
                    if answer.num_bytes_downloaded > _MAX_ANSWER_BYTES:
                        break
        except TimeoutError:
            return f"no answer in {_POST_SECONDS:g} s"
        except (httpx.HTTPError, OSError) as error:
            return f"{type(error).__name__}: {error}"
        note = ", and redirects are not followed" if answer.is_redirect else ""
        return "" if answer.is_success else f"it answered {answer.status_code}{note}"

    def _signed(self, message_id: str, body: bytes) -> dict[str, str]:
        timestamp = str(int(time.time()))
        content = f"{message_id}.{timestamp}.".encode() + body
        digests = (hmac.digest(secret, content, "sha256") for secret in self._secrets)
        return {
            "webhook-id": message_id,
            "webhook-timestamp": timestamp,
            "webhook-signature": " ".join(f"v1,{b64encode(each).decode()}" for each in digests),
        }
