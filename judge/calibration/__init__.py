"""Statistics that tie a judge to its reviewers. Values in, values out."""
