"""Patterns and proposals, from Python."""

from beliefgraph.api.binding import Operations, method
from beliefgraph.ingest.discovery import drafting, exploring, proposing
from beliefgraph.reasoning.patterns import gallery, graphs, kept, mining
from beliefgraph.reasoning.patterns.proposals import rulings


class Patterns(Operations):
    """Find what recurs, and what a network has missed."""

    import_graph = method(graphs.import_graph)
    list_graphs = method(graphs.list_graphs)
    export_graph = method(graphs.export_graph)
    delete_graph = method(graphs.delete_graph)

    mine = method(mining.mine)
    list_minings = method(kept.list_minings)
    show_mining = method(kept.show_mining)
    delete_mining = method(kept.delete_mining)
    show_pattern = method(kept.show_pattern)
    outline_mining = method(gallery.outline_mining)
    list_instances = method(gallery.list_instances)
    draw_pattern = method(kept.draw_pattern)
    draw_lattice = method(kept.draw_lattice)
    classify = method(mining.classify)

    propose = method(proposing.propose)
    list_proposals = method(rulings.list_proposals)
    stored_proposals = method(rulings.stored_proposals)
    show_proposal = method(rulings.show_proposal)
    accept_proposal = method(proposing.accept_proposal)
    reject_proposal = method(rulings.reject)
    none_of_the_above = method(rulings.none_of_the_above)

    search_words = method(exploring.search_words)
    explore = method(exploring.explore)
    draft_network = method(drafting.draft_network)
