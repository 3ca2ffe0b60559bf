"""`litmus pilot`."""


def pilot() -> None:
    raise NotImplementedError
