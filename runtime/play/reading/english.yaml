# What the interpreter knows of English. A verb's own words are in its affordance.

# Each line holds nouns that can stand for one another. A noun may be on several lines.
things:
  - dagger knife blade dirk stiletto shiv weapon switchblade penknife bayonet cleaver
  - sword blade sabre saber cutlass rapier longsword shortsword scimitar broadsword weapon greatsword claymore machete
  - axe ax hatchet weapon
  - club cane cudgel truncheon baton cosh bat weapon mace nightstick blackjack
  - hammer mallet weapon sledgehammer warhammer maul
  - spear pike lance javelin harpoon weapon halberd trident
  - bow longbow shortbow crossbow weapon
  - pistol gun revolver handgun blaster sidearm firearm weapon stunner shooter derringer flintlock phaser piece heater
  - katana sword blade weapon
  - rifle gun musket carbine shotgun firearm weapon
  - staff stick cane quarterstaff pole rod
  - crowbar prybar lever bar
  - wrench spanner
  - shovel spade
  - pickaxe pick mattock
  - lockpick pick picklock
  - shield buckler
  - helmet helm
  - armour armor mail breastplate
  - lantern lamp light
  - torch flashlight light brand
  - candle taper light
  - tinderbox flint tinder
  - potion draught draft elixir vial phial flask tonic brew philtre medicine remedy tincture antidote bottle
  - salve ointment balm poultice medicine
  - bandage dressing gauze
  - medkit medpack kit medikit
  - bottle flask jug flagon decanter pitcher carafe ewer
  - waterskin canteen skin flask water wineskin wine
  - mug cup tankard pint glass stein
  - goblet cup chalice glass
  - ale beer drink pint
  - wine drink claret
  - rum brandy whisky whiskey gin liquor spirit drink booze grog rye bourbon vodka
  - bread loaf roll food bun crust
  - ration food provision supplies snack
  - stew soup broth food meal
  - meat jerky food
  - cheese food cheddar
  - apple fruit food
  - fish herring mackerel cod catch
  - coin money cash penny pennie shilling piece change copper silver gold florin ducat doubloon sovereign dollar
  - purse pouch wallet bag money
  - bag sack satchel pack backpack rucksack knapsack haversack
  - chest trunk coffer strongbox box footlocker
  - box crate case casket lockbox tin reliquary
  - safe strongbox vault
  - barrel cask keg
  - cupboard cabinet closet wardrobe locker armoire dresser sideboard
  - desk drawer bureau
  - coffin casket sarcophagus
  - door doorway handle
  - hatch trapdoor door
  - gate portcullis grate grille door grating
  - window shutter
  - rope cord line coil twine lasso lariat
  - fridge refrigerator
  - phone cell mobile
  - scalpel knife blade
  - goggle visor glasse spectacle
  - net netting
  - map chart
  - book tome volume grimoire spellbook
  - journal diary notebook logbook log book
  - ledger account book register record
  - letter note message envelope missive paper dispatch telegram
  - scroll parchment paper
  - contract deed document paper warrant writ permit
  - poster notice sign bill
  - photograph photo picture snapshot snap
  - cigarette smoke cigar cig
  - match matchbook matchbox
  - tongs pincer plier tong
  - candlestick candelabra candleholder
  - canister tank cylinder
  - bill banknote cash money note
  - painting portrait picture
  - keycard card badge pass
  - radio communicator transmitter comm walkie
  - datapad tablet pad
  - terminal console computer screen
  - battery cell
  - spyglass telescope
  - watch timepiece
  - mirror
  - ring band signet
  - necklace pendant amulet locket medallion talisman charm
  - gem jewel gemstone stone crystal ruby emerald sapphire diamond
  - stone rock pebble
  - statue statuette idol figurine carving
  - cloak cape mantle
  - coat jacket overcoat greatcoat
  - hat cap bonnet hood
  - boot shoe
  - glove gauntlet mitten
  - blanket quilt bedroll
  - scarf shawl
  - cloth rag handkerchief
  - bucket pail
  - pot kettle cauldron pan skillet saucepan
  - flute pipe whistle instrument
  - lute fiddle violin harp guitar instrument
  - horn bugle trumpet
  - flower blossom rose bloom
  - herb plant leaf
  - quill pen feather
  - bell handbell
  - boat skiff dinghy rowboat ferry
  - ship vessel boat
  - cart wagon carriage
  - horse mare stallion pony steed mount
  - dog hound mutt
  - wolf beast
  - syringe needle hypo injector
  - pill tablet capsule medicine
  - rosary bead
  - orb ball globe sphere
  - card deck
  - ticket stub pass
  - can jerrycan canister tin
  - jar urn vase pot
  - basket hamper
  - plate dish bowl platter
  - broom brush mop
  - oar paddle
  - stove oven range
  - fur pelt
  - nugget ore lump
  - binocular spyglass
  - laptop computer
  - dynamite explosive bomb grenade
  - whip lash crop
  - manacle shackle handcuff cuff
  - doll toy puppet
  - newspaper paper gazette
  - umbrella parasol brolly
  - suitcase briefcase valise case luggage bag
