"""The stack's template, from the real `cdk synth`."""

import json
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]


def run_synth(folder, *arguments, **options):
    """With no credentials at all, or the CDK would ask AWS whose they are."""
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("AWS_", "CDK_"))
    } | {
        "PATH": f"{ROOT}/.venv/node:{os.environ['PATH']}",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "CDK_DISABLE_CLI_TELEMETRY": "true",
        "CDK_DOCKER": "false",
    }
    command = [ROOT / "infra/node_modules/.bin/cdk", "synth", "--quiet", "--no-staging", "--output", folder]
    context = [f"--context={name}={value}" for name, value in options.items()]
    return subprocess.run(
        [*command, *arguments, *context], cwd=ROOT, env=environment, capture_output=True, text=True
    )


def synthesize(folder, **options):
    result = run_synth(folder, **options)
    assert result.returncode == 0, result.stderr + result.stdout
    return Template(next(Path(folder).glob("*.template.json")))


class Template:
    def __init__(self, file):
        self.file = file
        self.json = json.loads(file.read_text())
        self.resources = self.json["Resources"]

    def of_type(self, kind):
        """Properties by logical id."""
        matching = {name: each for name, each in self.resources.items() if each["Type"] == f"AWS::{kind}"}
        return {name: each.get("Properties", {}) for name, each in matching.items()}

    def only(self, kind, named=""):
        (properties,) = (each for name, each in self.of_type(kind).items() if name.startswith(named))
        return properties

    def function_id(self, function):
        (name,) = (
            name
            for name, each in self.of_type("Lambda::Function").items()
            if each.get("Environment", {}).get("Variables", {}).get("MEMORYOPS_FUNCTION") == function.name
        )
        return name

    def function(self, function):
        return self.resources[self.function_id(function)]["Properties"]

    def statements(self, function):
        role = self.function(function)["Role"]["Fn::GetAtt"][0]
        assert "ManagedPolicyArns" not in self.resources[role]["Properties"]
        policies = (each for each in self.of_type("IAM::Policy").values() if {"Ref": role} in each["Roles"])
        return [statement for policy in policies for statement in policy["PolicyDocument"]["Statement"]]
