"""Ontologies, gene annotations and gene sets."""

lazy from netmark_loaders.annotations.gene_annotations import read_annotations, read_genesets
lazy from netmark_loaders.annotations.ontologies import read_ontology

__all__ = ["read_annotations", "read_genesets", "read_ontology"]
