"""One port: the API under /v1, and the review app at /."""
