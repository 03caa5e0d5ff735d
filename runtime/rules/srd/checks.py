"""Picks what a deed tests, from a pack's own word for it or else from the deed's words."""

import re
from functools import cache

from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.rules.srd import d20, economy
from tablestage.runtime.rules.srd.scene import Scene, refuse_if
from tablestage.runtime.rules.srd.terms import ABILITIES, SKILLS, Ability, Skill

Tested = tuple[Ability, Skill | None]

DIFFICULTY = {pb.CheckRequest.EASY: 10, pb.CheckRequest.MEDIUM: 15, pb.CheckRequest.HARD: 20}

# An underscore stands for a space. The earliest cue in a deed wins, and of two that start together the longer.
_SKILL_CUES: dict[Skill, str] = {
    "acrobatics": "balance tumble flip somersault vault swing squeeze wriggle dodge duck slip cartwheel tightrope",
    "animal handling": "tame ride herd saddle harness calm_the_horse calm_the_dog soothe pet lure coax",
    "arcana": "rune glyph sigil enchantment magic magical arcane spell",
    "athletics": "climb jump leap swim force lift push pull drag haul bend pry prise heave kick smash break bash "
    "shove scale row throw hurl wrench barge run sprint chase carry",
    "deception": "lie bluff deceive trick fool pretend disguise mislead con feign pose forge distract fake",
    "history": "recall remember heraldry legend",
    "insight": "lying motive sense_whether gauge size_up tell_if tell_whether",
    "intimidation": "intimidate threaten scare frighten menace bully glare cow interrogate",
    "investigation": "search examine inspect investigate study deduce decipher decode solve rummage work_out "
    "figure_out look_for appraise",
    "medicine": "bandage treat diagnose tend splint stitch wound",
    "nature": "plant herb mushroom weather",
    "perception": "listen spot notice watch peer scan smell sniff hear look eavesdrop scout peek",
    "performance": "sing dance perform play recite juggle entertain",
    "persuasion": "persuade convince haggle bargain negotiate plead beg charm flatter bribe reason talk calm ask",
    "religion": "pray prayer holy shrine rite",
    "sleight of hand": "pick pickpocket steal palm pilfer swipe unlock disarm lockpick untie tie snatch cheat",
    "stealth": "sneak hide creep tiptoe skulk slip_past slip_by slip_away shadow stealthily quietly silently unseen",
    "survival": "track forage hunt navigate fish trail kindle follow_the_tracks",
}
_ABILITY_CUES: dict[Ability, str] = {
    "constitution": "endure withstand stomach hold_my_breath hold_breath drink march",
    "dexterity": "catch aim toss",
    "intelligence": "repair mend fix craft build calculate",
}


def resolve(scene: Scene, request: pb.CheckRequest) -> None:
    refuse_if(economy.unable(scene))
    # The host fixed the stakes before it asked, so it is too late to refuse for want of an action.
    if not economy.lacking(scene, "action"):
        economy.pay(scene, "action")
    ability, skill = tested(request.skill, request.deed)
    scene.success = d20.check(scene, scene.actor, ability, skill, DIFFICULTY.get(request.difficulty, 15))


def tested(skill: str, deed: str) -> Tested:
    word = re.sub(r"[\W_]+", " ", skill.lower()).strip()
    abilities = [each for each in ABILITIES if each in word or word == each[:3]]
    if named := next((each for each in SKILLS if each in word), None):
        return abilities[0] if abilities else SKILLS[named], named
    if abilities:
        return abilities[0], None
    return _cued(word) or _cued(deed.lower()) or ("wisdom", None)


def _cued(text: str) -> Tested | None:
    words, cues = re.findall(r"[^\W\d_]+", text[:2000]), _cues()
    for start in range(len(words)):
        for length in (3, 2, 1):
            if found := cues.get(" ".join(words[start : start + length])):
                return found
    return None


@cache
def _cues() -> dict[str, Tested]:
    plain: dict[str, Tested] = {}
    for ability, cues in _ABILITY_CUES.items():
        plain |= dict.fromkeys(cues.split(), (ability, None))
    for skill, cues in _SKILL_CUES.items():
        plain |= dict.fromkeys((skill, *cues.split()), (SKILLS[skill], skill))
    inflected = {}
    for cue, meaning in plain.items():
        verb, *rest = cue.split("_")
        for form in (verb + "s", verb + "es", verb.removesuffix("e") + "ing", verb + verb[-1] + "ing"):
            inflected[" ".join([form, *rest])] = meaning
    return inflected | {cue.replace("_", " "): meaning for cue, meaning in plain.items()}