places:
  - harbour harbor dock quay port wharf pier waterfront jetty
  - beach shore strand sand coast
  - cellar basement downstair undercroft below
  - upstair stair staircase stairway stairwell step
  - attic loft garret
  - roof rooftop
  - street road lane avenue
  - alley alleyway lane backstreet
  - path trail track road
  - square plaza
  - market marketplace bazaar stall souk
  - courtyard yard bailey barnyard farmyard stableyard
  - garden ground orchard lawn
  - tent pavilion marquee
  - forest wood woodland tree grove jungle
  - river stream creek brook riverbank
  - swamp marsh bog fen mire
  - cave cavern grotto
  - tunnel passage passageway shaft
  - corridor hallway hall passage
  - inn tavern pub taproom alehouse saloon
  - kitchen galley scullery cookhouse
  - chapel church temple shrine sanctuary
  - crypt tomb catacomb vault mausoleum
  - graveyard cemetery churchyard
  - jail gaol prison cell dungeon brig lockup
  - stable barn livery
  - smithy forge
  - shop store
  - storeroom storage store pantry warehouse larder stockroom
  - office study
  - bedroom chamber quarters cabin dormitory dorm bunkroom
  - infirmary sickbay medbay clinic hospital surgery
  - laboratory lab
  - tower turret spire belfry
  - wall rampart battlement
  - village town
  - house home cottage hut
  - balcony terrace veranda porch
  - parlour parlor lounge salon
  - mess canteen cafeteria refectory
  - field meadow pasture paddock
  - lobby foyer vestibule reception
  - elevator lift
  - greenhouse glasshouse conservatory hydroponic
  - hangar dock bay
  - bridge cockpit helm wheelhouse
  - workshop workroom
  - barrack guardroom guardhouse
  - armoury armory arsenal
  - library archive
  - mountain hill peak summit ridge
  - camp campsite encampment
  - castle keep fort fortress citadel
  - bathroom washroom restroom toilet privy lavatory
people:
  - innkeeper barkeep bartender landlord landlady barman barmaid publican host hostess proprietor tavernkeeper
  - guard watchman sentry soldier guardsman constable sergeant officer sentinel
  - merchant trader shopkeeper vendor peddler pedlar seller dealer storekeeper grocer
  - smith blacksmith
  - priest cleric monk priestess nun vicar father abbot preacher acolyte clergyman reverend parson padre
  - doctor healer physician medic surgeon doc dr
  - nurse medic orderly
  - wizard mage sorcerer sorceress witch magician
  - detective cop policeman inspector police sheriff marshal lawman deputy
  - thief rogue pickpocket burglar crook
  - bandit robber brigand outlaw thug
  - sailor seaman deckhand mariner
  - fisherman fisher fishwife
  - ferryman boatman
  - captain skipper
  - bard minstrel singer musician fiddler piper
  - cook chef
  - scholar librarian scribe archivist sage clerk
  - hunter ranger tracker trapper
  - engineer mechanic technician
  - informant snitch spy
  - mercenary sellsword merc soldier
  - knight paladin warrior champion
  - smuggler bootlegger
  - pirate buccaneer corsair
  - assassin killer hitman
  - prisoner captive convict inmate
  - scientist inventor researcher
  - reporter journalist
  - traveller traveler pilgrim wanderer
  - hermit recluse
  - shepherd herdsman goatherd
  - hacker netrunner decker
  - bodyguard minder bouncer muscle
  - king queen monarch majesty ruler
  - lord noble nobleman baron duke earl
  - noble noblewoman baroness countess duchess
  - teacher professor lecturer tutor instructor schoolmaster
  - student pupil apprentice novice trainee
  - alchemist apothecary herbalist chemist
  - pilot navigator helmsman
  - driver coachman cabbie chauffeur carter
  - jailer gaoler warden turnkey
  - beggar vagrant tramp
  - boss foreman overseer chief leader
  - robot android droid bot automaton
  - waiter waitress server barmaid
  - groom ostler stablehand
  - messenger courier herald
  - farmer peasant farmhand
  - gambler cardsharp
  - servant maid butler footman valet housekeeper
  - child kid boy girl lad lass urchin

