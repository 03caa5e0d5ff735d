# The built-in verbs, in the same form as a pack's own (docs/packs.md).
- verb: say
  hint: speak to someone, ask, threaten, plead
  in_fight: free
  roles:
    listener: {among: [people], optional: true, after: [to], ask: "Who are you speaking to?"}
  effects: [{voice: speech}]
  cases:
    - when: [{tone: insult}]
      effects: [{sway: listener, by: -3, because: '{actor} insulted you: "{text}"'}]
    - when: [{tone: threat}]
      effects: [{sway: listener, by: -2, because: '{actor} threatened you: "{text}"'}]
    - when: [{tone: thanks}]
      effects: [{sway: listener, by: 1, because: "{actor} has been courteous to you."}]
    - when: [{tone: promise}]
      effects: [{commit: 'You promised {listener}: "{text}"', to: listener, within: 1440}]

- verb: emote
  hint: a gesture, posture or feeling that changes nothing
  in_fight: free
  provokes: nobody
  effects: [{voice: gesture}]

- verb: look
  hint: look at, read or examine something
  in_fight: free
  words: [look, l, x, examine, inspect, study, read, look at, look around, look about, look over, look in, look inside,
          look into, peer at, observe, scrutinise, scrutinize, survey, check out, take a look, have a look, glance at,
          glance around, take a closer look, take a good look, take in, size up, look closely, squint at, peer into,
          take stock, get my bearings, take a peek, take a gander, have a peek, have a gander, look round, cast an eye,
          cast my eye, eyeball, peek at, peek into, peek inside, gaze at, gaze into, stare at, glance over,
          have a closer look, have a good look, take a quick look, flip through, leaf through, thumb through,
          flick through, consult]
  cues: [see, peer, glance, watch, eye, check, view, scan, stare, gaze, peek, peruse, search, describe, leaf, pore, skim, browse,
         appraise, regard, admire]
  while_down: true
  provokes: nobody
  roles:
    target: {among: [people, bodies, lying, carried, held, wares, closable, exits], optional: true, after: [at],
             ask: "What do you look at?"}
  cases:
    - when: [{given: target}]
      effects: [{describe: target}]
    - effects: [{describe: here}]

- verb: go
  hint: walk, climb or run to another place
  in_fight: last
  words: [go, walk, head, enter, leave, exit, run, travel, return, go back, flee, descend, ascend, visit, hurry,
          stroll, make my way, make for, set off, set out, proceed, wander, march, dash, sprint, retreat, venture,
          goto, slog, tramp, trek, hike, trot, hasten, depart, scurry, traipse, make tracks]
  cues: [climb, step, move, slip, sneak, creep, duck, follow, take, cross, rush, bolt, back, "off", crawl, race,
         trudge, retire, withdraw, storm, scramble, clamber, limp, mosey, amble, saunter, jog, stride, float, squeeze,
         jump, leap, hop, carry, lug, drag, skip, hobble, stagger, stumble, stomp, plod, wade, ride, tiptoe, slink,
         push, press, continue, get, emerge, escape, nip, pop, bail, file, splash, row]
  provokes: nobody
  roles:
    destination: {among: [exits], after: [to, into, toward, towards, for, onto], ask: "Where do you go?"}
  requires:
    - {unlockable: door, else: "{door} is locked, and you carry no key that fits."}
  wording: {actor: "You go to {destination}.", others: "{actor} leaves for {destination}."}
  cases:
    - when: [{given: key}]
      wording:
        actor: "You unlock {door} with {key} and go through to {destination}."
        others: "{actor} unlocks {door} and goes through to {destination}."
  effects:
    - {latch: door, to: open}
    - {move: actor, to: destination}
    - {advance: travel}
    - {tell: "{actor} arrives from {origin}.", to: others}
    - {describe: here}

- verb: take
  hint: pick something up
  in_fight: turn
  words: [take, get, grab, pick up, pocket, collect, snatch, scoop up, gather, retrieve, seize, fetch, nab, swipe,
          loot, help myself to, pluck, make off with, arm myself with, lay hold of, get hold of, take hold of, snaffle,
          bag, salvage, commandeer, confiscate, yoink]
  cues: [lift, pick, claim, pull, stuff, stow, tuck, slip, reach, scoop, heft, yank, steal, keep, bring, palm, sling,
         shoulder, fish, hoist, snag, nick, pinch, swipe, haul, help, add, acquire, remove, draw, grasp, borrow,
         unhook, recover, filch, pilfer, carry, clutch, secure, tug, loop]
  provokes: nobody
  roles:
    item: {among: [lying], ask: "What do you take?"}
  requires:
    - {given: holder, else: "You don't see {item} lying here for the taking."}
    - {portable: item, else: "You can't carry {item}."}
    - {holds: item, who: holder, else: "There aren't that many."}
  wording: {actor: "You take {item}.", others: "{actor} takes {item}."}
  effects: [{transfer: item, from: holder, to: actor}]

