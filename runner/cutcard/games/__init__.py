"""The games that come with cutcard. They are plugins like any other."""
