"""Models that run in this process, on CTranslate2: downloaded once, with no torch, compiler or GPU."""
