"""Use cases and their transactions. Each is a function that takes the Workspace first."""
