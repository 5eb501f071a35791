# yaml-language-server: $schema=rubric.schema.json
name: task-completion
description: Whether an assistant did what it was asked. Put the request in `input`.
criteria:
  completion:
    question: Does the output do everything that the request asks for?
    levels:
      1: Does not attempt the task, or does a different one
      2: Attempts it, but the result cannot be used
      3: Does the main part; another part is missing or wrong
      4: Does every part; needs only a small touch-up
      5: Does every part correctly and can be used as it is
    pass_at: 4
    weight: 2
    requires: [input]
    guidance: Judge the work shown. Saying that it is done is not doing it, and length earns nothing.
  follows_instructions:
    question: Does the output keep to every stated constraint, such as format, length and language?
    requires: [input]
    guidance: If the request states no constraint, answer yes.
