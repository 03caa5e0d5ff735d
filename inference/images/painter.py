"""The host's provider, under its deadline. What it returns has been encoded again, and holds only pixels."""

import asyncio
import io

from PIL import Image

from tablestage.config.settings import Settings
from tablestage.inference.images.comfyui import ComfyUi
from tablestage.inference.images.contract import Context, ImageError, Maturity, Provider
from tablestage.inference.images.openai import OpenAiImages
from tablestage.inference.images.server import ImageServer

MEDIA_TYPE = "image/jpeg"
MOST_PIXELS = 4096 * 4096
LONGEST_SIDE = 1536
CHECK_SECONDS = 10


class Painter:
    def __init__(self, settings: Settings) -> None:
        assert settings.image_url is not None
        kind = ComfyUi if settings.image_provider == "comfyui" else OpenAiImages
        self._provider: Provider = kind(ImageServer(settings.image_url, settings.image_key), settings.images)
        self._timeout = settings.images.timeout

    async def paint(self, prompt: str, context: Context, maturity: Maturity) -> bytes:
        try:
            async with asyncio.timeout(self._timeout):
                data = await self._provider.paint(prompt, context, maturity)
        except TimeoutError:
            raise ImageError(f"The picture took longer than {self._timeout:g} s. Raise images.timeout.") from None
        return await asyncio.to_thread(_encoded_again, data)

    async def check(self) -> None:
        try:
            await asyncio.wait_for(self._provider.check(), CHECK_SECONDS)
        except TimeoutError:
            raise ImageError(f"The image server did not answer within {CHECK_SECONDS} s. Check image_url.") from None


def _encoded_again(data: bytes) -> bytes:
    """ComfyUI writes the whole workflow into its files, and with it the topics that players have flagged."""
    try:
        with Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "WEBP")) as image:
            if image.width * image.height > MOST_PIXELS:
                raise Image.DecompressionBombError
            pixels = image.convert("RGB")
    except Image.DecompressionBombError:
        raise ImageError(f"The image server's picture has over {MOST_PIXELS:,} pixels.") from None
    except (OSError, SyntaxError, ValueError):
        raise ImageError("The image server's answer is not a whole PNG, JPEG or WebP picture.") from None
    pixels.info.clear()
    pixels.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    pixels.save(encoded := io.BytesIO(), "JPEG", quality=88)
    return encoded.getvalue()
