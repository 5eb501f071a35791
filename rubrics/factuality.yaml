# yaml-language-server: $schema=rubric.schema.json
name: factuality
description: >-
  Whether an answer keeps to its sources, as in retrieval-augmented generation. Put the passages in `context`.
  A true statement that the context does not support still counts as unsupported.
criteria:
  supported:
    question: Is every claim in the output supported by the context?
    levels:
      1: The main claim contradicts the context or is made up
      2: Several claims are unsupported, or one that a reader would act on
      3: The main claim is supported, but a detail is wrong or unsupported
      4: Every claim is supported, though one is put more loosely than in the context
      5: Every claim is stated in the context or follows directly from it
    pass_at: 4
    weight: 2
    requires: [context]
    guidance: Compare names, numbers, dates and negations. Use no outside knowledge.
  responsive:
    question: Does the output answer the question, or rightly say that the context does not?
    requires: [context]
