import sys

from webnn_spec.cli import main

sys.exit(main())
