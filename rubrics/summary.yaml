# yaml-language-server: $schema=rubric.schema.json
name: summary
description: A summary of a text. Put the source text in `input`.
criteria:
  coherence:
    question: Is the summary well organised, so that each sentence follows from the one before?
    levels:
      1: Disconnected statements that are hard to follow
      3: Can be followed, but jumps about or mentions things it never introduced
      5: Reads as one clear account in a sensible order
    pass_at: 4
  consistency:
    question: Is everything in the summary supported by the source text?
    levels:
      1: The main point contradicts the source or is made up
      3: The main point is right, but a name, number or other detail is wrong or unsupported
      5: Every statement is supported by the source
    pass_at: 4
    weight: 2
    requires: [input]
  fluency:
    question: Is the summary written in correct, natural sentences?
    levels:
      1: Broken or garbled, so that the meaning is lost
      3: Understandable, with errors or awkward wording that slow the reader
      5: Every sentence is grammatical and easy to read
    pass_at: 4
  relevance:
    question: Does the summary cover the most important points of the source text?
    levels:
      1: Misses the main point
      3: Has the main point, but omits another key one or spends words on trivia
      5: Has all the key points, without padding or repetition
    pass_at: 4
    requires: [input]
