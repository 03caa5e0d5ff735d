"""Tells a sentence about what meets the eye from one that says what is so."""

import regex

from tablestage.runtime.content.notes.cues import any_of

_SENSED = any_of(
    r"""smell\w* reek\w* scent\w* stink\w* air \w*light\w* \w*lit dark\w* gloom\w* shad\w+ glow\w* gleam\w* glitter\w*
    warm\w* cold hot cool freezing damp wet dry sour stale echo\w* hum\w* drip\w* creak\w* chim\w+ clink\w* roar\w*
    silen\w+ quiet nois\w+ loud crowded busy empty bare narrow wide low high tall long broad deep steep round small vast
    huge cramped black white gr[ae]y red green blue brown yellow pale golden bright dim rust\w* rott\w+ broken cracked
    walls? floor\w* roof\w* ceiling\w* windows? shutter\w* doors? doorway gates? stairs? steps pillars? columns? arch\w*
    beams? rafters? hearth fires? stove lamps? lanterns? candles? torch\w* tables? bench\w* chairs? shel(?:f|ves) beds?
    stalls? barrels? crates? sacks? buckets? ropes? nets? carpets? rugs? curtains? banners? altar fountain towers?
    stones? \w+stones? bricks? timber\w* wood\w* oak iron brass bronze copper marble glass cobbl\w+ thatch\w* plaster
    wind rain snow\w* ice frost mist fog smoke steam sky sun\w* moon\w* stars clouds? trees? grass\w* moss\w* ivy reeds?
    weeds? leaves flowers? thorns? fields? hills? cliffs? rocks? sand mud\w* water river stream pools? waves sea trickle
    dust\w* cobwebs? ash soot path road track streets? land ground caves? stands? rises? hangs? leans? looms? sways?
    stretch\w* slopes? fills? lines? crowds? litter\w* swings? gulls? crows? birds? flies"""
)
_SEEN_STATES = any_of(
    r"""stacked piled heaped lined covered strewn scattered littered shuttered boarded closed open\w* painted carved
    worn cracked broken ruined collapsed flooded crowded packed filled deserted abandoned overgrown rusted stained
    scorched burn\w+ bricked tiled paved panell?ed thatched roofed walled ringed surrounded choked frozen faded red
    green wooden golden even sodden striped"""
)
_STATE = regex.compile(
    r"\b(?:is|are|has been|have been) (?:all |\w+ly )?(\w+(?:ed|en)|sawn|cut|set|held|kept)\b(?! into)"
)
_PAST = regex.compile(
    r"(?:The \w+|(?:\p{Lu}\w+ )*\p{Lu}\w+) (?:never |once |\w+ly )?(?:did|made|took|sold|fled|left|came|hid|\w+[^e]ed)"
    r" (?:it|an?|the|his|her|their|here|to)\b"
)
_ONE_THING = regex.compile(
    r"(?i)(?:(?:the|an?|s?he|they|his|her|their|there|this|that|some\w+)\b|\w+['’]s )|[^,]*, (?:the|an?) "
)
_AMBIENT = regex.compile(
    r"(?i)(?:the|an?) (?:\w+ )?(?:air|\w*light|smell|stink|scent|sound|noise|wind|rain|mist|fog|smoke|heat|cold|sky|sun"
    r"|floor|ground|walls|ceiling|roof|windows|stove|hearth|fire|place|room|streets?)\b(?! (?:of|in|on) the\b)"
)
_ATMOSPHERE = any_of(
    r"""smell\w* reek\w* stink\w* air \w*light dark\w* gloom shadows warm\w* cold damp echo\w* drip\w* creak\w* silen\w+
    nois\w+ wind rain snow frost mist fog smoke steam dust cobwebs fire hearth flies gulls crows herons birds"""
)
_EXPLAINS = regex.compile(r"^\w+ing (?:the|an?|on|in|it|any\w*)\b|\b(?:who|whose|which|where|belongs?|reports?)\b")

# The thing is not as it looks.
UNMASKING = any_of(
    r"""(?:is|are)_(?:only|merely|not|no_longer|still_alive|alive|asleep|nothing_but) (?:isn|aren)'t
    (?:who|which)_(?:is|are) looks?_(?:like|harmless|safe|solid|ordinary) seems? passes_(?:for|as) believe[sd]? named
    (?:whose|that)_\w+_\w+_ha(?:s|ve) covering masks? masking marks_the_way still_lives? or_so_it"""
)
# It says what something is.
NAMING = regex.compile(
    r"(?<!(?i:\b(?:there|here|this|it|room|place|hall|chamber|air)) )"
    r"\b(?:is|are) (?:an? |the |\p{Lu})"
)
# One among many is picked out, which is how a clue is written.
SINGLING = any_of(
    r"""the_(?:second|third|fourth|fifth|sixth|seventh|\w+most|largest|smallest|bottom(?!_of)) one_of holds? has_\w+_in
    (?<=^)one"""
)


def is_scenery(text: str) -> bool:
    return bool(_SENSED.search(text)) and not is_a_deed(text)


def adds_colour(text: str) -> bool:
    """After the opening, a thing that is mentioned is most often a clue. The air, the light and the noise are not."""
    is_ambient = _AMBIENT.match(text) or (_ATMOSPHERE.search(text) and not _ONE_THING.match(text))
    return bool(is_ambient) and not is_a_deed(text) and not _EXPLAINS.search(text)


def is_a_deed(text: str) -> bool:
    """As in "The steward made a bargain"."""
    return bool(_PAST.match(text))


def has_an_unseen_state(text: str) -> bool:
    """As in "The wine is drugged", but not "The windows are shuttered"."""
    return any(not _SEEN_STATES.fullmatch(state) for state in _STATE.findall(text))
