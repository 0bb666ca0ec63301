"""What every capability runs on: the database, the queue, encryption, models and telemetry."""
