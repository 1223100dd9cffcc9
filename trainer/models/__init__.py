"""The architectures, each written once, in torch."""
