"""What spells do beyond the dice in their table. A spell with dice or a save is covered only if it is named here."""

from dataclasses import dataclass
from typing import Literal

from tablestage.runtime.rules.srd.spells import TOP_LEVEL, Spell


@dataclass(frozen=True)
class Rule:
    aim: Literal["foe", "friend", "stranger", "self"] = "foe"  # A stranger is neither a player nor attacked.
    effect: str = ""  # On a hit, a failed save, or else always.
    # The end of the caster's or the target's next turn, where it isn't the spell's duration.
    until: Literal["", "my end", "its end"] = ""
    repeats: bool = False  # The save, as each of the target's turns ends.
    fragile: bool = False  # Damage ends it.
    only: str = ""  # A creature type.
    again: Literal["action", "bonus"] | None = None  # What it costs to use once more, while concentration lasts.
    rays: bool = False  # It has one for each target that it could have, and they can share a target.
    cures: tuple[str, ...] = ()
    smite: bool = False


_PLAIN = Rule()
_FRIEND = Rule("friend")

RULES: dict[str, Rule] = {
    **dict.fromkeys(("Acid Splash", "Fire Bolt", "Poison Spray", "Produce Flame", "Ray of Frost"), _PLAIN),
    **dict.fromkeys(("Sacred Flame", "Shocking Grasp", "Sorcerous Burst", "Starry Wisp"), _PLAIN),
    **dict.fromkeys(("Burning Hands", "Chromatic Orb", "Dissonant Whispers", "Inflict Wounds", "Thunderwave"), _PLAIN),
    **dict.fromkeys(("Mind Spike", "Shatter", "Fireball", "Lightning Bolt", "Wind Wall"), _PLAIN),
    **dict.fromkeys(("Cure Wounds", "Healing Word", "Mass Healing Word", "Prayer of Healing"), _FRIEND),
    **dict.fromkeys(("Spare the Dying", "Revivify", "Dispel Magic"), _FRIEND),
    **dict.fromkeys(("Eldritch Blast", "Magic Missile", "Scorching Ray"), Rule(rays=True)),
    **dict.fromkeys(("Call Lightning", "Dragon's Breath", "Flame Blade"), Rule(again="action")),
    **dict.fromkeys(("Moonbeam", "Vampiric Touch"), Rule(again="action")),
    **dict.fromkeys(("Conjure Animals", "Flaming Sphere", "Spiritual Weapon"), Rule(again="bonus")),
    "Acid Arrow": Rule(effect="corroding", until="its end"),
    "Aid": Rule("friend", "fortified"),
    "Animal Friendship": Rule("stranger", "charmed", fragile=True, only="beast"),
    "Bane": Rule(effect="baned"),
    "Barkskin": Rule("friend", "bark-skinned"),
    "Beacon of Hope": Rule("friend", "hopeful"),
    "Bless": Rule("friend", "blessed"),
    "Blindness/Deafness": Rule(effect="blinded", repeats=True),
    "Blur": Rule("self", "blurred"),
    "Charm Person": Rule("stranger", "charmed", fragile=True, only="humanoid"),
    "Chill Touch": Rule(effect="chilled", until="my end"),
    "Color Spray": Rule(effect="blinded", until="my end"),
    "Command": Rule(effect="commanded", until="its end"),
    "Divine Favor": Rule("self", "divinely favored"),
    "Divine Smite": Rule(smite=True),
    "Ensnaring Strike": Rule(effect="restrained", smite=True),
    "Entangle": Rule(effect="restrained"),
    "Faerie Fire": Rule(effect="outlined"),
    "False Life": Rule("self"),
    "Fear": Rule(effect="frightened", repeats=True),
    "Grease": Rule(effect="prone"),
    "Guidance": Rule("friend", "guided"),
    "Guiding Bolt": Rule(effect="illuminated", until="my end"),
    "Haste": Rule("friend", "hasted"),
    "Heat Metal": Rule(only="humanoid", again="bonus"),
    "Heroism": Rule("friend", "heroic", cures=("frightened",)),
    "Hex": Rule(effect="hexed", again="bonus"),
    "Hideous Laughter": Rule(effect="laughing", repeats=True),
    "Hold Person": Rule(effect="paralyzed", repeats=True, only="humanoid"),
    "Hunter's Mark": Rule(effect="marked", again="bonus"),
    "Hypnotic Pattern": Rule(effect="entranced", fragile=True),
    "Invisibility": Rule("friend", "invisible"),
    "Lesser Restoration": Rule("friend", cures=("paralyzed", "blinded", "poisoned", "deafened")),
    "Mage Armor": Rule("friend", "magically armored"),
    "Pass without Trace": Rule("friend", "traceless"),
    "Protection from Energy": Rule("friend", "resistant to fire"),
    "Protection from Evil and Good": Rule("friend", "warded"),
    "Protection from Poison": Rule("friend", "resistant to poison", cures=("poisoned",)),
    "Ray of Enfeeblement": Rule(effect="enfeebled", repeats=True),
    "Ray of Sickness": Rule(effect="poisoned", until="my end"),
    "Searing Smite": Rule(effect="burning", smite=True),
    "Shield of Faith": Rule("friend", "shielded by faith"),
    "Shining Smite": Rule(effect="outlined", smite=True),
    "Sleep": Rule(effect="drowsy", repeats=True, fragile=True),
    "Sleet Storm": Rule(effect="prone"),
    "Slow": Rule(effect="slowed", repeats=True),
    "Spirit Guardians": Rule(effect="beset by spirits"),
    "Stinking Cloud": Rule(effect="retching", until="its end"),
    "Vicious Mockery": Rule(effect="shaken", until="its end"),
    "Web": Rule(effect="restrained"),
}

REACTIONS = {"Shield": "it would turn a hit into a miss", "Hellish Rebuke": "an attack hurts you"}

# These have no dice in the table, yet would change a fight. Casting one would spend a slot on nothing.
_UNCOVERED = (
    "Animate Dead, Blink, Darkness, Enhance Ability, Find Familiar, Find Steed, Fog Cloud, Gaseous Form, Goodberry, "
    "Magic Weapon, Mirror Image, Resistance, Silence, Warding Bond"
)


def uncovered(spell: Spell) -> str:
    """Why the engine won't cast it, if it won't. One that it casts with no rule here has no effect on any sheet."""
    if spell.name in REACTIONS:
        return f"{spell.name} is cast for you, whenever {REACTIONS[spell.name]}."
    mechanical = spell.kind != "none" or spell.time == "reaction" or spell.name in _UNCOVERED.split(", ")
    if spell.level > TOP_LEVEL or (mechanical and spell.name not in RULES):
        return f"These rules don't cover {spell.name}."
    return ""
