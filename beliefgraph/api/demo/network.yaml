# Fiction: the town, its people and everything that happens in it are invented.
name: demo
fiction: true
description: Fiction. Why are people falling ill in the town of Harrowmere?
hypotheses:
  - id: outbreak
    statement: Many people in Harrowmere have fallen ill with a stomach illness.
    concepts: [Stomach illness]
  - id: chlorine
    statement: The chlorination system at the Harrowmere waterworks failed.
    concepts: [Water treatment failure, Water treatment equipment]
  - id: spill
    statement: The Veldane factory leaked chemicals into the River Oss.
    concepts: [Chemical spill, Hazardous chemical]
  - id: sabotage
    statement: Someone deliberately poisoned the Harrowmere reservoir.
    concepts: [Deliberate poisoning]
  - id: fair
    statement: Food sold at the Lantern Fair was unsafe to eat.
  - id: contaminated
    statement: The tap water in Harrowmere is contaminated.
    concepts: [Water contamination, Pathogen]
  - id: emergency
    statement: Harrowmere faces a public health emergency.
    combine: all
links:
  - {from: chlorine, to: contaminated, weight: 0.7}
  - {from: spill, to: contaminated, weight: 0.4}
  - {from: sabotage, to: contaminated, weight: 0.9}
  - {from: contaminated, to: emergency, weight: 0.95}
  - {from: outbreak, to: emergency, weight: 0.95}
