"""Why a rule did or did not act on a tick."""
