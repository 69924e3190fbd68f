from search import Search


class Depth4(Search):
    depth = 4
