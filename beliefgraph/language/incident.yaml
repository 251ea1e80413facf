name: incident
description: An attack, an accident or other violent or disruptive event.
characteristics:
  # Who did it
  perpetrator: Who carried out the attack?
  organisation: {question: Which organization was responsible for the attack?, answer: name}
  target: What was attacked?
  victim: {question: Who was killed?, answer: name}
  weapon: What weapon was used?