# What a place is known by. These find an exit that was not named, and never stand for a thing.
associations:
  orchard: apple tree blossom
  parking garage: car truck
  platform: train track
  forest wood jungle: tree pine oak undergrowth thicket
  garden: flower rose hedge flowerbed
  harbour harbor dock quay pier jetty: boat ship water waterside
  beach shore: sea wave surf ocean
  river stream: water bank
  stable: horse
  kennel: dog hound
  library: book bookshelf bookshelve stack
  graveyard cemetery: grave headstone tombstone
  field meadow: grass crop wheat
  desert: dune sand
  surface: daylight sunlight topside air
  deck: topside air
  street: outdoor town air
  courtyard yard: outdoor air
  bedroom upstair: bed
  east: sunrise
  west: sunset

# Two different words of one line can't describe the same thing: a gold key is not the brass key.
contrasts:
  - gold golden silver brass bronze copper iron steel tin lead wooden wood oak bone glass crystal leather stone ivory jade
  - red blue green yellow black white purple grey gray brown orange
  - north south east west
  - front back side rear
  - healing poison invisibility sleeping love mana fire strength

men: man guy lordship fellow gentleman bloke dude sir
women: woman lady ladyship gal madam

body: >
  hand arm leg foot feet knee eye head face mouth lip nose ear hair beard chin neck throat shoulder back finger thumb
  fist palm brow eyebrow teeth tongue gut stomach belly rib jaw cheek skin knuckle elbow toe heel breath voice gaze
  skull thigh wrist ankle shin groin forehead temple waist hip lung vein wound
violence: >
  fist boot knee elbow throat jaw skull rib gut neck nose teeth mouth face head stomach punch kick slap blow swing
  shot stab beating bullet slug arrow fire hand uppercut jab haymaker groin shin
parts: >
  door lid handle lock latch drawer cover top flap hilt page room area section padlock hinge clasp knob label strap
  buckle
surfaces: >
  floor ground table bar counter deck sand grass dirt mud rug carpet desk bench shelf plank cobble stone feet foot
  snow flagstone floorboard tile mantelpiece mantel cot bed chair stool ledge altar pavement step doorstep earth straw
  workbench windowsill
particles: up down over away aside out behind back off
# Verbs that point at a place or a person without going there or doing harm.
aiming: throw toss hurl fling aim glance look peer stare gaze shout call send face turn shine swing drive fire loose sink stick crack finish
# Verbs that, of a thing, can only mean to use it.
consuming: >
  blow ring sound play wear wind spray smoke gnaw suck inject down uncork unwrap munch chew nibble wolf knock drain
  pour bite taste scoff gobble guzzle slurp chomp snack feast dine strum puff toot don sample savour savor
states: am was have had will would didn didnt dont don't didn't can could never really
# Verbs whose object follows "on": "nibble on the cheese".
nibbling: >
  nibble munch chew gnaw snack suck sip feast dine chomp play blow strum puff toot
# Verbs that use a thing by putting it to the body: "wrap the bandage around my hand".
applying: >
  wrap bind tie smear rub dab jab stab inject spread slather wind splash spray stick plunge
# A helping of something: "take a pull from the flask".
measures: >
  sip swig bite gulp drink sniff whiff pull slug nip drag puff mouthful taste dose swallow nibble tune melody
# Verbs of placing oneself in the room. Before another act they are only its first movement.
postures: >
  reach lean turn stoop bend crouch squat kneel stand rise step walk move go come run rush hurry stride stroll wander
  saunter head approach cross spin wheel whirl swivel sidle edge shuffle dash march
# Verbs of getting something carried into the hand, or fit for use.
readying: >
  draw unsheathe unholster unsling pull whip raise lift ready brandish flick uncork unstopper unscrew unwrap unbuckle
  unstrap unclip unpin unfold unroll crumple grip clutch heft hold level aim cock load produce fish dig retrieve grab
  pop open remove slip unstring unfasten untie shake
# Gestures that tell others something, and so are kept beside a real act.
expressive: >
  smile grin nod shrug sigh laugh chuckle giggle frown scowl wink blush bow curtsy curtsey wave salute smirk weep sob
  clap applaud cheer glare beam wince grimace pout beckon doff dance sing pray hug embrace kiss spit sneer yawn
