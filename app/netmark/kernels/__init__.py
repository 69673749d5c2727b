"""Compiled numerical routines: arrays in, arrays out."""
