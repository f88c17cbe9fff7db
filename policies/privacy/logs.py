import logging


class Formatter(logging.Formatter):
    """Formats our own log."""
