"""Who is in the class, and what the course platform says of them."""
