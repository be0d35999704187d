"""Lines of evidence that later steps must recognise. Each is text, and its type says what it is."""


class Quote(str):
    """A line of a log."""


class Doubt(str):
    """Why the finding may be wrong."""


class Forecast(str):
    """What will happen if the fault goes on."""


class HeapGrowth(str):
    """The measured growth of the heap."""
