from search import Search


class Depth2(Search):
    depth = 2
