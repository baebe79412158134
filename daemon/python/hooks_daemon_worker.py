"""Starts the worker. Any Python can read this file, so that one that is too old can say so."""

import sys

OLDEST = (3, 10)

if __name__ == "__main__":
    if sys.version_info < OLDEST:
        sys.exit("it is Python {}.{}, and handlers need 3.10 or later".format(*sys.version_info))

    # The package's own bytecode is safe to keep, and shortens the start.
    sys.dont_write_bytecode = False
    from claude_code_hooks_daemon._worker.server import main

    main()
