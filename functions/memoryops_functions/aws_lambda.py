"""What Lambda imports. It wires the function to AWS and loads its models, during Lambda's start-up phase."""

import os

from memoryops.platform.aws.clients import Aws
from memoryops_functions.cloud import cloud_services
from memoryops_functions.invocation import load_handler
from memoryops_functions.topology import function_named

handler = load_handler(function_named(os.environ["MEMORYOPS_FUNCTION"]), cloud_services(Aws()))
