"""The bundled rules engine's actor. The host reaches it over gRPC, as it would any other."""

from tablestage.actors.remote import Shell
from tablestage.config.settings import EngineAddress, Settings


class RulesEngineActor(Shell):
    def __init__(self, settings: Settings, address: EngineAddress) -> None:
        # The driver imports this module, and has no need of the rules.
        from tablestage.runtime.rules.serving import EngineServer
        from tablestage.runtime.rules.srd.engine import SrdEngine

        super().__init__(settings)
        key = address.key.get_secret_value() if address.key else None
        self.inner = EngineServer(SrdEngine(), address.url.removeprefix("grpc://"), key)
