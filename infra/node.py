"""Prints the folder of a Node.js for the CDK and the console, installed if need be."""

from memoryops.platform.settings import Settings
from memoryops_runtime.downloads import install_programs

if __name__ == "__main__":
    print(install_programs(Settings(), "nodejs-22", ["nodejs 22.*"]))
