"""The stages as jobs that read and write files, for the workflow's rules to run."""
