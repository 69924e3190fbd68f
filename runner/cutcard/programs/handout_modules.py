from .importing import hide_handout


class HandoutModules:
    hide_all = staticmethod(hide_handout)
