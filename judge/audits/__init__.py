"""Checks on the judge itself: its biases, and whether anything has drifted. Values in, values out."""
