"""One thin module per Lambda function, and the topology that joins them."""