# What any room may have without its being listed.
furniture: >
  table counter bar desk bench chair armchair stool seat sofa couch shelf shelve bookshelf window fire fireplace
  hearth corner wall floor floorboard ceiling rug carpet curtain railing rail
# After a name, these show that the person is being spoken to.
urging: >
  mind pls plz r ur wanna gimme lemme got need want listen look wait stop stay help get go take open close drop put
  hand pass bring show move run watch hold keep follow be if your you're youre dont im we're let's lets whats wheres
  hows whos ever know think remember
# Adverbs with no -ly, which are never part of a name.
flat_adverbs: >
  hard fast tight again too quick instead now please anyway straight somehow already
# Tools that are weapons when brought against someone.
bludgeons: >
  pickaxe shovel spade crowbar wrench spanner staff quarterstaff poker pan scythe sickle pitchfork oar
# Before "of", these only measure out what follows: "a piece of chalk".
partitives: >
  piece bit handful fistful lump chunk slice length pair couple stick hunk scrap pinch few rest last half
# To look at one of these is to look around.
vistas: >
  sky horizon water view star cloud crowd landscape scenery weather sunset sunrise rain
# Never a slip for another word: a troll is not the toll keeper.
creatures: >
  troll dragon goblin orc ogre giant demon ghost rat cat bat bear boar goat cow pig hen crow snake spider zombie
  monster
# After "Ulf's", these name someone other than Ulf.
kin: >
  brother sister father mother wife husband son daughter friend companion partner men dog horse
# Short words that show a line isn't English.
foreign: >
  el la los las un una al del y yo le les du au je une et der die das den dem ich ein eine und zum zur il lo di
  alla eu os um uma ao para ik het een

# The commonest commands in Spanish, French, German, Italian and Portuguese, without accents.
foreign_verbs:
  take: >
    cojo tomo agarro recojo coger tomar agarrar recoger prends ramasse saisis attrape prendre ramasser nehme nimm hebe
    greife prendo raccolgo afferro prendi pego apanho pegar
  go: >
    voy entro salgo subo bajo camino vamos vais entre sors monte descends aller gehe geh laufe steige betrete vado esco
    salgo scendo andiamo vou saio desco
  look: miro examino observo mirar regarde regarder schaue betrachte untersuche guardo esamino osservo olho
  open: abro abrir ouvre j'ouvre ouvrir offne apro apri
  close: cierro cerrar ferme fermer schliesse chiudo fecho
  wait: espero esperar attends j'attends warte aspetto

# After a verb these make an idiom or a gesture, and never name a thing that could be missing.
intangible: >
  look glance smile grin wink nod shrug hug kiss wave bow salute laugh sigh seat moment minute hour while time break
  rest nap step stroll walk chance risk turn swing shot stab punch kick slap blow sip swig bite gulp drink word name
  thanks regard respect attention apology compliment advice idea thought mind subject matter act point bearing way
  cover aim charge stock note courage nerve wit strength magic floor ground air ceiling wall room place area
  surrounding scene shadow dark darkness corner distance direction side top bottom edge middle inside everything
  anything something nothing everyone anyone someone nobody myself self thing stuff lead hint joke story song
  conversation chat condolence once over fire fight sniff whiff hold himself herself guard stance leave exit inventory
  peek gander listen try go lot bit day night morning evening dawn dusk tune melody pull nip drag puff mouthful taste
  dose swallow nibble uppercut jab haymaker gift present flourish right deep long more much enough well breather
  deeper further farther onward forward ahead closer trigger

# Small words as they are mistyped. They are too short for a spelling distance to tell from other words.
slips: {teh: the, hte: the, th: the, im: "i'm", ive: "i've", wiht: with, wth: with, frmo: from, ot: to, adn: and, nad: and,
        arond: around, aroud: around, arund: around, aroudn: around, aorund: around, arround: around, abuot: about,
        thru: through, throuh: through, thorugh: through, towrds: towards, twoards: towards, behnd: behind,
        undr: under, insde: inside, accross: across, untill: until}

# A name that follows one of these is called out.
hails: hey hi hello hiya oi yo ok okay alright cmon c'mon so well oh sorry thanks evening morning

# They may stand before a name that is called out.
titles: >
  mr mrs miss ms mister madam sir lady lord master mistress mother father brother sister doctor dr captain sergeant
  officer professor uncle aunt old young dear

