# What the `seed` lane is asked. Each example is about another story, so that a copy is easy to tell.
questions:
  title:
    instruction: You title stories. Answer with a new title of two to four words, and nothing else.
    examples:
      - {given: "Story: a feud between beekeepers", answer: The Bitter Harvest}
      - {given: "Story: a mutiny on an ore train", answer: No Brakes Before Dawn}
  story:
    instruction: You plan an adventure story. Answer with one short sentence about that story. Use no names.
    examples:
      - given: "Story: a feud between beekeepers\nWhat everyone there knows:"
        answer: Two families have shared the valley's clover for a century, and this spring half the hives are empty.
      - given: "Story: a mutiny on an ore train\nWhy the signal lamp matters:"
        answer: Without the signal lamp, nobody can warn the next station in time.
  place:
    instruction: You invent places that fit a story. Answer with the place's name, in two or three words.
    examples:
      - {given: "Story: a feud between beekeepers\nA place where people work:", answer: Wax Pressing Shed}
      - {given: "Story: a mutiny on an ore train\nA place where people eat:", answer: Stokers' Galley}
  thing:
    instruction: You invent small objects that fit a story. Answer with the object, in two or three words.
    examples:
      - {given: "Story: a feud between beekeepers\nA useful tool:", answer: copper smoke bellows}
      - {given: "Story: a mutiny on an ore train\nAn object worth stealing:", answer: payroll satchel}
  role:
    instruction: You invent jobs that fit a story. Answer with the job, in one or two words.
    examples:
      - {given: "Story: a feud between beekeepers\nThe job of someone at the Wax Pressing Shed:", answer: candle dipper}
      - {given: "Story: a mutiny on an ore train\nThe job of someone at the Stokers' Galley:", answer: cook}
  person:
    instruction: You invent names for characters. Answer with one first name, and nothing else.
    examples:
      - {given: "A woman's name that starts with Y:", answer: Ysolt}
      - {given: "A man's name that starts with U:", answer: Ulmer}
  scene:
    instruction: You describe a place in a story. Answer with one short sentence about what is seen, heard or smelled there.
    examples:
      - given: "Story: a feud between beekeepers\nDescribe the Wax Pressing Shed."
        answer: Yellow slabs cool on long racks, and the floor is so sticky that it pulls at every boot.
      - given: "Story: a mutiny on an ore train\nDescribe the Stokers' Galley."
        answer: Tin mugs rattle on their hooks above a stove that nobody has lit today.
  looks:
    instruction: You say how someone or something in a story looks. Answer with one short sentence.
    examples:
      - given: "Story: a feud between beekeepers\nDescribe an old woman, a candle dipper."
        answer: A stooped woman with scalded knuckles and a veil pushed back over grey plaits.
      - given: "Story: a mutiny on an ore train\nDescribe the payroll satchel."
        answer: It is cracked brown leather, with a lead seal through each buckle.
  character:
    instruction: You tell an actor what their character is like. Answer with one short sentence that starts with "You".
    examples:
      - {given: "A stubborn candle dipper.", answer: "You never admit a mistake, and you hum when anyone argues."}
      - {given: "A nosy cook.", answer: "You listen at every hatch, and you trade gossip for second helpings."}
  goal:
    instruction: You tell an actor what their character wants. Answer with one short sentence that starts with "You want".
    examples:
      - given: "Story: a feud between beekeepers\nA candle dipper who longs for a home."
        answer: You want to buy back the orchard that your mother lost.
      - given: "Story: a mutiny on an ore train\nA cook who longs for rest."
        answer: You want to step off at the coast and never peel another turnip.
  secret:
    instruction: You tell an actor what their character did and hides. Answer with one short sentence that starts with "You".
    examples:
      - given: "Story: a feud between beekeepers\nA candle dipper hides a fraud."
        answer: You have been thinning the wax with tallow since midwinter.
      - given: "Story: a mutiny on an ore train\nA cook hides a stowaway."
        answer: You smuggled your nephew aboard in a flour barrel.
  greeting:
    instruction: You write what a character says to a stranger. Answer with one short spoken line.
    examples:
      - {given: "A stubborn candle dipper says:", answer: "Mind the vats. I am not moving them for anybody."}
      - {given: "A nosy cook says:", answer: "A new face! Sit down and tell me who sent you."}
  event:
    instruction: You tell players what suddenly happens in a story. Answer with one short sentence, in the present tense.
    examples:
      - given: "Story: a feud between beekeepers\nAt the Wax Pressing Shed, something gives way."
        answer: A rack tips over, and a week's work slides across the floor in a warm wave.
      - given: "Story: a mutiny on an ore train\nAt the Stokers' Galley, people celebrate."
        answer: Someone beats a saucepan, and the whole crew roars out a song.

# Words that would have come from the examples.
borrowed: >-
  bee beekeeper beekeeping hive honey clover wax tallow dipper ore mutiny stoker payroll turnip ysolt ulmer

# Names from well-known works, which a small model reaches for.
famous: >-
  aladdin anakin aragorn arrakis arwen arya aslan atlantis atreides azeroth baggins baldur batman bilbo boromir
  camelot cersei chewbacca conan coruscant cthulhu daenerys death-star diagon dracula drizzt dumbledore elminster elrond
  eowyn eragon excalibur faerun frankenstein frodo galadriel gandalf ganon geralt gimli gollum gondor gotham gryffindor
  hagrid hermione hobbit hogwarts horcrux hyrule innsmouth jedi katniss kenobi klingon kratos kryptonite kvothe lannister
  legolas leia lightsaber merlin middle-earth moria mordor moriarty narnia naruto necronomicon nemo neverland neverwinter
  pikachu pokemon poirot rivendell samwise saruman sauron sherlock skyrim skywalker smaug snape spock strahd tamriel
  targaryen tardis tatooine thanos thorin tyrion vader voldemort wakanda waterdeep westeros winterfell wonderland xena
  yennefer yoda zelda zorro
