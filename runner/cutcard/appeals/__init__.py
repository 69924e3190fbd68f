"""Show one student why a result came about, and let them repeat a fault."""
