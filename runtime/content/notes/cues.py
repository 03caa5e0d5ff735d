"""The English words that show what kind of sentence a note is.

They err towards hiding: what is wrongly hidden can still be found in play, and what is wrongly shown is spoilt.
"""

import regex


def any_of(words: str, *patterns: str) -> regex.Pattern[str]:
    """`words` are patterns for whole words, apart by white space. An underscore joins the words of a phrase."""
    whole = "|".join(word.replace("_", "[ -]") for word in words.split()).replace("'", "['’]")
    return regex.compile("|".join((rf"\b(?:{whole})\b", *patterns)), regex.IGNORECASE)


ABILITIES = (
    "Strength|Dexterity|Constitution|Intelligence|Wisdom|Charisma|STR|DEX|CON|INT|WIS|CHA|Acrobatics|Animal Handling"
    "|Arcana|Athletics|Deception|History|Insight|Intimidation|Investigation|Medicine|Nature|Perception|Performance"
    "|Persuasion|Religion|Sleight of Hand|Stealth|Survival"
)
DIFFICULTY = regex.compile(r"(?i)\b(?:DC|difficulty(?: class)?)\W{0,3}(?:of |is )?(\d{1,2})")
CHECK = any_of(
    r"""DC\d* difficulty saving_throws? passive_perception on_an?_(?:success|failure) (?:skill|ability|group)_checks?
    (?:a|an|successful|failed|good|the|no|any)_check(?:s)? (?:successful|failed)_(?:save|roll)""",
    rf"(?<=\w,? |\()(?-i:{ABILITIES})\b",
    rf"\b(?:{ABILITIES})(?:-based)? (?:checks?|rolls?|saves?|tests?|\d+)\b",
    r"\w_check\b|\b(?-i:DD|SG|CD) ?\d",
)
# Talk to whoever runs the game, and the rules' numbers.
ASIDE = any_of(
    r"""[DG]Ms? (?:game|dungeon)_?masters? referee narrat\w+ players? PCs? NPCs? SRD XP HP AC CR hit_points?
    stat_?blocks? statted initiative encounters? campaigns? (?:this|the)_(?:pack|adventure|module|scene|file|story)
    an?_(?:\w+_)?(?:adventure|module|scenario) chapters?(?!_house) side_quests? sessions? one_shot levels?_\d+ plot
    hooks?(?=_for) red_herring foreshadow\w* improvis\w+ spoilers? should(?:n't)? feel_free read_aloud role_?play\w*
    \d*d\d+ \d_in_\d+ (?:dis)?advantage_on combat triggers? reskin until_(?:destroyed|slain|killed|defeated)
    to_the_death TODO (?:that|this|the|their|his|her)_file boss_fight climax\w* finale set_piece save_(?:or|vs)
    wandering_monsters? (?:one|a|each|per|\d+)_rounds?(?=_(?:after|later)|\W*$) home_base source_of_information
    (?:fair|legitimate|straightforward|tough|easy)_(?:fight|negotiation)""",
    r"\.md\b|`|\w_\w|^\d+ ?(?:['’]|ft\.?)? ?[x×] ?\d",
    r"^(?:see|run|play|use|let|treat|note|describe|give|keep(?= [a-z]+ )|make|remember|emphasi[sz]e|mention|reveal|tell"
    r"|allow|ask|have|do not|don['’]t|never|roll|award|reward|replace|start|begin|portray|stress) ",
)
PARTY = any_of(r"(?:the|a|any)_party(?:_members?)? (?:the|a|any)_characters? the_(?:adventurers|heroes|players|PCs)")
SECRET = any_of(
    r"""secre\w+ hid(?:e(?!_(?:tents?|armou?r|and))|es|den|ing)? conceal\w* disguis\w+ unbeknown\w* unknown_to unseen
    unnoticed invisible (?:is|are|was|were)_(?:actually|really) in_(?:truth|fact|reality) the_truth
    (?:real|true)_(?:name|identity|form|purpose|reason|aim|goal|plan|loyalt\w+) false(?:ly)? fake\w* forge(?:d|ry|ries)
    illus\w+ (?<!(?:n't|not|never)_)pretend\w* pos(?:es|ing)_as lying_about lie[sd]_(?:about|to) front_for
    cover(?:s|ed|ing)?_(?:up|story|for) (?<!(?:eel|fish|crab|lobster|rat|mouse)_)trap(?:s|ped|door|doors)? trip_?wires?
    pressure_plates? ambush\w* lurk\w* (?:lies?|lying)_in_wait mimic stash\w* cache[sd]? buried tucked compartment
    loose_(?:\w+_)?(?:\w*stone|\w*board|brick|panel|plank|tile)s? murder\w* kill(?:ed|er) poison\w* drugged stabbed
    strangled kidnap\w+ abduct\w+ sacrific(?:es|ed) cursed_the robb(?:ed|ing) framed swindl\w+ treacher\w+
    double_cross\w* (?:feeds?|fed|sold|lures?|lured)_(?:\w+_){1,3}(?:to|into) (?:lock|shut)s?_them_in
    (?:pact|bargain|deal)_with hop(?:es|ing)_(?:that_)?they_(?:will_)?(?:fail|die) st(?:ole|olen|eals|ealing) theft
    smuggl\w+ betray\w* traitor\w* spy spies spying blackmail\w* brib\w+ embezzl\w+ skim(?:s|ming|med) sabotag\w+
    cult(?:s|ists?)? culprit guilt\w* ashamed conspir\w+ affair confess\w* admit\w* pressed cornered did_it
    (?:won't|will_not|never|not)_(?:say|tell|mention|explain|talk) (?:told|tells)_(?:no_one|nobody) \w+n't_told
    (?:nobody|no_one)_(?:else_)?(?:knows|has_noticed|suspects) password
    (?:is|was|are)_(?:the_one_)?behind_(?:the_\w+s|it) in_league in_the_pay the_cause plot(?:s|ting) schem\w+
    impost[eo]r villain mastermind stowaway
    (?:is|are)_(?:an?_|the_)?(?:\w+_)?(?:vampire|were\w+|doppelganger|hag|lich|assassin|thief|agent|informant|undead)s?"""
)
# It may be a secret, or only emphasis.
STRESS = any_of(
    r"actual(?:ly)? really truth true real responsible combination evidence proof proves? clues? works?_for"
)
# It takes a closer look, or something must happen first.
UNSEEN = any_of(
    r"""if unless until when(?:ever)? (?<!(?:for|to)_)whoever (?<!(?:for|to)_)anyone_who those_who search\w* inspect\w*
    examin\w+ investigat\w+ reveal\w* discover\w* notic\w+ spot(?:ted|ting) finds? found closer careful\w* easy_to_miss
    overlooked (?<!^.{0,24})(?:beneath|underneath|under(?=_(?-i:\p{Ll}))|behind)
    (?<=^)(?:beneath|underneath|under|behind) apparently seemingly supposedly appears?_to plans_to intends within
    contains? locked keys? treasure loot worth safe \d+_?[gsc]p because why reasons? will would knows? captives?
    prisoners? (?:foot|boot|hoof|paw)_?prints? by_the_\w+'s without_warning on_\w+_nights"""
)
HIDING = any_of(r"out_of_sight motionless wait(?:s|ing)_(?:for|to|in) camouflag\w+ perfectly_(?:clear|still) dormant")
HAZARD = any_of(
    r"""pits?(?=\W*$|_\W|_(?:is|lies|opens|between|covered)) snares? cursed? gives_way(?!_(?:\w+_)?to) scything rigged
    alarm opens_(?:the|a) releases? unlocks? swings_open enough_(?:\w+_){0,3}to"""
)
MOTIVE = any_of(r"in_order_to so_that hoping hired_by sent_by paid_(?:by|to) on_behalf on_(?:the_)?orders means_to")
# What has gone on, which can't be seen.
HISTORY = any_of(r"was were had (?:has|have|\w+'(?:s|ve))_been_\w+ing used_to")
HEARSAY = any_of(
    r"rumou?r\w* gossip\w* (?:locals?|villagers|people|folk|regulars|they)_(?:say|whisper|believe|know) asked"
)
IGNORANT = any_of(
    r"""(?:do|does|did|has|have|had)(?:n't|_not|_never)_(?:\w+_)?(?:know|known|realis\w+|realiz\w+|suspect\w*|notic\w+)
    unaware unbeknown\w* unknown_to unwitting\w* unknowing\w* oblivious no_idea without_(?:\w+_)?know\w+ knows_nothing
    little_does yet_to_(?:learn|find|discover) not_aware never_(?:learned|learnt|knew) (?:wrongly|mistakenly)
    behind_(?:his|her|their)_back"""
)
WANTS = any_of(r"wants? hopes? needs? seeks? wish(?:es)? longs plans intends means_to goal trying_to determined_to")
KNOWS = any_of(
    r"knows? saw seen heard remembers? noticed found witnessed believes? suspects? thinks? ago last_\w+ tell"
)
LOOKS = any_of(
    r"""wears? wearing dressed clad hair\w* eyes? eyed beard\w* scar\w* tall short stout thin lean wiry gaunt burly
    broad stooped freckl\w+ tattoo\w* face[ds]? apron cloak coat robes? \w+_shouldered weathered elderly young old
    whiskers moustache uniform shawl veiled fat plump bald"""
)
PRESENT = any_of(
    r"""lives? living guards? guarding patrol\w* camp(?:s|ed) stands? sits? graz\w+ roams? works? lounge\w* squabbl\w+
    plays? prowls? circles? drinks? eats? (?:is|are)_here"""
)
FIGHT = any_of(r"attack\w* ambush\w* fights? hostile charges? pounces? swarms? combat initiative lunges? strikes?")
PARLEY = any_of(r"parley\w* negotia\w+ bargain\w* toll demands? peaceful\w* harmless friendly (?:not|never|n't)_attack")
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
ALOUD_HEADING = any_of(r"read_aloud boxed_text what_\w+(?:_\w+)?_sees? public")
OPEN_HEADING = any_of(
    r"""descriptions? appearance looks overview arriv\w+ read_aloud boxed_text first_impressions? at_a_glance atmosphere
    what_\w+(?:_\w+)?_sees? features setup set_up scene opening premise introduction public"""
)
SECRET_HEADING = any_of(
    r"""secre\w+ hid\w+ truth twists? treasure loot traps? clues? closer search\w* discover\w+ checks? investigat\w+
    really going_on happening"""
)
ASIDE_HEADING = any_of(
    r"""[DG]Ms? (?:game|dungeon)_?masters? referee notes? running run adjudicat\w+ tactics stats? stat_block scaling
    developments? outcomes? rewards? spoilers? encounters? NPCs connections exits combat todo"""
)
