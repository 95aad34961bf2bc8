"""How much of a timeline's width some words take on a phone, where room is scarcest.

On a narrower figure the style sheet shrinks the letters, so their share stays the same.
"""

PHONE_EMS = 25.6  # The figure's width, in the size of its smallest letters.
_THIN, _BROAD = " ijlftrIJ-:.,;()·'", "mwMW"


def share_of(words: str, size: float = 1) -> float:
    """In percent. The widths are those of DejaVu Sans, the widest font that is common."""
    return 100 * size * sum(map(_ems, words)) / PHONE_EMS


def wrapped(words: str, size: float = 1) -> list[str]:
    """As lines that fit. A word that is too long for one is cut."""
    lines = [""]
    for word in words.split():
        if share_of(longer := f"{lines[-1]} {word}".lstrip(), size) <= 100:
            lines[-1] = longer
            continue
        if lines[-1]:
            lines.append("")
        for letter in word:
            if share_of(lines[-1] + letter, size) > 100:
                lines.append("")
            lines[-1] += letter
    return lines


def _ems(letter: str) -> float:
    if letter in _THIN:
        return 0.38
    if letter in _BROAD:
        return 0.98
    return 0.75 if letter.isupper() else 0.64
