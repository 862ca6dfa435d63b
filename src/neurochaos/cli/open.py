"""`neurochaos open`."""

import signal
import threading
import time
import webbrowser
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack

from neurochaos.cli import options
from neurochaos.cli.interrupts import handled_by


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
        targets = Targets(args.report, args.save, args.probabilities)
        session = Session(request, outputs, targets, args.words)
        server, notes = Server(session, args.port), session.notes()
        # Noted rather than raised, as Python drops a KeyboardInterrupt that hits a finaliser.
        interrupts: list[int] = []
        noting = handled_by(lambda n, _: interrupts.append(n), signal.SIGINT, signal.SIGTERM)
        # A second Ctrl-C, while a request is being finished, must not lead to writing the output.
        with ExitStack() as serving, noting:
            serving.callback(server.stop)
            server.start()
            # On a thread, as some browsers return only when they are closed.
            if not args.no_browser:
                threading.Thread(target=webbrowser.open, args=[server.ticket], daemon=True).start()
            steps.say(*notes, f"The page is at {server.address}", "Press Ctrl-C to stop.")
            # A signal that comes just before a sleep, or to another thread, does not end it.
            while not interrupts:
                time.sleep(0.2)
        with session.lock:
            session.close()
            if session.needs_writing:
                steps.say(*session.write())
            if sentences := session.labelling.closing_notes():
                steps.say(*sentences)
    if (ledger := session.project.ledger).is_kept:
        steps.say(f"Your labels are kept in {ledger.path}: run this command to go on.")
