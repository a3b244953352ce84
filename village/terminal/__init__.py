"""What the commands do: paths, workers, prompts and progress. `web` is the only other package that touches files."""
