"""How much data is taken at once, and the sizes past which it is refused."""

BLOCK_CELLS = 1_000_000
BLOCK_ROWS = 20_000  # a model may hold some thousand values for each
HEAD_ROWS = 500  # the header is looked for in this many

UNLABELLED_ROWS = 10_000  # a sample of at most this many is learned from
UNLABELLED_CELLS = 10_000_000  # of a file, where each takes the memory of a string
UNLABELLED_VALUES = 60_000_000
RECORDED_BYTES = 20_000_000  # of a file whose rows `predict` records in the ledger

COLUMNS = 100_000
LINE_CHARACTERS = 10_000_000
LABELLED_ROWS = 500_000
LABELLED_CELLS = 50_000_000
LABELLED_FILES = 100_000
CLASSES = 1_000  # in a file, where more are a sign of the wrong column
MODEL_CLASSES = 5_000
CLASS_CHARACTERS = 200  # in a name that is typed in the page, or given to a search
CATEGORIES = 1_000  # a column with more is left out, not refused
WORKBOOK_BYTES = 500_000_000  # unpacked
WORKBOOK_CELLS = 20_000_000
IMAGE_PIXELS = 150_000_000
IMAGE_CHANNELS = 16


def check_limit(found: int, limit: int, what: str, cure: str) -> None:
    """Refuse `found` of `what` if that is over the limit."""
    if found > limit:
        raise ValueError(f"There are more than {limit:,} {what}, which is the limit: {cure}.")


def block_rows(width: int) -> int:
    """How many rows of a table this wide make a block."""
    return min(BLOCK_ROWS, max(BLOCK_CELLS // max(width, 1), 64))
