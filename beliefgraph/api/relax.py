"""The operations that let sites answer each other's queries."""

from beliefgraph.api.binding import Operations, method
from beliefgraph.reasoning.relax import definitions, sharing, sites


class Sites(Operations):
    """Other servers that this one asks for definitions, and what it tells them in turn."""

    add = method(sites.add_site)
    remove = method(sites.remove_site)
    list = method(sites.list_sites)
    share = method(sharing.share_label)
    unshare = method(sharing.unshare_label)
    shared = method(sharing.list_shared)
    define = method(definitions.define)
