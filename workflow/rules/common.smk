def watched(files):
    """Contents decide what reruns, not times; but a parent workflow may be about to remake a file."""
    files = [file for file in files if "{" not in file]  # which Snakemake takes for a wildcard
    return files if IS_MODULE else ancient(files)


def newest_folder(wildcards):
    """Makes a new ticket count as news even where Snakemake's records were just deleted."""
    folder = Path.cwd() / ".snakemake" if IS_MODULE else ".snakemake"  # past a module's prefix
    return folder if wildcards.ticket == RUN.new_ticket else ancient(folder)


def chunks_of(phase):
    def chunks(wildcards):
        checkpoints.plan.get(phase=phase)
        return RUN.chunks(phase)

    return chunks
