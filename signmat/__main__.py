"""`python -m signmat`."""

from signmat.cli.main import main

raise SystemExit(main())