- verb: drop
  hint: put down something carried
  in_fight: turn
  words: [drop, put down, set down, lay down, discard, ditch, throw away, toss away, toss aside, cast aside, let go of,
          get rid of, abandon, dump, set aside, put aside, leave behind, let fall, throw down, jettison, chuck away]
  cues: [put, set, lay, leave, place, fall, toss, throw, release, stash, chuck, fling, let, rest, cast, lower, park,
         dump, lose, deposit, plonk, plop, prop, shed, unload, relinquish]
  grave: true
  provokes: nobody
  roles:
    item: {among: [carried], ask: "What do you put down?"}
    container: {among: [closable], optional: true, after: [in, into, inside]}
  requires:
    - {holds: item, else: "You aren't carrying {item}."}
  cases:
    - when: [{given: container}]
      requires: [{latch: container, is: open, else: "{container} is closed."}]
      wording: {actor: "You put {item} in {container}.", others: "{actor} puts {item} in {container}."}
      effects: [{transfer: item, from: actor, to: container}]
    - wording: {actor: "You put down {item}.", others: "{actor} puts down {item}."}
      effects: [{transfer: item, from: actor, to: here}]

- verb: give
  hint: hand something to someone
  in_fight: turn
  words: [give, hand, pass, hand over, fork over, turn in, gift, lend, donate, pay, bestow, bequeath]
  cues: [offer, slide, slip, toss, press, present, push, flip, return, deliver, throw, place, put, hold, extend, share,
         surrender, entrust, flick, let, drop, loan, fork, turn, lob, grant, award, tip, proffer, chuck, relinquish,
         yield, feed, serve, bring, tuck]
  grave: true
  roles:
    item: {among: [carried], ask: "What do you give?"}
    recipient: {among: [people], after: [to], ask: "Who do you give it to?"}
  requires:
    - {holds: item, else: "You aren't carrying {item}."}
  wording: {actor: "You give {item} to {recipient}.", others: "{actor} gives {item} to {recipient}."}
  effects:
    - {transfer: item, from: actor, to: recipient}
    - {sway: recipient, by: 1, because: "{actor} gave you {item}."}

- verb: trade
  hint: buy, sell or swap
  words: [trade, buy, sell, swap, purchase, barter, exchange]
  cues: [offer, pay, order, accept, deal]
  grave: true
  roles:
    goods: {among: [wares, held], after: [for], ask: "What do you want in the trade?"}
    payment: {among: [carried], after: [with], ask: "What do you pay with?"}
    partner: {among: [people], after: [from, to, with], ask: "Who do you trade with?"}
  requires:
    - {holds: payment, else: "You aren't carrying {payment}."}
    - {same: goods, as: payment, not: true, else: "That would be no trade at all."}
  cases:
    - when: [{offered: partner}]
      wording:
        actor: "You give {partner} {payment} and get {goods}."
        others: "{actor} gives {partner} {payment} and gets {goods}."
      effects: [{swap: partner}]
    - wording:
        actor: "You offer {partner} {payment} for {goods}."
        others: "{actor} offers {partner} {payment} for {goods}."
      effects: [{propose: partner}]

- verb: use
  hint: use, drink, eat or light something
  words: [use, drink, eat, light, quaff, swallow, consume, apply, gulp, sip, swig, chug, ignite, activate, devour,
          tuck into, polish off, knock back, wolf down, imbibe, switch on, turn on, fire up, have a swig, have a sip,
          have a drink, have a bite, have a taste, take a bite, take a sip, take a swig, take a drink]
  cues: [down, gnaw, uncork, unwrap, wolf, scoff, gobble, guzzle, slurp, patch, equip, wield, spray, inject, sniff,
         smoke, switch, flick, fire, take, ring, pull, turn, blow, play, bite, taste, wear, rub, pour, drain, knock,
         munch, kindle, wind, sound, put, try, insert, fit, unroll, strike, chew, nibble, wrap, bandage, tie, crank,
         press, push, smear, chomp, snack, strum, puff, toot, don, dab, jab, slather, unstopper, unscrew, empty,
         sample, administer, operate, deploy, suck]
  grave: true
  provokes: nobody
  roles:
    item: {among: [carried, lying], ask: "What do you use?"}
    target: {among: [closable, lying, carried, people], optional: true, after: ["on", in]}
  otherwise: "You find no use for {item} here."
  cases:
    - when: [{given: lock}]
      wording: {actor: "You unlock {lock} with {item} and open it.", others: "{actor} unlocks {lock} and opens it."}
      effects: [{latch: lock, to: open}, {describe: lock}]

- verb: open
  hint: open or unlock a door or container
  in_fight: turn
  words: [open, unlock, unlatch, unbolt, unbar, unfasten, open up, unclasp]
  cues: [try, lift, pull, push, raise, swing, turn, flip, tug, slide, throw, pop, heave, yank, unbuckle, unzip, undo,
         untie, cycle, unseal, draw, ease, crack, unhook, part, roll, haul, jiggle, rattle, twist]
  provokes: nobody
  roles:
    target: {among: [closable], ask: "What do you open?"}
  requires:
    - {latch: target, is: open, not: true, else: "{target} is already open."}
    - {unlockable: target, else: "{target} is locked, and you carry no key that fits."}
  wording: {actor: "You open {target}.", others: "{actor} opens {target}."}
  cases:
    - when: [{given: key}]
      wording: {actor: "You unlock {target} with {key} and open it.", others: "{actor} unlocks {target} and opens it."}
  effects: [{latch: target, to: open}, {describe: target}]

