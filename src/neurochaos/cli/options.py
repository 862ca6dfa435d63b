"""Options that several commands share."""

import argparse
import codecs
import re
from contextlib import suppress
from pathlib import Path
from typing import Any


def path(text: str) -> Path:
    """A path, also where the shell has left a `~` as it is."""
    if not text:
        raise argparse.ArgumentTypeError("the name is empty")
    return Path(text).expanduser() if text.startswith("~/") else Path(text)


def positive(text: str) -> int:
    """A whole number from 1."""
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1")
    return int(text)


def _header(text: str) -> int:
    return 0 if text.lower() in ("0", "none") else positive(text)


def _encoding(text: str) -> str:
    try:
        "".encode(text)
    except LookupError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a known text encoding") from None
    return codecs.lookup(text).name


def _separator(text: str) -> str:
    named = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
    character = named.get(text.lower(), text)
    if len(character) != 1 or character in '"\r\n':
        raise argparse.ArgumentTypeError("give one character, or tab, space, comma or semicolon")
    return character


def _kind(text: str) -> tuple[str, str]:
    column, _, kind = text.rpartition("=")
    return column, kind


def _shares(text: str) -> str | dict[str, float]:
    if text in ("auto", "equal"):
        return text
    pairs = [item.rpartition("=") for item in re.findall(r"(.*?=[^,]*|.+),?", text)]
    with suppress(ValueError):
        if all(name.strip() for name, _, _ in pairs):
            return {name.strip(): float(share.removesuffix("%")) for name, _, share in pairs}
    raise argparse.ArgumentTypeError("give auto, equal, or a share for each class: sick=3,well=97")


class _Labels(argparse.Action):
    """One column holds the labels. Several are a tag each."""

    def __call__(self, parser: Any, args: Any, column: Any, option: Any = None) -> None:
        named = [*filter(None, [args.label]), *args.tag_columns, column]
        if len(named := list(dict.fromkeys(named))) > 1:
            args.label, args.tag_columns = None, named
        else:
            args.label = column


def add_shares(parser: argparse.ArgumentParser) -> None:
    """--shares."""
    parser.add_argument(
        "--shares",
        type=_shares,
        default="auto",
        help="how common the classes are: auto (estimated), equal, or such as sick=3,well=97",
    )


def add_probabilities(parser: argparse.ArgumentParser) -> None:
    """--probabilities."""
    text = "add a column for each class or tag, to sort by"
    parser.add_argument("--probabilities", action="store_true", help=text)


def add_data(parser: argparse.ArgumentParser, optional: bool = False) -> None:
    """DATA, and the ways to override how it is read."""
    parser.add_argument(
        "data",
        type=path,
        nargs="?" if optional else None,
        metavar="DATA",
        help="a table (CSV, TSV, .gz, .xlsx, .parquet, .arff, .jsonl, .ris) or a folder of files",
    )
    add = parser.add_argument_group("reading (found from the file unless you say)").add_argument
    add("--encoding", type=_encoding, metavar="NAME", help="such as cp1251 or shift_jis")
    add("--separator", type=_separator, metavar="CHAR", help="a character, tab or space")
    add("--decimal", choices=["point", "comma"], help="the decimal mark")
    add("--header", type=_header, metavar="LINE", help="the line of column names, or none")
    add("--sheet", metavar="NAME", help="the sheet of a workbook")
    add("--samples-in-columns", action="store_true", help="each column is a sample, not each row")
    add("--labels", type=path, metavar="CSV", help="for a folder: a file with path and label")


