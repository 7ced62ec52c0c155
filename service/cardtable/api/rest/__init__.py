"""The service over HTTP: REST, server-sent events and the pages."""
