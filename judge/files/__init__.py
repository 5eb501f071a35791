"""Users' files, read as they are really saved and written so that text stays text."""