def add_columns(parser: argparse.ArgumentParser, inputs: bool = True, group: bool = True) -> None:
    """Which column is what."""
    add = parser.add_argument_group("columns (by name, or by number from 1)").add_argument
    repeated: dict[str, Any] = {"action": "append", "default": []}
    text = "the column of labels; repeat it for tags that have a yes-and-no column each"
    add("--label", action=_Labels, metavar="COLUMN", help=text)
    parser.set_defaults(tag_columns=())
    if inputs:
        add("--ignore", metavar="COLUMN", help="leave a column out; may be repeated", **repeated)
        add("--use", metavar="COLUMN", help="use a column that was left out", **repeated)
        add(
            "--kind",
            type=_kind,
            metavar="[COLUMN=]KIND",
            help="what a column holds, or all do, such as category or text; may be repeated",
            **repeated,
        )
    if group:
        add("--group", metavar="COLUMN", help="rows that share a value here are replicates")
    add("--unlabelled", metavar="TEXT", help="a text, such as NA, that means no label", **repeated)


def add_codebook(parser: argparse.ArgumentParser, tags: bool = True, classes: bool = True) -> None:
    """What the labels may be."""
    group = parser.add_argument_group("classes and tags (kept for later commands)")
    if tags:
        text = "whether a cell lists several tags, or is one class (default: found from the labels)"
        group.add_argument("--tags", action=argparse.BooleanOptionalAction, help=text)
    if not classes:
        return
    add = group.add_mutually_exclusive_group().add_argument
    text = "names, such as billing,login, or a table of names and descriptions"
    add("--classes", type=_words, metavar="LIST_OR_FILE", help=text)
    if tags:
        add("--no-classes", dest="classes", action="store_const", const="", help="forget those")
    add = group.add_mutually_exclusive_group().add_argument
    text = "the class for everything else (default: one named other or none)"
    add("--other", type=_words, metavar="CLASS", help=text)
    add(
        "--no-other", dest="other", action="store_const", const=False, help="there is no such class"
    )


def add_networks(parser: argparse.ArgumentParser, optional: bool = True) -> None:
    """Where pretrained networks come from and, unless a saved model decides, which if any."""
    add = parser.add_argument_group("pretrained networks, for text and photos").add_argument
    if optional:
        text = "use this one, from the model hub or a folder; once for text, once for photos"
        add("--network", action="append", metavar="NAME_OR_FOLDER", help=text)
        add("--no-pretrained", action="store_true", help="use words and pixels alone, offline")
    else:  # or it would pass for an abbreviation of --networks
        add("--network", type=_fixed_by_the_model, help=argparse.SUPPRESS)
    text = "take the hub's networks from copies in this folder, with no download"
    add("--networks", type=path, metavar="FOLDER", help=text)


def _fixed_by_the_model(text: str) -> str:
    raise argparse.ArgumentTypeError(
        "a saved model keeps its network. If that has moved, give --networks the folder that "
        "now holds it"
    )


def add_output(parser: argparse.ArgumentParser, text: str | None = None) -> None:
    """-o and --force."""
    text = text or "where to write, or - for standard output (default: NAME.labelled.EXT)"
    parser.add_argument("-o", "--output", type=path, metavar="OUT", help=text)
    parser.add_argument("--force", action="store_true", help="replace files that exist")


def _words(text: str) -> str:
    if not text.strip():
        raise argparse.ArgumentTypeError("the text is empty")
    return text


def add_search(parser: argparse.ArgumentParser) -> None:
    """--find and --like."""
    add = parser.add_argument_group("finding every row of one class").add_argument
    add("--find", type=_words, metavar="CLASS", help="offer its likeliest, and say when to stop")
    add("--like", type=_words, metavar="TEXT", help="what is sought, in words, if there is text")


def search_of(args: argparse.Namespace) -> dict[str, Any]:
    """Those two options, as arguments of a request."""
    if args.like and not args.find:
        raise ValueError("--like describes the class of a search: name that class with --find.")
    return {"find": args.find, "like": args.like}


def add_anyway(parser: argparse.ArgumentParser) -> None:
    """--anyway."""
    text = "go on even if the data does not match what the model learned from"
    parser.add_argument("--anyway", action="store_true", help=text)


def add_model(parser: argparse.ArgumentParser) -> None:
    """MODEL."""
    parser.add_argument("model_file", type=path, metavar="MODEL", help="a file from label --save")
