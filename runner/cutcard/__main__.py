from cutcard.cli import main

raise SystemExit(main())
