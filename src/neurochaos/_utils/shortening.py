"""Make a user's text fit."""


def shortened(text: str, most: int) -> str:
    """At most `most` characters. The middle goes, as long names often differ only at an end."""
    if len(text) <= most:
        return text
    end = (most - 1) // 2
    return f"{text[: most - 1 - end]}…{text[-end:]}"
