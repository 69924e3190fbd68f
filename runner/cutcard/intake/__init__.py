"""Read what people hand in: downloads, archives and sheets."""
