"""What the page can ask of the library. Each task is a plain function that runs in a worker process."""