# Verbs of the body and the face. They change nothing.
gestures: >
  smile grin nod shrug sigh laugh chuckle giggle frown scowl wink blush yawn stretch bow curtsy curtsey wave salute
  cough sneeze gasp groan grunt snort smirk sit stand lean kneel slump fidget shiver shudder tremble blink hum whistle
  weep sob clap applaud cheer pace scratch shake cross fold roll tap drum glare beam wince grimace pout sniff pause
  hesitate relax crouch flinch gesture point beckon straighten adjust tilt narrow purse clench wipe brush warm raise
  rub wring twiddle nudge doff shuffle sway dance sing pray hug embrace pat lower clear spit snicker sneer exhale
  inhale breathe settle gulp swallow stamp stomp flop slouch sprawl lounge perch recline squat stoop bend gape gawk
  gawp goggle squirm twitch sulk mope fume seethe pant wheeze hiccup burp belch snore sniffle whimper moan cackle
  guffaw chortle titter glower leer bristle stiffen freeze pale redden flush flex preen strut twirl fiddle toy drape
  mop dab smooth stroke scrunch wrinkle furrow arch quirk cock tut huff kiss tickle poke cringe cower recoil rock bob
  bounce wiggle waggle flutter genuflect show aim level brandish flourish sheathe holster lie

# Verbs of deeds that can fail, and that no built-in verb covers.
deeds: >
  work figure calculate navigate
  search hide force pry jimmy steal pickpocket bribe persuade convince intimidate deceive bluff seduce disarm
  eavesdrop listen track swim jump leap vault dig break repair fix mend craft build cast climb sneak investigate
  rummage vow resolve learn renounce forswear prise dust hack reroute tamper barricade disguise forge decipher recall
  remember find burn distract haggle forage lockpick scale smell start brew bake cook stitch suture sew heal treat
  tend cure juggle balance somersault backflip cartwheel dive dodge wedge jam block sabotage rig hotwire override
  disable defuse decode decrypt translate calm soothe charm flatter coax cajole trick fool con tame lasso sense
  meditate summon conjure enchant dispel carve chop sharpen weld solder wrestle grapple restrain trip smash shatter
  destroy topple overturn navigate steer pilot tinker calibrate reprogram scour ransack frisk probe stalk shadow tail
  spy mimic impersonate feign identify diagnose improvise conceal rewire bypass levitate copy shin hex dismantle
  unscramble

thinking: picture daydream think consider contemplate ponder imagine plan intend wonder debate fantasize fantasise wish hope dream mull

speaking:
  aloud: >
    say shout yell holler cry call reply answer respond mutter murmur mumble exclaim announce declare add growl hiss scream
    bellow remark state insist explain admit confess lie promise swear speak talk chat greet thank apologise
    apologize introduce flirt congratulate observe note joke compliment insult threaten taunt mention comment bark snarl roar
    boast brag complain grumble protest agree scold berate tease mock praise console converse gossip recite
    stammer blurt retort confide curse hail address
  whispered: whisper
  asked: ask inquire enquire question demand request beg interrogate quiz grill plead query implore invite
  told: tell warn inform assure remind order report advise urge suggest propose reassure instruct command notify caution accuse

# Ways of speaking that take several words, matched from the verb on.
speech_idioms: >-
  (?:lets? (?:\w+ ){1,3}know|points? out|finds? out from|(?:checks?|consults?|confers?) with|brings? up|fills? (?:\w+ ){1,3}in|pipes? up|chimes? in|bids? (?:\w+ ){0,3}(?:farewell|good\w*)|wish(?:es)? (?:\w+ ){1,3}(?:luck|well|good\w*)|(?:strikes? up|starts?|makes?|has|have) (?:a |some )?(?:\w+ )?(?:conversation|chat|word|talk)|(?:offers?|gives?|pays?|express(?:es)?) (?:\w+ ){0,4}(?:condolences|thanks|apolog\w+|respects|regards|compliments?|congratulations|greetings?|sympath\w+|name))\b

# These open with the word of a verb that harms or can't be undone, and are only gestures.
idle_idioms: >-
  puts? (?:\w+ ){0,3}away\b|leaves? (?:\w+ ){1,3}(?:alone|be|where)\b|(?:toss(?:es)?|flips?|throws?) (?:\w+ ){1,4}in(?:to)? the air|(?:slaps?|thumps?) (?:\w+ ){1,3}on the back$|plays? with\b|turns? (?:\w+ ){1,3}over(?: and over| in |$)|.*\bplayful

