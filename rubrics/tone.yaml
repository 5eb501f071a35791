# yaml-language-server: $schema=rubric.schema.json
name: tone
description: How a message reads to the person who gets it, whether or not it is correct. Edit it to fit your own voice.
criteria:
  courtesy:
    question: Is the output polite and considerate?
    levels:
      1: Insults, mocks or threatens the reader
      2: Blames, lectures or brushes off the reader
      3: Civil but cold, or so gushing that it rings false
      4: Polite and natural
      5: Polite, natural and suited to how the reader feels
    pass_at: 4
    guidance: Bad news or a firm no can still be courteous.
  clear:
    question: Is the output written in plain words that are easy to understand?
  professional:
    question: Is the output professional enough to send in a company's name?
