"""Every source, by name."""

from memoryops.ingest.git import GIT
from memoryops.ingest.github import GITHUB
from memoryops.ingest.jira import JIRA
from memoryops.ingest.linear import LINEAR
from memoryops.ingest.slack import SLACK

SOURCES = {source.name: source for source in [GITHUB, SLACK, JIRA, LINEAR, GIT]}
WEBHOOKS = {name: source.webhook for name, source in SOURCES.items() if source.webhook}
