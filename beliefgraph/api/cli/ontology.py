"""The `ontology` group of commands."""

from beliefgraph.api.cli import ontology_checks, ontology_edits, ontology_files
from beliefgraph.api.cli.terminal import group

app = group()
ontology = group("Import, edit, check and export OWL ontologies and SKOS vocabularies.")
app.add_typer(ontology, name="ontology")
for part in (ontology_files, ontology_edits, ontology_checks):
    ontology.add_typer(part.commands)
