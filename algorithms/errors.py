"""The two ways in which a run ends early without being at fault."""


class RockheadError(Exception):
    """Something the user can mend. The message names the cause and says what to do."""


class Cancelled(Exception):
    """The user cancelled the run."""
