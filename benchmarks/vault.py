"""Reads a generated vault of 5,000 notes, drafts a world from it, and searches the rest. The model is a stand-in."""

import asyncio
import random
import statistics
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import harness

from tablestage.runtime.play.table.drafts import found_draft
from tablestage.runtime.store.shelf import Shelf
from tablestage.runtime.vault.asking import Asker
from tablestage.runtime.vault.drafting import Wanted, draft_from
from tablestage.runtime.vault.folder import Vault
from tablestage.runtime.vault.lore import Lore, lore_entries
from tests.standin import StandIn

FOLDERS = ("Places", "People", "Lore", "Items", "Sessions")


def write_vault(root: Path, notes: int, chance: random.Random) -> list[str]:
    """Each note has properties, headings, a dozen sentences, links and a callout. Returns the vocabulary."""
    syllables = [start + end for start in "bdfghklmnprtvw" for end in ("a", "el", "in", "or", "um")]
    made = chance.sample(range(len(syllables) ** 3), notes + 5000)
    words = ["".join(syllables[number // len(syllables) ** at % len(syllables)] for at in range(3)) for number in made]
    names, vocabulary = [each.title() for each in words[:notes]], words[notes:]

    def link(kind: int) -> str:
        return f"[[{names[chance.randrange(kind, notes, len(FOLDERS))]}]]"

    def prose(sentences: int) -> str:
        drawn = (chance.choices(vocabulary, k=8) for _ in range(sentences))
        return " ".join(f"The {' '.join(each[:4])} of the {' '.join(each[4:])}." for each in drawn)

    for number, name in enumerate(names):
        (folder := root / FOLDERS[number % len(FOLDERS)] / f"Part {number % 40}").mkdir(parents=True, exist_ok=True)
        (folder / f"{name}.md").write_text(
            f'---\naliases: [Old {name}]\ntags: [canon]\nlocation: "{link(0)}"\n---\n{prose(3)} Ask {link(1)}.\n\n'
            f"## History\n{prose(7)} It was {link(2)} that began it.\n\n## Connections\n- {link(0)}\n- {link(0)}\n\n"
            f"> [!secret]- Between us\n> {prose(2)}\n"
        )
    return vocabulary


async def main() -> None:
    parser = harness.options(__doc__)
    parser.add_argument("--notes", type=int, default=5000)
    args, seconds, chance = parser.parse_args(), dict[str, float](), random.Random(1)

    @contextmanager
    def timed(name: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        seconds[name] = time.perf_counter() - started

    async with StandIn().serving() as standin, harness.scratch(args, model_url=standin.url) as settings:
        vocabulary = write_vault(root := settings.data_dir / "vault", args.notes, chance)
        with timed("read"):
            vault = Vault(root)
        with timed("draft"):
            async with Asker(settings, lambda *_: None) as asker:
                draft = await draft_from(vault, asker, Wanted())
        with timed("index_and_store"):
            found_draft(settings, "large", draft, lore_entries(vault))
        with closing(Shelf.of(settings).open("large")) as store:
            lore, searches, found = Lore(store), [], 0
            for passage in (chance.choice(note.passages) for note in chance.choices([*vault.notes.values()], k=200)):
                with timed("search"):
                    found += bool(lore.bearing_on(f"{passage.text} {chance.choice(vocabulary)}", "the hall"))
                searches.append(seconds.pop("search"))
    figures = {
        "notes": len(vault.notes),
        "megabytes": round(sum(len(note.text) for note in vault.notes.values()) / 1e6, 1),
        "seconds": {name: round(each, 2) for name, each in seconds.items()},
        "model_calls": len(asker.calls),
        "first_search_ms": round(searches[0] * 1000, 1),
        "search_ms": round(statistics.median(searches) * 1000, 2),
        "searches_with_a_result": f"{found} of {len(searches)}",
        "model": "stand-in",
        "real_model": False,
    }
    harness.report(args, figures, {"read within 10 s": seconds["read"] <= 10})


if __name__ == "__main__":
    asyncio.run(main())
