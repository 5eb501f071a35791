"""The HTTP API: routes that name a role and call the service, and nothing more."""
