name: incident
description: An attack, an accident, a strike or another violent or disruptive event.
characteristics:
  # Where, when and from what
  place: {question: "Where did it happen?", answer: place, most: 2}
  time: {question: "When did it happen?", answer: time, most: 1}
  duration:
    question: How long did it last?
    answer: number
    near: [minute, hour, day, week, month]
    most: 1
  cause:
    question: What was the cause?
    near: [because, cause, due to, after, blame, result, trigger, spark]
    most: 1

  # Who did it, and why
  perpetrator:
    question: ["Who carried out the attack?", "Who attacked, killed or kidnapped them?"]
    answer: people
    near: &violence
      [attack, bomb, murder, assassinat, kidnap, abduct, kill, shot, ambush, burn, set fire,
       sabotag, blew, massacre, raid, hijack, stole, hack, breach, stab, opened fire, threw]
  organisation:
    question: ["Which organization was responsible for the attack?", "Which group do the attackers belong to?"]
    answer: organisation
    near: [attack, bomb, murder, assassinat, kidnap, abduct, kill, ambush, sabotag, massacre,
           hijack, hack, breach, responsib]
    most: 2
  claimed_by:
    question: Who claimed responsibility?
    near: [claimed responsib, claims responsib, claimed credit, claimed the]
  denied_by: {question: "Who denied it?", near: [denie, deny]}
  accused: {question: "Who was accused?", answer: actor, near: [accus, blame, charged, suspect]}
  attacker_count:
    question: How many attackers were there?
    answer: number
    near: [attackers, gunmen, assailants, guerrillas, terrorists, militants, rebels, men]
    only_if: perpetrator
    most: 1
  motive:
    question: What was the reason for the attack?
    near: [because, retaliat, revenge, in response, in protest, motive, in order, to force]
    only_if: [perpetrator, organisation]
    most: 1
  demand: {question: "What did they demand?", near: [demand, ultimatum, calling for]}
  ransom: {question: "How much was the ransom?", answer: number, near: ransom, most: 1}
  threat: {question: "What did they threaten to do?", near: threaten, most: 1}
  escape: {question: "Where did they flee to?", answer: place, near: [fled, escap, withdrew]}

  # What it was aimed at
  target:
    question: ["What was attacked?", "What was damaged or destroyed?"]
    answer: thing
    near: [attack, bomb, destroy, damag, burn, set fire, sabotag, blew, blown, explo, dynamit,
           hit, struck, target, hack, breach]
  victim:
    question: ["Who was killed?", "Who was kidnapped?"]
    answer: person
    near: [kill, murder, assassinat, kidnap, abduct, died, dead, death, shot, victim, wound, injur]
    most: 5
  hostages:
    question: Who was kidnapped or taken hostage?
    answer: people
    near: [kidnap, abduct, hostage]

  # With what
  weapon:
    question: ["What weapon was used?", "What exploded?"]
    answer: thing
    near: [bomb, explo, dynamite, grenade, rocket, missile, mortar, rifle, pistol, gun, knife,
           knives, machete, drone, stones, mine, weapon]
  explosive_amount:
    question: How much explosive was used?
    answer: number
    near: [kg, kilo, pounds, tons, tonnes]
    only_if: weapon
    most: 1
  vehicle:
    question: What vehicle was involved?
    answer: thing
    near: [car, truck, lorry, van, bus, tram, train, motorcycle, boat, ship, plane, helicopter, vehicle]
    most: 1
  malware: {question: "What malware was used?", near: [malware, ransomware, backdoor, trojan, wiper]}
  vulnerability: {question: "What vulnerability was exploited?", near: [vulnerab, cve-, exploit]}

  # What came of it
  killed:
    question: How many people were killed?
    answer: number
    near: [kill, dead, died, death, murder, fatal]
    most: 1
  injured:
    question: How many people were injured?
    answer: number
    near: [injur, wound, hurt]
    most: 1
  missing: {question: "How many people are missing?", answer: number, near: [missing, unaccounted], most: 1}
  evacuated:
    question: How many people were evacuated?
    answer: number
    near: [evacuat, displac, homeless]
    most: 1
  damage: {question: "What was damaged?", answer: thing, near: [damag, destroy, collaps, wreck]}
  cost:
    question: How much did the damage cost?
    answer: number
    near: [cost, losses, worth, damage]
    only_if: damage
    most: 1
  stolen: {question: "What was stolen?", near: [stole, steal, theft, loot, robb, exfiltrat]}
  disruption:
    question: What was closed or disrupted?
    answer: thing
    near: [closed, shut, disrupt, suspend, block, cancel, halt, outage, cut off]

  # The response
  responders:
    question: Who responded at the scene?
    answer: actor
    near: [respond, rescue, scene, firefight, emergency]
  arrested: {question: "Who was arrested?", answer: people, near: [arrest, detain, captur, custody]}
  investigator:
    question: Who is investigating?
    answer: actor
    near: [investigat, inquiry, probe]
    most: 2
  treated_at: {question: "Where were the injured taken?", near: [hospital, clinic], most: 1}
