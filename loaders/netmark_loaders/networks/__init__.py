"""Protein interaction networks."""

lazy from netmark_loaders.networks.reader import read_network

__all__ = ["read_network"]
