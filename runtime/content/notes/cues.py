"""The English words that show what kind of sentence a note is.

They err towards hiding. A sentence that is wrongly hidden can still be found in play; one that is wrongly shown is
spoilt.
"""

import regex


def _any(words: str, *patterns: str) -> regex.Pattern[str]:
    """`words` are patterns for whole words, apart by white space. An underscore joins the words of a phrase."""
    whole = "|".join(word.replace("_", "[ -]") for word in words.split()).replace("'", "['’]")
    return regex.compile("|".join((rf"\b(?:{whole})\b", *patterns)), regex.IGNORECASE)


ABILITIES = (
    "Strength|Dexterity|Constitution|Intelligence|Wisdom|Charisma|STR|DEX|CON|INT|WIS|CHA|Acrobatics|Animal Handling"
    "|Arcana|Athletics|Deception|History|Insight|Intimidation|Investigation|Medicine|Nature|Perception|Performance"
    "|Persuasion|Religion|Sleight of Hand|Stealth|Survival"
)
DIFFICULTY = regex.compile(r"(?i)\b(?:DC|difficulty(?: class)?)\W{0,3}(?:of |is )?(\d{1,2})")
CHECK = _any(
    r"""DC\d* difficulty saving_throws? passive_perception on_an?_(?:success|failure) (?:skill|ability|group)_checks?
    (?:a|an|successful|failed|good|the|no|any)_check(?:s)? (?:successful|failed)_(?:save|roll)""",
    rf"(?<=\w,? |\()(?-i:{ABILITIES})\b",
    rf"\b(?:{ABILITIES})(?:-based)? (?:checks?|rolls?|saves?|tests?|\d+)\b",
    r"\w_check\b",
)
# Talk to whoever runs the game, and the rules' numbers.
ASIDE = _any(
    r"""[DG]Ms? (?:game|dungeon)_?masters? referee narrat\w+ players? PCs? NPCs? SRD XP HP AC CR hit_points?
    stat_?blocks? statted initiative encounters? campaigns? (?:this|the)_(?:pack|adventure|module|scene|file|story)
    chapters?(?!_house) side_quests? sessions? level_\d+ plot hooks?(?=_for) red_herring foreshadow\w* improvis\w+
    spoilers? should(?:n't)? feel_free read_aloud role_?play\w* \d*d\d+ (?:dis)?advantage_on combat triggers? reskin
    until_(?:destroyed|slain|killed|defeated) to_the_death
    TODO (?:that|this|the|their|his|her)_file boss_fight climax\w* set_piece""",
    r"\.md\b|`|\w_\w",
    r"^(?:see|run|play|use|let|treat|note|describe|give|keep|make|remember|emphasi[sz]e|mention|reveal|tell|allow|ask"
    r"|have|do not|don['’]t|never|roll|award|reward|replace|start|begin|portray|stress) ",
)
PARTY = _any(r"(?:the|a|any)_party(?:_members?)? (?:the|a|any)_characters? the_(?:adventurers|heroes|players|PCs)")
SECRET = _any(
    r"""secre\w+ hid(?:e|es|den|ing)? conceal\w* disguis\w+ unbeknown\w* unknown_to unseen unnoticed invisible
    actual(?:ly)? really in_(?:truth|fact|reality) truth true real false(?:ly)? fake\w* forge(?:d|ry|ries) illus\w+
    pretend\w* pos(?:es|ing)_as lying_about lie[sd]_(?:about|to) cover(?:s|ed|ing)?_(?:up|story|for) front_for
    (?<!(?:eel|fish|crab|lobster|rat|mouse)_)trap(?:s|ped|door|doors)? trip_?wires? pressure_plates? ambush\w* lurk\w*
    (?:lies?|lying)_in_wait mimic
    stash\w* cache[sd]? buried tucked compartment loose_(?:\w+_)?(?:\w*stone|\w*board|brick|panel|plank|tile)s?
    murder\w* kill(?:ed|er) poison\w* st(?:ole|olen|eals|ealing) theft smuggl\w+ betray\w* traitor\w* spy spies spying
    blackmail\w* brib\w+ embezzl\w+ skim(?:s|ming|med) sabotag\w+ cult\w* culprit guilt\w* ashamed responsible
    conspir\w+ affair confess\w* admit\w* pressed cornered
    (?:won't|will_not|never|not)_(?:say|tell|mention|explain|talk)
    (?:told|tells)_(?:no_one|nobody) (?:nobody|no_one)_(?:else_)?(?:knows|has_noticed|suspects) password combination
    evidence proof proves? clues? (?:is|was|are)_(?:the_one_)?behind_(?:the_\w+s|it) in_league in_the_pay
    the_cause works?_for plot(?:s|ting) schem\w+ impost[eo]r villain mastermind
(?:is|are)_(?:an?_|the_)?(?:\w+_)?(?:vampire|were\w+|doppelganger|hag|lich|assassin|thief|agent|informant|undead)s?"""
)
# It takes a closer look, or something must happen first.
UNSEEN = _any(
    r"""if unless (?<!(?:for|to)_)whoever (?<!(?:for|to)_)anyone_who those_who search\w* inspect\w* examin\w+
    investigat\w+ reveal\w* discover\w*
    notic\w+ spot(?:ted|ting) finds? found closer? careful\w* easy_to_miss overlook(?:ed)? beneath underneath
    under(?=_(?-i:\p{Ll})) apparently seemingly supposedly appears?_to plans_to intends
    behind within contains? locked key treasure loot worth \d+_?[gsc]p because why reason will would knows?"""
)
# What has gone on, which can't be seen.
HISTORY = _any(r"was were had (?:has|have|\w+'(?:s|ve))_been_\w+ing used_to")
HEARSAY = _any(
    r"rumou?r\w* gossip\w* (?:locals?|villagers|people|folk|regulars|they)_(?:say|whisper|believe|know) asked"
)
IGNORANT = _any(
    r"""(?:do|does|did|has|have|had)(?:n't|_not|_never)_(?:\w+_)?(?:know|known|realis\w+|realiz\w+|suspect\w*|notic\w+)
    unaware unbeknown\w* unknown_to unwitting\w* unknowing\w* oblivious no_idea without_(?:\w+_)?know\w+ knows_nothing
    little_does yet_to_(?:learn|find|discover) not_aware never_(?:learned|learnt|knew) (?:wrongly|mistakenly)
    behind_(?:his|her|their)_back"""
)
WANTS = _any(r"wants? hopes? needs? seeks? wish(?:es)? longs plans intends means_to goal trying_to determined_to")
KNOWS = _any(r"knows? saw seen heard remembers? noticed found witnessed believes? suspects? thinks? ago last_\w+ tell")
LOOKS = _any(
    r"""wears? wearing dressed clad hair\w* eyes? eyed beard\w* scar\w* tall short stout thin lean wiry gaunt burly
    broad
    stooped freckl\w+ tattoo\w* face[ds]? apron cloak coat robes? \w+_shouldered weathered elderly young old"""
)
SCENERY = _any(
    r"""smell\w* reek\w* air light\w* lit dark\w* warm cold damp walls? floor\w* roof\w* ceiling\w* windows? stands?
    rises? hangs? wind rain mist fog smoke trees? water dust\w* crowded narrow wide low echo\w*"""
)
FIGHT = _any(r"attack\w* ambush\w* fights? hostile charges? pounces? swarms? combat initiative lunges? strikes?")
PARLEY = _any(r"parley\w* negotia\w+ bargain\w* toll demands? peaceful\w* harmless friendly (?:not|never|n't)_attack")
CONDITION = regex.compile(
    r"(?i)\bunless\b|\bif (?:\w+ed\b|(?:the party|the characters|a character|they|it|any\w+|some\w+|nobody)\b"
    r"(?! (?:enters?|arrives?|approach(?:es)?|cross(?:es)?|(?:is |are )?travel\w*)\b))"
)
# A sentence that leans on the one before it.
FOLLOWS = regex.compile(
    r"(?i)(?:it|its|this|that|these|those|they|their|he|she|his|her|inside|within|both|each|one|but|and|then|so"
    r"|otherwise|success|failure|on a|doing so)\b"
)

# Headings, and the labels that stand for them at the head of a paragraph.
OPEN_HEADING = _any(
    r"""descriptions? appearance looks overview arriv\w+ read_aloud boxed_text first_impressions? at_a_glance atmosphere
    what_\w+(?:_\w+)?_sees? features setup set_up scene opening premise introduction public"""
)
SECRET_HEADING = _any(
    r"""secre\w+ hid\w+ truth twists? treasure loot traps? clues? closer search\w* discover\w+ checks? investigat\w+
    really"""
)
ASIDE_HEADING = _any(
    r"""[DG]Ms? (?:game|dungeon)_?masters? referee notes? running run adjudicat\w+ tactics stats? stat_block scaling
    developments? outcomes? rewards? spoilers? encounters? NPCs connections exits combat todo"""
)
