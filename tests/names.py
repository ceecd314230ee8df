"""Thirty first names that a maker is often asked for."""

_NAMES = """Bella Emma Olivia Noah Liam Sophia James Charlotte William Isabella Christopher Mia Lucas Grace Henry
    Chelsea Jack Zoë Max Lily George Elizabeth Ava Ryan Finn Tyler José Quinn David Ruby"""
COMMON_NAMES = _NAMES.split()
