"""The nouns of the product, a file each. Pydantic only: no I/O, no arrays."""
