"""`litmus batches`."""


def batches() -> None:
    raise NotImplementedError
