"""Testing the user's own app: run a suite, measure it, compare it with a baseline. Values in, values out."""
