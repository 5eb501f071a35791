# yaml-language-server: $schema=rubric.schema.json
name: support-reply
description: >-
  A reply to a customer. Put their message in `input`, and the policy or account facts in `context`.
criteria:
  accuracy:
    question: Is everything in the reply supported by the context?
    levels:
      1: Contradicts the context on the main point
      2: Makes up a fact or promise that the customer would act on
      3: Right on the main point, but a detail or condition is wrong or missing
      4: Right, with at most a harmless addition
      5: Everything it says is supported by the context
    pass_at: 4
    weight: 2
    requires: [context]
  answers:
    question: Does the reply answer the customer's question?
    requires: [input]
  tone:
    question: What is the tone of the reply?
    levels:
      1: Rude or dismissive
      2: Civil, but curt or cold
      3: Polite and friendly
    pass_at: 2