- verb: close
  hint: shut a door or container
  in_fight: turn
  words: [close, shut, slam, seal, latch, lock, bolt, batten, fasten]
  provokes: nobody
  roles:
    target: {among: [closable], ask: "What do you close?"}
  requires:
    - {latch: target, is: open, else: "{target} is already closed."}
  wording: {actor: "You close {target}.", others: "{actor} closes {target}."}
  effects: [{latch: target, to: shut}]

- verb: attack
  hint: strike someone, now
  words: [attack, hit, stab, punch, kick, kill, slash, fight, strike, murder, slap, smack, strangle, choke, shoot,
          bash, club, lunge at, swing at, headbutt, tackle, assault, slay, beat up, clobber, whack, throttle,
          knock out, open fire, slug, zap, blast, gun down, cut down, take a swing, lash out, pummel, wallop, bludgeon,
          maul, backhand, pistol whip, pistol whips, tase, behead, decapitate, smite, mug, cuff, clout, sucker punch,
          gore, shank, garrotte, spear, lash out at, take a swipe, fire at, pull the trigger, squeeze the trigger,
          open fire on, fire on, fire upon, pounce on, stomp on, lay into, set upon]
  cues: [lunge, swing, cut, charge, thrust, plunge, bury, drive, slice, smash, jab, elbow, knee, shove, hurl, throw,
         beat, fire, hack, slit, knife, deck, sock, bite, pummel, skewer, ram, slam, crack, sink, stick, gut, wallop,
         impale, bludgeon, thump, hurt, finish, bring, whip, loose, brain, belt, batter, land, flatten, cleave, launch,
         fling, swipe, claw, clip, thrash, chop, plug, box]
  grave: true
  provokes: everyone
  roles:
    target: {among: [people], after: [at], ask: "Who do you attack?"}
    weapon: {among: [carried], optional: true, after: [with]}
  requires:
    - {holds: weapon, else: "You aren't carrying {weapon}."}
  effects: [{sway: target, by: -5, because: "{actor} attacked you."}]
  check:
    kind: attack
    success:
      wording: {actor: "You attack {target}, and the blow lands.", others: "{actor} attacks {target}, and the blow lands."}
    failure:
      wording: {actor: "You attack {target}, and miss.", others: "{actor} attacks {target}, and misses."}
    decisive:
      wording: {actor: "You strike {target} dead.", others: "{actor} strikes {target} dead."}
      effects: [{sway: others, by: -5, because: "{actor} killed someone in front of you.", over: target}]

# Whatever the rules engine lists for the actor. The engine has the words for it, and tells what it does.
- verb: rules action
  while_down: true
  check:
    kind: action
    success:
      effects: [{sway: targets, by: -5, because: "{actor} attacked you."}]
    decisive:
      effects: [{sway: others, by: -5, because: "{actor} killed someone in front of you.", over: target}]

- verb: follow
  hint: go wherever someone goes from now on
  in_fight: turn
  words: [follow, accompany, tag along with, go with, come with]
  provokes: nobody
  roles:
    leader: {among: [people], ask: "Who do you follow?"}
  wording: {actor: "You fall in beside {leader}.", others: "{actor} falls in beside {leader}."}
  effects: [{follow: leader}]

- verb: unfollow
  hint: stop following someone
  words: [stop following, stay behind, part ways, part company]
  provokes: nobody
  requires: [{following: actor, else: "You aren't following anyone."}]
  wording: {actor: "You will go your own way from here.", others: "{actor} is not coming any further."}
  effects: [{follow: actor}]

- verb: wait
  hint: let time pass
  in_fight: last
  words: [wait, z, rest, sleep, nap, pass the time, kill time, bide my time, do nothing, stay put, linger, doze,
          stand by, sit tight, hang around, kill some time, pass some time, while away, hold on, hang back, stay here,
          stay where, wait around, take a nap, take a rest, take a break, loiter, hang about, hang out, hold position,
          snooze, let time pass, go to sleep, lie in wait, keep watch, sit through, sit out, wait out]
  while_down: true
  provokes: nobody
  wording: {actor: "Time passes."}
  effects: [{advance: chosen}]
  cases:
    - when: [{fighting: actor}]
      wording: {actor: "You end your turn.", others: "{actor} holds back."}

- verb: attempt
  hint: a difficult feat that might fail
  provokes: target
  roles:
    target: {among: [people, bodies, lying, carried, held, closable, exits], optional: true}
  wording: {actor: "You try to {text}.", others: "{actor} tries to {text}."}
  check: {kind: stakes}
