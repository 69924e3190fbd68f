from search import Search


class Depth1(Search):
    depth = 1
