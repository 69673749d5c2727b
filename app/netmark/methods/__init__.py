"""The search methods: arrays in, arrays out. A new method is a module and a registry entry."""
