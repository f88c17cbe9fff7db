class Conflict(Exception):
    """The request was sound, but the state does not allow it. The message is for the person who asked."""
