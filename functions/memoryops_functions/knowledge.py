"""Facts, entities, beliefs, their review, and the graph."""

from memoryops.knowledge import cognitive, contradictions, drafts, entities, facts, graph, reflection
from memoryops_functions import topology
from memoryops_functions.http.api import Api

api = Api(
    topology.KNOWLEDGE,
    facts.create,
    facts.list_facts,
    facts.get,
    facts.invalidate,
    facts.restore,
    entities.create,
    entities.list_entities,
    entities.find,
    entities.get,
    entities.merge,
    entities.unmerge,
    cognitive.create,
    cognitive.list_cognitive,
    cognitive.get,
    reflection.reflect,
    drafts.list_drafts,
    drafts.auto_review,
    drafts.approve,
    drafts.reject,
    contradictions.list_contradictions,
    contradictions.resolve,
    graph.graph,
    graph.health,
)
handler = api.handler
