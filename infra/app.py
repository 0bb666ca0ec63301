"""What `cdk` runs. It builds the layers too, so that `cdk deploy` needs no step before it."""

import sys

from aws_cdk import App, Validations
from cdk_nag import AwsSolutionsChecks

from infra.options import read_options
from infra.stack import MemoryOpsStack
from layers.build import build
from memoryops.platform.errors import SetupError


def main() -> None:
    app = App()
    try:
        options = read_options(app.node.try_get_context)
        MemoryOpsStack(app, options, build(reranker=options.reranker == "local"))
    except SetupError as error:
        sys.exit(f"Error: {error}")
    Validations.of(app).add_plugins(AwsSolutionsChecks(app, write_suppressions_to_cloud_formation=True))
    app.synth()


if __name__ == "__main__":
    main()
