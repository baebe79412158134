"""The resident process that runs a project's handlers. Handlers do not import it."""
