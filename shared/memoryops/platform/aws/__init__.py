"""The platform's services on AWS. Nothing imports this package unless it runs there."""
