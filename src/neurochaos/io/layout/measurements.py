"""Find the measurements among the settings that an instrument writes above and below them."""

from itertools import groupby

from neurochaos.data.plain_text import count_numbers

_SHORTEST_RUN = 8  # settings, too, may be a few lines of numbers


def measured_lines(lines: list[str]) -> tuple[str | None, list[str]]:
    """The line of names, if there is one, and the lines from the first measurement to the last."""
    lines = [line for line in lines if line.strip()]
    counts = list(map(count_numbers, lines))
    runs = [list(run) for key, run in groupby(range(len(lines)), lambda i: counts[i] > 0) if key]
    longest = max(runs, key=len)
    width, least = counts[longest[len(longest) // 2]], min(len(longest), _SHORTEST_RUN)
    alike = [run for run in runs if len(run) >= least and counts[run[len(run) // 2]] == width]
    first, last = alike[0][0], alike[-1][-1]
    above = lines[first - 1].lstrip("#%! ") if first else ""
    return _as_names(above, lines[first]), lines[first : last + 1]


def _as_names(line: str, numbers: str) -> str | None:
    """The line, if it has a name for each number and is not a setting such as `Laser= 532`."""
    for separator in ("\t", ";", ",", None):
        cells = line.strip().split(separator)
        if len(cells) == len(numbers.strip().split(separator)) > 1:
            between = separator or ("\t" if "\t" in numbers else " ")
            return None if any(map(count_numbers, cells)) else between.join(cells)
    return None
