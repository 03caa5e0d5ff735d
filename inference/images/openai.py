"""A server that speaks OpenAI's `POST /v1/images/generations`."""

import base64
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, JsonValue

from tablestage.config.settings import Images
from tablestage.inference.images.contract import Context, ImageError, Maturity, negative_prompt, positive_prompt
from tablestage.inference.images.server import ImageServer, Rejected


class _Image(BaseModel):
    b64_json: str | None = None
    url: str | None = None


class _Generated(BaseModel):
    data: list[_Image] = Field(min_length=1)


class OpenAiImages:
    def __init__(self, server: ImageServer, settings: Images) -> None:
        self._server, self._settings = server, settings
        self._root = "" if urlsplit(server.url).path else "v1/"
        self._path = f"{self._root}images/generations"
        self._format: dict[str, JsonValue] = {"response_format": "b64_json"}

    async def paint(self, prompt: str, context: Context, maturity: Maturity) -> bytes:
        settings = self._settings
        body: dict[str, JsonValue] = {**settings.extra, "n": 1, "size": f"{settings.width}x{settings.height}"}
        if settings.model:
            body["model"] = settings.model
        if settings.avoid_field:
            body[settings.avoid_field] = negative_prompt(context, maturity)
        body["prompt"] = positive_prompt(prompt, context, maturity, in_words=settings.avoid_in_words)
        image = (await self._generate(body)).data[0]
        if image.b64_json:
            return _decoded(image.b64_json)
        if not image.url:
            raise ImageError("The image server's answer has neither b64_json nor url.")
        if image.url.startswith("data:"):
            return _decoded(image.url.partition(",")[2])
        return await self._server.follow(image.url)

    async def check(self) -> None:
        try:
            await self._server.call(f"{self._root}models")
        except Rejected as rejected:
            if rejected.status not in (404, 405):  # A server that has no list of models may still paint.
                raise

    async def _generate(self, body: dict[str, JsonValue]) -> _Generated:
        asked = self._format
        try:
            return await self._server.json(_Generated, self._path, asked | body)
        except Rejected as rejected:
            # The gpt-image models always answer in base64, and refuse to be asked to.
            if not asked or rejected.status not in (400, 422) or "response_format" not in rejected.text:
                raise
        self._format = {}
        return await self._server.json(_Generated, self._path, body)


def _decoded(text: str) -> bytes:
    try:
        return base64.b64decode(text)
    except ValueError:
        raise ImageError("The image server's picture is not base64.") from None
