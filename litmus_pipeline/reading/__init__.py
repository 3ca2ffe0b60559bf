"""Reading a reply's text as an answer. Pure functions, shared by every kind of study."""

OTHER = "OTHER"
