"""The studio: a page served on this computer, with the library behind it."""
