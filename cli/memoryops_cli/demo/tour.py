"""Sends the sample week, and shows the answers to its questions."""

from memoryops_cli import display
from memoryops_cli.api import connected
from memoryops_cli.demo import sample_week
from memoryops_cli.demo.sending import send_week, wait_for_jobs
from memoryops_runtime.launch import Running


def give_tour(running: Running) -> None:
    assert running.first_key, "the demo starts on an empty folder"
    with connected(running.url, running.first_key) as api:
        with display.progress("Sending a week of activity"):
            events = send_week(api)
            wait_for_jobs(api)
        display.say(f"Sent an invented week: {events} GitHub webhooks and {len(sample_week.NOTES)} notes.")
        for question in sample_week.QUESTIONS:
            display.say(f"\n? {question}\n", "bold magenta")
            display.show_retrieved(api.retrieve(question, limit=2))
