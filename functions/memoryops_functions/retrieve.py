"""Search, retrieval and their traces."""

from memoryops.retrieval import retrieve, search, traces
from memoryops_functions import topology
from memoryops_functions.http.api import Api

api = Api(topology.RETRIEVE, search.search, retrieve.retrieve, traces.get)
handler = api.handler
