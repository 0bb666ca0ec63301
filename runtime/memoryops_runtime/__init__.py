"""The local runtime: API Gateway, Lambda, SQS, EventBridge and PostgreSQL on one machine."""
