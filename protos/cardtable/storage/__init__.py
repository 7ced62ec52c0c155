"""The formats that games are stored in. Internal: only the server reads them."""
