"""The Processing provider, and one algorithm a file: parameters in, one call, outputs out."""
