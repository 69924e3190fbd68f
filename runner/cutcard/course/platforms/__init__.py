"""Course platforms. Each has a module that reads its download and shapes what goes back."""
