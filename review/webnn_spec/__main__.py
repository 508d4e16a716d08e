import sys

if not sys.flags.safe_path:
    del sys.path[0]  # the working folder, which may hold a pull request's files

from webnn_spec.cli import main

sys.exit(main())
