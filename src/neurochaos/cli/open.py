"""`neurochaos open`."""

import threading
import time
import webbrowser
from argparse import ArgumentParser, Namespace
from contextlib import suppress

from neurochaos.cli import options


def add_arguments(parser: ArgumentParser) -> None:
    options.add_data(parser)
    options.add_search(parser)
    options.add_columns(parser)
    options.add_codebook(parser)
    options.add_networks(parser)
    options.add_output(parser, "where the page writes the answers (default: NAME.labelled.EXT)")
    options.add_shares(parser)
    options.add_probabilities(parser)
    add = parser.add_argument
    add("--save", type=options.path, metavar="MODEL", help="save the model with the answers")
    add("--report", type=options.path, metavar="PAGE.html", help="write a report with the answers")
    add("--no-browser", action="store_true", help="only print the page's address")
    add("--port", type=options.positive, default=0, help="the port to use (default: any free one)")


def run(args: Namespace) -> None:
    from neurochaos.cli import steps
    from neurochaos.web.search_session import SearchSession
    from neurochaos.web.server import Server
    from neurochaos.web.session import Session, Targets

    if str(args.output) == "-":
        raise ValueError("The page cannot write to standard output: name a file.")
    if args.find and (args.save or args.probabilities or args.shares != "auto"):
        raise ValueError(
            "A search only ranks, so it takes no --save, --probabilities or --shares: give those "
            "to `neurochaos label`, which learns from the same labels."
        )
    steps.check_files(args.save, args.report)
    with steps.outputs(args) as outputs:
        request = steps.request(args, may_be_new=True, is_page=True, **options.search_of(args))
        session = (SearchSession if args.find else Session)(
            request, outputs, Targets(args.report, args.save, args.probabilities), args.words
        )
        server = Server(session, args.port)
        server.start()
        if not args.no_browser:  # on a thread, as some browsers return only when they are closed
            threading.Thread(target=webbrowser.open, args=[server.ticket], daemon=True).start()
        with suppress(KeyboardInterrupt):
            steps.say(*session.notes())
            steps.say(f"The page is at {server.address}", "Press Ctrl-C to stop.")
            while True:
                time.sleep(60)
        with session.lock:
            session.close()
            if session.needs_writing:
                steps.say(*session.write())
            if sentences := session.closing_notes():
                steps.say(*sentences)
    if (ledger := session.project.ledger).is_kept:
        steps.say(f"Your labels are kept in {ledger.path}: run this command to go on.")