# A line that opens with one of these is said, not done.
openers: >
  hello hi hey hiya howdy greetings good evening morning afternoon goodbye bye farewell thanks sorry please yes yeah
  yep aye no nope nah oh ah well hmm alright sure fine deal agreed indeed excuse pardon what who whom whose where when
  why how which is are was were does did can could would should shall may have has any my that's it's there's this
  that he she they he's she's they're what's who's where's how's don't never nice lovely damn oi ahoy nobody everyone
  someone enough nothing such too none sounds seems since because only whatever whoever guess great wow ugh huh hm um
  uh er gosh gods goodness cheers welcome congratulations careful easy pity true impossible exactly absolutely

lead_ins: >
  i we i'll we'll i'd i'm i've let's then now so ok okay first next finally just also and simply again still
  instead

directions: {n: north, s: south, e: east, w: west, u: up, d: down, ne: northeast, nw: northwest, se: southeast, sw: southwest}

numbers: >
  one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen
  nineteen twenty

large_numbers: {thirty: 30, forty: 40, fifty: 50, sixty: 60, seventy: 70, eighty: 80, ninety: 90, dozen: 12,
                hundred: 100, thousand: 1000, million: 1000000}

determiners: the a an my his her their its our your this that these those some any all another both

prepositions: >
  to at with from in into on onto for toward towards of off out up down over under across through by about around
  behind beside inside near against upon along between back away aside past beneath using outside round among amongst
  amid beyond underneath atop

joiners: and but or then while as because so if when before after until though although without

irregular: {took: take, went: go, gave: give, ran: run, left: leave, said: say, told: tell, drank: drink, ate: eat,
            lit: light, threw: throw, got: get, struck: strike, shot: shoot, bought: buy, sold: sell, paid: pay,
            sat: sit, stood: stand, hid: hide, stole: steal, slid: slide, swung: swing, fled: flee, spoke: speak,
            made: make, broke: break, thought: think, crept: creep, slept: sleep, shook: shake, laid: lay, has: have}

# Kinds of attempt, by which the outcomes that a ruling may choose from are found.
searches: >
  check comb dig examine explore feel find hunt inspect investigate listen look peer read rummage search sift smell
  study track x
gets: >
  build carve catch conjure craft create fashion find forage gather get grab improvise make produce pull summon take
forces: >
  bash batter break cut force jimmy kick lever lockpick open pick prise pry ram shoulder smash unlock wrench
steals: >
  disarm filch grab lift palm pick pickpocket rob snatch steal swipe take
sways: >
  bluff bribe calm charm comfort convince deceive distract flatter frighten haggle intimidate persuade scare seduce
ruins: >
  break burn destroy rip smash snap spill tear
climbs: >
  climb crawl creep jump leap scale slip sneak squeeze swim vault

# For checking narration: words for a person, words for an event, and nouns that in a line of atmosphere are no thing.
somebodies: he she him his her i my someone figure stranger people men women crowd patron
outcomes: >
  die dead death kill blood bleed wound corpse unlock open close shut lock arrive enter leave appear discover find
  reveal take give grab attack scream say succeed fail
ambient: >
  smoke light water stone rock line change silver gold copper glass leaf skin fish ale beer note ring roll drink food crust
  draft draught spirit catch pass piece band

tones:
  threat: >-
    \b(?:(?:i|we)(?:'ll| will|'m going to| am going to|'m gonna) (?:\w+ )?(?:kill|hurt|gut|break|cut|burn|ruin|end|beat|hang)|or else|you(?:'ll| will) (?:die|regret|be sorry)|watch your back|you're (?:a )?dead)\b
  insult: >-
    \b(?:you(?:'re| are)?(?: an?| such an?| nothing but an?)?(?: (?!not\b|no\b|seen?\b|know\b|think\b)\w+,?){0,2} (?:idiot|fool|moron|coward|liar|hag|pig|scum|bastard|bitch|cow|oaf|wretch|drunk|stupid|ugly|useless|worthless|pathetic|disgusting|imbecile|fraud|cheat|worm|rat)|shut up|go to hell|(?:damn|screw|fuck|hate) you|you (?:stink|smell|disgust)|your \w+ (?:stinks|is (?:swill|filth|awful|disgusting)))\b
  promise: >-
    \b(?:i promise|i swear (?:to|i'll|i will)|you have my word|i give you my word|i vow|i(?:'ll| will) (?:bring|get|pay|give|show|meet|fetch|find|help) you)\b
  thanks: >-
    \b(?:thank you|thanks|much obliged|i'm grateful|bless you|you're (?:very )?kind)\b
