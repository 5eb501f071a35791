"""Better rubrics and judges, with proof: proposals, trials and rankings. Values in, values out."""
