"""Signing in with Discord: the authorization code grant, with the `identify` scope alone. No token is kept."""

import httpx2
import structlog
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.httpx_client import AsyncOAuth2Client
from authlib.oauth2.rfc6749.parameters import prepare_grant_uri
from fastapi import HTTPException
from pydantic import BaseModel

from tablestage.config.settings import Discord
from tablestage.gateway.identity.providers import Credentials, Proof

log = structlog.get_logger()


class _User(BaseModel):
    id: str
    username: str
    global_name: str | None = None


class DiscordAccounts:
    def __init__(self, settings: Discord, callback: str) -> None:
        self._settings, self._callback = settings, callback

    def redirect(self, state: str) -> str:
        page = f"{self._settings.url}/oauth2/authorize"
        return str(prepare_grant_uri(page, self._settings.client_id, "code", self._callback, "identify", state))

    async def check(self, credentials: Credentials, address: str) -> Proof:
        settings, secret = self._settings, self._settings.client_secret.get_secret_value()
        try:
            async with AsyncOAuth2Client(settings.client_id, secret, redirect_uri=self._callback, timeout=10) as client:
                await client.fetch_token(
                    f"{settings.url}/api/oauth2/token", grant_type="authorization_code", code=credentials.code
                )
                response = await client.get(f"{settings.url}/api/v10/users/@me")
                user = _User.model_validate_json(response.raise_for_status().content)
        except (AuthlibBaseError, httpx2.HTTPError, ValueError) as error:
            log.warning("Discord did not confirm a sign-in", reason=getattr(error, "error", type(error).__name__))
            raise HTTPException(403, "Discord did not confirm who you are. Try again.") from None
        return Proof(account=f"discord:{user.id}", name=(user.global_name or user.username)[:80])
