"""The starter suite, and a fake agent to try it on."""
