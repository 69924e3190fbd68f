"""Read a submission into memory, and undo what archivers, editors and notebooks did to it."""
