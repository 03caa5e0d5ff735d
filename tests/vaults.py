"""Vaults to seed from: a whole one, and small ones written on the spot."""

from pathlib import Path

from tablestage.runtime.play.table.drafts import found_draft
from tablestage.runtime.vault.asking import Asker
from tablestage.runtime.vault.drafting import Wanted, draft_from
from tablestage.runtime.vault.folder import Vault
from tablestage.runtime.vault.lore import lore_entries
from tests.table import WORLD

WITHY_FERRY = Path(__file__).parent / "withy-ferry"
SPOILERS = "GM/Spoilers"


def written(root, notes):
    for path, text in notes.items():
        (file := root / path).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
    return root


async def drafted(settings, vault, progress=lambda *_: None, **wanted):
    async with Asker(settings, progress) as asker:
        return await draft_from(vault, asker, Wanted(**wanted))


async def seeded(settings, root=WITHY_FERRY, exclude=(SPOILERS,), name=WORLD, **wanted):
    vault = Vault(root, exclude=exclude)
    found_draft(settings, name, draft := await drafted(settings, vault, **wanted), lore_entries(vault))
    return draft
