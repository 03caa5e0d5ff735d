"""Each class's SRD spell list, as far as the spells that have an effect in these rules."""

from tablestage.runtime.rules.srd.tables import key

_LISTS = {
    "bard": """Starry Wisp, Vicious Mockery, Animal Friendship, Bane, Charm Person, Color Spray, Command, Cure Wounds,
        Dissonant Whispers, Faerie Fire, Healing Word, Heroism, Hideous Laughter, Sleep, Thunderwave, Aid,
        Blindness/Deafness, Heat Metal, Hold Person, Invisibility, Lesser Restoration, Shatter, Dispel Magic, Fear,
        Hypnotic Pattern, Mass Healing Word, Slow, Stinking Cloud""",
    "cleric": """Guidance, Sacred Flame, Spare the Dying, Bane, Bless, Command, Cure Wounds, Guiding Bolt, Healing Word,
        Inflict Wounds, Protection from Evil and Good, Shield of Faith, Aid, Blindness/Deafness, Hold Person,
        Lesser Restoration, Prayer of Healing, Protection from Poison, Spiritual Weapon, Beacon of Hope, Dispel Magic,
        Mass Healing Word, Protection from Energy, Revivify, Spirit Guardians""",
    "druid": """Guidance, Poison Spray, Produce Flame, Spare the Dying, Starry Wisp, Animal Friendship, Charm Person,
        Cure Wounds, Entangle, Faerie Fire, Healing Word, Protection from Evil and Good, Thunderwave, Aid, Barkskin,
        Flame Blade, Flaming Sphere, Heat Metal, Hold Person, Lesser Restoration, Moonbeam, Pass without Trace,
        Protection from Poison, Call Lightning, Dispel Magic, Protection from Energy, Revivify, Wind Wall,
        Conjure Animals, Sleet Storm""",
    "paladin": """Bless, Command, Cure Wounds, Divine Favor, Divine Smite, Heroism, Protection from Evil and Good,
        Searing Smite, Shield of Faith, Aid, Lesser Restoration, Prayer of Healing, Protection from Poison,
        Shining Smite, Dispel Magic, Revivify""",
    "ranger": """Animal Friendship, Cure Wounds, Entangle, Hunter's Mark, Aid, Barkskin, Lesser Restoration,
        Pass without Trace, Protection from Poison, Dispel Magic, Protection from Energy, Revivify, Wind Wall,
        Ensnaring Strike, Conjure Animals""",
    "sorcerer": """Acid Splash, Chill Touch, Fire Bolt, Poison Spray, Ray of Frost, Shocking Grasp, Sorcerous Burst,
        Burning Hands, Charm Person, Chromatic Orb, Color Spray, False Life, Grease, Mage Armor, Magic Missile,
        Ray of Sickness, Shield, Sleep, Thunderwave, Blindness/Deafness, Blur, Flame Blade, Flaming Sphere, Hold Person,
        Invisibility, Mind Spike, Scorching Ray, Shatter, Web, Dispel Magic, Fear, Fireball, Haste, Hypnotic Pattern,
        Lightning Bolt, Protection from Energy, Slow, Stinking Cloud, Vampiric Touch,
        Dragon's Breath, Sleet Storm""",
    "warlock": """Chill Touch, Eldritch Blast, Poison Spray, Bane, Charm Person, Hellish Rebuke, Hex, Hideous Laughter,
        Protection from Evil and Good, Hold Person, Invisibility, Mind Spike, Ray of Enfeeblement, Dispel Magic, Fear,
        Hypnotic Pattern, Vampiric Touch""",
    "wizard": """Acid Splash, Chill Touch, Fire Bolt, Poison Spray, Ray of Frost, Shocking Grasp, Burning Hands,
        Charm Person, Chromatic Orb, Color Spray, False Life, Grease, Hideous Laughter, Mage Armor, Magic Missile,
        Protection from Evil and Good, Ray of Sickness, Shield, Sleep, Thunderwave, Acid Arrow, Blindness/Deafness,
        Blur, Flaming Sphere, Hold Person, Invisibility, Mind Spike, Ray of Enfeeblement, Scorching Ray, Shatter, Web,
        Dispel Magic, Fear, Fireball, Haste, Hypnotic Pattern, Lightning Bolt, Protection from Energy, Slow,
        Stinking Cloud, Vampiric Touch,
        Dragon's Breath, Sleet Storm""",
}
_KEYS = {name: set(map(key, spells.split(","))) for name, spells in _LISTS.items()}


def classes_of(spell: str) -> list[str]:
    """Empty for a spell that these lists leave out."""
    return [name for name, spells in _KEYS.items() if key(spell) in spells]


def allowed(spell: str, character_class: str) -> bool:
    return character_class in (classes_of(spell) or _KEYS)
