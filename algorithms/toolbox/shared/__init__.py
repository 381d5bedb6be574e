"""What several algorithms share: the base class, parameters, and reading and writing layers."""
