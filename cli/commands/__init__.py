"""One module per command. Each imports its flow only when run, so that --help is instant."""
