"""The parts of a calibration: what it reads, how its maps are fitted and tested, and when they may decide."""
