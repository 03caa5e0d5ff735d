"""What the generators choose from. The names, the descriptions and the valuables are original."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Calling:
    sheets: tuple[str, ...]  # Stat blocks, which fight without goods.
    cues: tuple[str, ...]


def _names(text: str) -> tuple[str, ...]:
    return tuple(" ".join(text.split()).split(", "))


CALLINGS = {
    "mercenary": Calling(("Guard", "Warrior Infantry", "Tough"), ("sellsword", "guard", "fighter", "soldier")),
    "guide": Calling(("Scout",), ("scout", "tracker", "hunter", "the way")),
    "healer": Calling(("Priest Acolyte",), ("heal", "priest", "cleric", "doctor")),
    "smuggler": Calling(("Bandit",), ("thief", "rogue", "lock", "fence")),
    "scholar": Calling(("Commoner",), ("sage", "read", "translate", "knows")),
    "trader": Calling(("Commoner", "Noble"), ("merchant", "buy", "sells")),
    "porter": Calling(("Commoner",), ("carry", "servant", "labourer", "laborer")),
}
GIVEN_NAMES = _names(
    """Adwen, Brannoc, Cessily, Dorrin, Edda, Fenwick, Garrow, Hesper, Ivo, Jorun, Kestrin, Lisbet, Maddoc, Nerys,
    Osric, Perrow, Quilla, Rusk, Sabeth, Tolliver, Ulla, Varrick, Wenna, Yarrow, Zeb, Anselm, Bettany, Corvin, Dagny"""
)
FAMILY_NAMES = _names(
    """Ashlock, Brackwater, Coldharbour, Dunmarrow, Eelby, Farthingale, Gorsefield, Hallowick, Ironmonger, Kettleby,
    Larkspur, Mossgrave, Nettlefold, Oxbarrow, Pellam, Rookwood, Saltmarch, Thistlewick, Underhay, Wainscot"""
)
LOOKS = _names(
    """a broken nose, a patched green cloak, grey braids, a burn on one wrist, mismatched boots, a gap-toothed grin,
    a sunburnt neck, a voice like gravel, a hat too fine for the coat, rings on both thumbs, a careful limp"""
)
HABITS = _names(
    """counts every coin twice, whistles when nervous, never sits facing a wall, answers questions with proverbs,
    is always eating something, laughs a moment too late, remembers every name, complains about the weather"""
)

GOODS = _names(
    """Dagger, Handaxe, Spear, Shortsword, Longsword, Rapier, Shortbow, Shield, Chain Shirt, Rope, Crowbar, Mirror,
    Hooded Lantern, Healer's Kit, Flute, Spyglass, Antitoxin, Potion of Healing, Potion of Healing (Greater), Torch"""
)
# In silver pieces.
VALUABLES = {
    "bone comb": 2,
    "brass thimble": 3,
    "pewter cup": 8,
    "carved whistle": 12,
    "amber bead": 25,
    "silver ring": 50,
    "banded agate": 100,
    "enamelled locket": 250,
    "moonstone": 500,
    "black pearl": 2500,
    "jewelled goblet": 7500,
}

HAUNTS = {
    "forest": _names(
        """Wolf, Boar, Giant Rat, Goblin Minion, Goblin Warrior, Bandit, Black Bear, Giant Wolf Spider, Worg,
        Giant Spider, Dire Wolf, Brown Bear, Bugbear Warrior, Ettercap, Ogre, Owlbear, Werewolf, Troll"""
    ),
    "hills": _names(
        """Blood Hawk, Kobold Warrior, Bandit, Wolf, Goblin Warrior, Gnoll Warrior, Hobgoblin Warrior, Harpy,
        Hippogriff, Goblin Boss, Ogre, Griffon, Manticore, Hobgoblin Captain, Ettin, Hill Giant"""
    ),
    "underground": _names(
        """Giant Rat, Kobold Warrior, Stirge, Giant Bat, Giant Centipede, Grimlock, Goblin Warrior, Darkmantle,
        Gray Ooze, Giant Spider, Bugbear Warrior, Grick, Gelatinous Cube, Ochre Jelly, Hell Hound, Black Pudding,
        Xorn"""
    ),
    "ruins": _names(
        """Giant Rat, Cultist, Skeleton, Zombie, Animated Flying Sword, Shadow, Ghoul, Specter, Animated Armor, Ghast,
        Gargoyle, Ogre Zombie, Cultist Fanatic, Mummy, Wight, Ghost, Wraith"""
    ),
    "town": _names(
        """Bandit, Cultist, Giant Rat, Mastiff, Swarm of Rats, Tough, Scout, Spy, Pirate, Bandit Captain, Wererat,
        Berserker, Doppelganger, Warrior Veteran, Tough Boss, Gladiator"""
    ),
    "swamp": _names(
        """Stirge, Venomous Snake, Giant Frog, Giant Lizard, Constrictor Snake, Zombie, Crocodile, Swarm of Insects,
        Giant Toad, Ghoul, Giant Constrictor Snake, Will-o'-Wisp, Green Hag, Shambling Mound, Giant Crocodile"""
    ),
    "water": _names(
        """Giant Crab, Merfolk Skirmisher, Bandit, Constrictor Snake, Reef Shark, Sahuagin Warrior, Pirate,
        Giant Octopus, Swarm of Piranhas, Hunter Shark, Merrow, Sea Hag, Chuul, Water Elemental"""
    ),
    "desert": _names(
        """Jackal, Hyena, Bandit, Venomous Snake, Giant Lizard, Skeleton, Dust Mephit, Gnoll Warrior, Giant Hyena,
        Giant Vulture, Death Dog, Lion, Bandit Captain, Giant Scorpion, Mummy, Lamia, Air Elemental"""
    ),
}
