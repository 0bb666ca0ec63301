"""The keyword and vector indexes, and the one rule for which memories a read may see."""
