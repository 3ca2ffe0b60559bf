"""The kind's pages. `litmus_pipeline.kinds.pagekit` describes these five functions."""


def pages(view):
    yield view.page(view.index, "estimate/index.html", view.title, rows=view.table("board"))


def sections(view):
    return []


def teaser(view):
    return view.fragment("estimate/board.html", rows=view.table("board")[:3])


def model_section(view, model):
    return view.fragment("estimate/board.html", rows=view.grouped("board", "model").get(model, []))


def method(view):
    return view.fragment("estimate/method.html")
