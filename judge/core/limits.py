"""How large a request may be. Sizes are in bytes."""

from judge.core.page import MAX_IMPORT

MB = 1_000_000
MAX_BODY = 100 * MB
MAX_GRADE_BODY = 10 * MB
MAX_FIELD = 5 * MB
"""One of an item's texts."""
MAX_SOCKET_MESSAGE = 10 * MB
MAX_DEPTH = 64
MAX_ENTRIES = MAX_IMPORT
"""In any one list or object."""
MAX_VALUES = 4_000_000
"""In a whole body. Parsed, a value takes about 100 bytes, however few it took to send."""
