"""Calls to the one image server that the host configured. Nothing that a reply says can send a call elsewhere."""

from dataclasses import dataclass
from typing import Any, TypeVar

import aiohttp
from pydantic import BaseModel, SecretStr, ValidationError
from yarl import URL

from tablestage.inference.connections import authorization
from tablestage.inference.images.contract import ImageError

LARGEST_REPLY = 32 * 2**20

Reply = TypeVar("Reply", bound=BaseModel)


class Rejected(ImageError):
    def __init__(self, status: int, text: str) -> None:
        super().__init__(f"The image server answered HTTP {status}: {text}")
        self.status, self.text = status, text


@dataclass(frozen=True)
class ImageServer:
    url: str
    key: SecretStr | None

    async def json(self, kind: type[Reply], path: str, body: Any = None) -> Reply:
        try:
            return kind.model_validate_json(await self.call(path, body))
        except ValidationError as error:
            first = error.errors()[0]
            problem = f"{'.'.join(map(str, first['loc'])) or 'the reply'}: {first['msg']}"
            raise ImageError(f"The image server's answer makes no sense ({problem}). Check image_provider.") from None

    async def call(self, path: str, body: Any = None, query: dict[str, str] | None = None) -> bytes:
        """A POST if there is a body, and otherwise a GET."""
        return await self._fetch(URL(f"{self.url}/{path}").with_query(query), body)

    async def follow(self, link: str) -> bytes:
        root = URL(f"{self.url}/")
        try:
            url = root.join(URL(link))
            ours = (url.scheme, url.host, url.port) == (root.scheme, root.host, root.port)
        except ValueError:
            ours = False
        if not ours or url.user or url.password:
            raise ImageError(
                "The image server answered with a link that is not on image_url's host and port, so it was not "
                "followed. Have the server answer with b64_json."
            )
        return await self._fetch(url, None)

    async def _fetch(self, url: URL, body: Any) -> bytes:
        key = self.key.get_secret_value() if self.key else ""
        data = bytearray()
        try:
            async with aiohttp.request(
                "GET" if body is None else "POST",
                url,
                json=body,
                headers=authorization(self.key),
                allow_redirects=False,
                timeout=aiohttp.ClientTimeout(),  # The caller has one deadline for the whole picture.
            ) as response:
                async for chunk in response.content.iter_chunked(2**16):
                    data += chunk
                    if len(data) > LARGEST_REPLY:
                        raise ImageError(f"The image server's answer is over {LARGEST_REPLY // 2**20} MB.")
        except (aiohttp.ClientError, ValueError) as error:
            raise ImageError(f"The call to {self.url} failed ({type(error).__name__}). Check image_url.") from None
        if 300 <= response.status < 400:
            raise Rejected(response.status, "a redirect, which is never followed. Set image_url to the final address.")
        if response.status != 200:
            text = data.decode(errors="replace")
            raise Rejected(response.status, " ".join((text.replace(key, "[key]") if key else text)[:600].split()))
        return bytes(data)
