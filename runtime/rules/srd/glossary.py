"""The rules in brief, for the lookup. Each entry is its other names, and then its answer."""

GLOSSARY: dict[str, tuple[str, str]] = {
    "Blinded": ("blind", "Its attacks have disadvantage, and attacks on it have advantage."),
    "Charmed": ("charm", "It can't attack or harm its charmer."),
    "Deafened": ("deaf", "It can't hear."),
    "Exhaustion": (
        "exhausted, tired",
        "Each level takes 2 from every d20 test, and six kill. A long rest removes one.",
    ),
    "Frightened": ("afraid, scared", "It has disadvantage on attacks and ability checks."),
    "Grappled": ("", "It can't move, and has disadvantage on attacks on anyone but its grappler. It may escape."),
    "Incapacitated": ("", "It can take no action of any kind, and its concentration ends."),
    "Invisible": ("unseen", "Its attacks have advantage, and attacks on it have disadvantage."),
    "Paralyzed": (
        "paralysed, paralysis",
        "It can't act or move, and fails Strength and Dexterity saves. Attacks on it have advantage, and a melee hit "
        "is critical.",
    ),
    "Petrified": (
        "turned to stone",
        "It can't act or move, fails Strength and Dexterity saves, and resists all damage. Attacks on it have "
        "advantage.",
    ),
    "Poisoned": ("poison", "It has disadvantage on attacks and ability checks."),
    "Prone": (
        "stand up, knocked down",
        "Its attacks have disadvantage. Melee attacks on it have advantage, and ranged ones disadvantage.",
    ),
    "Restrained": (
        "restrain",
        "It can't move, and has disadvantage on attacks and Dexterity saves. Attacks on it have advantage.",
    ),
    "Stunned": ("stun", "It can't act, and fails Strength and Dexterity saves. Attacks on it have advantage."),
    "Unconscious": (
        "",
        "It lies prone, can't act, and fails Strength and Dexterity saves. Attacks on it have advantage, and a melee "
        "hit is critical.",
    ),
    "Attack": (
        "attacking, attack roll, to hit",
        "Roll a d20 and add an ability modifier, and proficiency if trained. The target's armor class or more hits.",
    ),
    "Grapple": (
        "grappling, grab, wrestle",
        "In place of an attack. The target, at most one size larger, makes a Strength or Dexterity save against 8 + "
        "your Strength modifier + proficiency, or is grappled.",
    ),
    "Shove": (
        "shoving, push, trip",
        "In place of an attack. The target, at most one size larger, makes a Strength or Dexterity save against 8 + "
        "your Strength modifier + proficiency, or falls prone.",
    ),
    "Escape": ("escaping, break free, escape a grapple", "An action: Athletics or Acrobatics against the hold's DC."),
    "Dodge": (
        "dodging",
        "An action. Until your next turn, attacks on you have disadvantage and your Dexterity saves advantage.",
    ),
    "Help": ("helping, assist", "An action that gives an ally advantage on their next attack or check."),
    "Stabilize": ("stabilise, stable, first aid", "An action: a DC 10 Medicine check ends a dying creature's saves."),
    "Death saves": (
        "death saving throw, death, dying, die, 0 hit points, zero hit points, 0 hp",
        "At 0 hit points, roll a d20 each turn: 10 or more succeeds. Three successes stabilize and three failures "
        "kill. A 20 restores 1 hit point, a 1 fails twice, and damage is a failure. Any healing ends it.",
    ),
    "Knocking out": (
        "knock out, nonlethal",
        "A melee attack that would fell someone may leave them unconscious instead.",
    ),
    "Advantage": (
        "disadvantage",
        "Roll two d20s and keep the higher, or with disadvantage the lower. Both cancel out.",
    ),
    "Ability check": (
        "check, skill, skill check, difficulty, dc",
        "Roll a d20 and add an ability modifier, and proficiency in a trained skill. Easy is 10, medium 15, hard 20.",
    ),
    "Ability scores": ("modifier, ability modifier", "A score's modifier is half of what it is over 10, rounded down."),
    "Saving throw": ("save", "Roll a d20 and add an ability modifier, and proficiency in your class's two saves."),
    "Proficiency": (
        "proficient, expertise",
        "+2 up to level 4 and +3 at level 5, where trained. Expertise doubles it.",
    ),
    "Armor class": (
        "ac, armor",
        "What an attack must reach: 10 + Dexterity, or the best armor that you carry and are trained in.",
    ),
    "Critical hit": ("critical, crit, natural 20", "A 20 on an attack's die always hits, and doubles the damage dice."),
    "Initiative": ("turn order", "As a fight starts, everyone rolls a d20 + Dexterity. The highest acts first."),
    "Actions": ("bonus action, turn", "A turn has one action, and one bonus action if a spell or feature offers it."),
    "Hit points": (
        "hp, healing",
        "Damage takes them away. Rests, spells and potions restore them, up to your maximum.",
    ),
    "Temporary hit points": ("temp hp", "They are lost first, don't add up, and end with a long rest."),
    "Resistances": (
        "damage resistance, vulnerability, immunity",
        "Resistance halves a type of damage, vulnerability doubles it, and immunity ignores it.",
    ),
    "Short rest": ("hit dice", "An hour. Each hit die that you spend heals its roll + Constitution."),
    "Long rest": (
        "rest, resting",
        "Eight hours, once a day. It restores hit points, hit dice, spell slots and limited uses.",
    ),
    "Spell slots": (
        "slot, spell, casting, spellcasting, cantrip, upcast",
        "A spell uses a slot of its level or higher, one a turn. Cantrips are free. A long rest restores slots.",
    ),
    "Concentration": (
        "concentrate, concentrating",
        "One such spell at a time. Damage calls for a Constitution save against 10, or half the damage if higher.",
    ),
    "Levels": (
        "experience, xp, level up, levelling, leveling",
        "Levels 2 to 5 come at 300, 900, 2,700 and 6,500 experience.",
    ),
    "Coins": (
        "money, currency",
        "10 copper make a silver piece, 10 silver a gold piece, and 10 gold a platinum piece.",
    ),
    "Sneak Attack": (
        "",
        "Once a turn, a rogue's finesse or ranged weapon deals 1d6 more (2d6 at level 3, 3d6 at 5), given advantage or "
        "an ally in the fight.",
    ),
    "Second Wind": ("", "As a bonus action, a fighter regains 1d10 + level hit points."),
    "Action Surge": ("", "From level 2, a fighter takes one more action, once between rests."),
    "Rage": ("raging", "A barbarian's bonus action: +2 damage with Strength, and resistance to weapons' damage."),
    "Lay on Hands": ("", "As a bonus action, a paladin heals from a pool of 5 hit points a level."),
    "Bardic Inspiration": ("", "As a bonus action, a bard gives an ally a die to add to a failed d20 test."),
    "Finesse": ("", "The weapon uses the better of Strength and Dexterity."),
}
