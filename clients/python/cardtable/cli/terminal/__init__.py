"""What `cardtable play` and `cardtable replay` are made of. Nothing here is public."""
