"""The folder of an assignment that is public: reading it, importing from it and adding to it."""
