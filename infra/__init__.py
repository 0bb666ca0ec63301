"""The CDK app: the topology, built on AWS."""
